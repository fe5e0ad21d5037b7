import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { parsePolicy } from '../../src/policy/index.ts'
import { policyWarnings } from '../../src/policy/warnings.ts'
import { A, alice, at, check, decided, opened } from '../core/builders.ts'

const read = (page) => readFileSync(new URL(`../../docs/${page}`, import.meta.url), 'utf8')
const policiesIn = (text) => [...text.matchAll(/```yaml\n(.*?)```/gs)].map(([, yaml]) => yaml)
const RECIPES = new Map(
  read('policy.md')
    .split(/^## /m)
    .find((section) => section.startsWith('Recipes\n'))
    .split(/^### /m)
    .map((section) => [section.split('\n')[0], policiesIn(section)])
    .filter(([, policies]) => policies[0]),
)

const files = (...paths) => paths.map((path) => ({ path, lines: 1 }))
const green = (...names) => ['ci', ...names].map((name) => check(name, 'success'))
const renovate = { id: 8, login: 'renovate[bot]' }
const update = {
  pull: { author: renovate },
  facts: [{ ...opened(A), by: renovate }],
  files: files('package.json'),
  checks: green('build'),
  posts: [],
}
const release = {
  pull: { base: 'release/2' },
  events: [{ kind: 'retargeted', by: alice, at: at(1), from: 'main', to: 'release/2' }],
  teams: { '@acme/release-managers': ['rita'] },
}
const teams = { '@acme/web': ['rita'], '@acme/billing': ['bill'] }

/** For each recipe, a pull request that it merges and one that it holds. */
const CASES = {
  'A monorepo with team folders': [
    { teams, files: files('apps/web/a.ts') },
    { teams, files: files('apps/web/a.ts', 'services/billing/b.ts') },
  ],
  'Release branches': [
    { ...release, checks: green('build', 'e2e') },
    { ...release, checks: green('build') },
  ],
  Renovate: [update, { ...update, labels: ['major'] }],
  'Docs-only changes': [
    { posts: [], files: files('docs/a.md') },
    { posts: [], files: files('docs/a.md', 'AGENTS.md') },
  ],
  'Path-filtered workflows': [
    { checks: green('build', 'test (linux)') },
    { checks: [...green('build', 'test (linux)'), check('web-lint', 'failure')] },
  ],
  'A check that may never be skipped': [
    { checks: green('build', 'e2e') },
    { checks: [...green('build'), check('e2e', 'skipped')] },
  ],
  'An opt-in `automerge` label': [{ labels: ['automerge'] }, {}],
  'Conventional titles': [{ pull: { title: 'fix(api): a typo' } }, { pull: { title: 'A typo' } }],
}

test.each(['policy.md', 'reviewers.md'].map(read).flatMap(policiesIn))(
  'example %# loads without a warning',
  (text) => {
    const parsed = parsePolicy(text)
    expect(parsed).toMatchObject({ ok: true })
    expect(policyWarnings(parsed.policy)).toEqual([])
  },
)

test('the page has a recipe for each case', () => {
  expect([...RECIPES.keys()]).toEqual(Object.keys(CASES))
})

test.each([...RECIPES])('the recipe "%s" does what it says', (name, [text]) => {
  const [policy, ledger] = [parse(text), { passingSince: at(0) }]
  const merges = CASES[name].map((changes) => decided({ policy, ledger, ...changes }).plan.merge)
  expect(merges).toEqual([true, false])
})
