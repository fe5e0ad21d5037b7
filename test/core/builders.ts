// Inputs that are cleared by default, so that a test changes one thing. Times are in seconds from T0.

import { decide } from '../../src/core/decide.ts'
import { comparisonKey } from '../../src/core/heads/comparisons.ts'
import { headFact } from '../../src/core/inputs/facts.ts'
import { parsePolicy } from '../../src/policy/index.ts'

export const T0 = Date.UTC(2026, 0, 5)
export const at = (seconds) => T0 + seconds * 1000
export const [A, B, C] = ['a', 'b', 'c'].map((digit) => digit.repeat(40))

export const alice = { id: 1, login: 'alice' }
export const rita = { id: 2, login: 'rita' }
export const codex = { id: 3, login: 'chatgpt-codex-connector[bot]' }
export const us = { id: 4, login: 'clearhead[bot]' }

export const opened = (sha = A, source = 'activity') =>
  headFact({ sha, before: null, at: at(0), source, by: alice, opening: true })
export const pushed = (before, sha, seconds, source = 'activity') =>
  headFact({ sha, before, at: at(seconds), source, by: before && alice })
export const sighted = (sha, seconds) => pushed(null, sha, seconds, 'first-sight')

let ids = 100
export const post = (kind, author, seconds, fields = {}) => ({
  kind,
  id: ids++,
  author,
  at: at(seconds),
  reading: { type: 'none' },
  ...fields,
})
export const approval = (commit, seconds) =>
  post('review', rita, seconds, { state: 'approved', commit })
export const finding = (severity) => ({ type: 'finding', findings: [{ severity, title: 'Wrong' }] })

export const check = (name, conclusion, fields = {}) => ({
  kind: 'run',
  id: ids++,
  name,
  app: 7,
  origin: 'ci',
  suite: 1,
  conclusion,
  title: '',
  by: { id: 0, login: 'github-actions[bot]' },
  startedAt: at(1),
  completedAt: conclusion && at(1),
  ...fields,
})

export function inputs({
  policy = {},
  pull = {},
  facts = [opened()],
  ledger = {},
  now = 1000,
  ...snapshot
} = {}) {
  const parsed = parsePolicy(
    JSON.stringify({ mode: 'merge', merge: { settle_seconds: 0 }, ...policy }),
  )
  if (!parsed.ok) throw new Error(parsed.problem)
  const files = snapshot.files ?? [{ path: 'src/a.ts', lines: 1 }]
  return [
    { policy: parsed.policy, problem: null },
    {
      app: us,
      pull: {
        number: 1,
        title: 'A change',
        url: 'https://github.com/acme/widgets/pull/1',
        state: 'open',
        draft: false,
        author: alice,
        createdAt: at(0),
        head: A,
        base: 'main',
        lines: files.reduce((sum, file) => sum + file.lines, 0),
        changedFiles: files.length,
        mergeable: 'yes',
        reviewRules: 'met',
        committers: [],
        queue: 'none',
        below: null,
        merged: null,
        ...pull,
      },
      description: { text: '', digest: 'd' },
      overflow: null,
      labels: [],
      events: [],
      posts: [approval(pull.head ?? A, 900)],
      threads: [],
      checks: [check('ci', 'success')],
      files,
      required: [{ name: 'ci', app: null }],
      access: { alice: 'write', rita: 'write' },
      teams: {},
      proposalProblem: null,
      reactions: [],
      commits: null,
      ...snapshot,
    },
    {
      facts: [{ kind: 'base', key: 'base', at: at(0), base: 'main' }, ...facts],
      passingSince: null,
      judged: 0,
      sharing: [],
      refusal: null,
      settings: { reviewRequests: true, model: true },
      ...ledger,
    },
    at(now),
  ]
}

export const decided = (changes?) => decide(...inputs(changes))
export const gate = (id, changes?) => decided(changes).gates.find((one) => one.id === id)

/** The change at `to` differs from that at `from` in these files. */
export const changed = (from, to, ...paths) => ({
  kind: 'comparison',
  key: comparisonKey({ from, to }),
  at: 0,
  from,
  to,
  differs: paths.length > 0,
  paths,
  unsure: [],
})
