/** What the doctor says about a train: its workflows, its branch rules and its permissions. */
import { describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import {
  linesForTrain,
  parseWorkflow,
  passesFilter,
  runsOnPush,
} from '../../src/doctor/train/workflow.ts'
import { useVirtualClearhead } from '../harness/virtual/index.ts'

const TRAIN = 'clearhead/train/main/12'
const CI = '.github/workflows/ci.yml'
const READY = "{ pull_request: null, push: { branches: [main, 'clearhead/train/**'] } }"
const workflow = (on, jobs = '{ test: {} }') => `name: CI\non: ${on}\njobs: ${jobs}\n`

test.each([
  [['**'], true],
  [['*'], false],
  [['clearhead/**'], true],
  [['clearhead/train/*'], false],
  [['clearhead/train/*/*'], true],
  [['**/train/**'], true],
  [['clearhead/**/train/**'], true],
  [['**/rain/**'], false],
  [['clearhead/trains?/main/[0-9]+'], true],
  [['clearhead/train/main/[0-9]'], false],
  [['clearhead/train/mai?/12'], false],
  [['clearhead/train/main/1\\2'], true],
  [['**', '!clearhead/**'], false],
  [['**', '!clearhead/**', 'clearhead/train/**'], true],
  [[`${'**a?'.repeat(500)}x`], false],
])('branch filter %#', (patterns, passes) => {
  expect(passesFilter(patterns, TRAIN)).toBe(passes)
})

test.each([
  'pull_request',
  '[pull_request, merge_group]',
  '{ pull_request: { types: [opened] } }',
  '{ push: { branches: main } }',
  "{ push: { branches: ['**', '!clearhead/**'], paths: ['src/**'] } }",
  "{ push: { branches-ignore: ['clearhead/**', wip] } }",
  "{ push: { tags: ['v*'] } }",
])('the lines for "on: %s" add the train, and no other branch', (on) => {
  const before = parseWorkflow(CI, workflow(on))
  const changed = parse(linesForTrain(before).join('\n')).on
  const after = parseWorkflow(CI, workflow(JSON.stringify(changed)))
  expect([runsOnPush(before, TRAIN), runsOnPush(after, TRAIN)]).toEqual([false, true])
  for (const branch of ['main', 'wip', 'fix/it', 'clearhead/scratch/main/12'])
    expect(runsOnPush(after, branch)).toBe(runsOnPush(before, branch))
  expect([after.push.tags, after.push.paths]).toEqual([before.push?.tags, before.push?.paths])
  if (before.shorthand) expect(new Set(after.events)).toEqual(new Set([...before.events, 'push']))
})

describe('on the Worker', () => {
  const { world, worker } = useVirtualClearhead()

  function repoWith(files, { train = {}, policy = {}, ...options } = {}) {
    const merge = { train: { enabled: true, ...train } }
    return world.repo({
      policy: { mode: 'merge', merge, ...policy },
      required: ['test', 'clearhead'],
      files,
      ...options,
    })
  }
  const diagnose = async (repo) =>
    (await (await worker.api(`/api/repos/${repo.fullName}/doctor`)).json()).problems
  const found = async (repo) => (await diagnose(repo)).filter(({ id }) => id.startsWith('train'))
  const levels = async (repo) => (await found(repo)).map(({ id, level }) => `${level} ${id}`)

  test('it is silent about a train that can run', async () => {
    expect(await found(await repoWith({ [CI]: workflow(READY) }))).toEqual([])
  })

  test('it names what the scratch branches start in spite of [skip ci]', async () => {
    const guarded = `{ a: { if: "!startsWith(github.event.ref, 'clearhead/')" }, b: { needs: a } }`
    const repo = await repoWith({
      [CI]: workflow(READY),
      '.github/workflows/preview.yml': workflow('[create, delete]', '{ preview: {} }'),
      '.github/workflows/guarded.yml': workflow('create', guarded),
      'vercel.json': '{}',
      Jenkinsfile: "when { not { branch 'clearhead/scratch/**' } }",
    })
    expect(await found(repo)).toMatchObject([
      {
        id: 'train-scratch-workflow',
        problem: expect.stringMatching(/preview.yml runs on create/),
      },
      { id: 'train-scratch-builds', problem: expect.stringMatching(/^Vercel may build/) },
    ])
  })

  test('without a train it says nothing and reads nothing about one', async () => {
    const options = { train: { enabled: false }, strict: true }
    const repo = await repoWith({ [CI]: workflow('pull_request') }, options)
    expect(JSON.stringify(await diagnose(repo))).not.toMatch(/train/i)
    expect(repo.requests.filter(({ path }) => /clearhead(\/|%2F)train/.test(path))).toEqual([])
  })

  test('it gives the lines for the workflow with the required check, and for no other', async () => {
    const repo = await repoWith({
      [CI]: 'name: CI\non:\n  pull_request:\n  push:\n    branches: [main]\njobs:\n  test: {}\n',
      '.github/workflows/deploy.yml': workflow('{ push: { branches: [main] } }'),
      '.github/workflows/labels.yml': workflow('pull_request', '{ label: {} }'),
    })
    expect(await found(repo)).toEqual([
      {
        id: 'train-ci',
        level: 'error',
        problem: expect.stringMatching(/ci\.yml does not run.*for test\./),
        fix: expect.stringContaining('at line 4'),
        lines: ['on:', '  push:', '    branches:', '      - main', '      - clearhead/train/**'],
        url: expect.stringContaining(`/edit/main/${CI}`),
      },
    ])
  })

  test('it finds a check in a matrix, in a called workflow and behind an expression', async () => {
    const jobs = `{ a: { name: unit, strategy: { matrix: { node: [22] } } }, b: { uses: ./x.yml },
      c: { name: "e2e \${{ matrix.os }}" }, d: { name: "\${{ matrix.name }}" } }`
    const checks = ['unit (22)', 'b / lint', 'e2e linux', 'uni*', 'buildkite']
    const repo = await repoWith({ [CI]: workflow(READY, jobs) }, { train: { checks } })
    expect(await found(repo)).toMatchObject([
      { id: 'train-ci-unknown', problem: expect.stringContaining('reports buildkite on') },
    ])
  })

  test('it never recommends a workflow that only deploys, and names a file that it cannot read', async () => {
    const deploy = workflow('{ push: { branches: [main] } }')
    const repo = await repoWith({ '.github/workflows/deploy.yml': deploy, [CI]: 'on: [' })
    expect(await found(repo)).toMatchObject([
      { id: 'train-ci-unknown', problem: expect.stringContaining(`could not read ${CI}`) },
    ])
  })

  test('with no required check, every workflow that tests pull requests matters', async () => {
    const withFiles = async (files) => levels(await repoWith(files, { required: [] }))
    const lint = { '.github/workflows/lint.yml': workflow('pull_request', '{ lint: {} }') }
    expect(await withFiles(lint)).toEqual(['error train-ci'])
    expect(await withFiles({ ...lint, [CI]: workflow('push') })).toEqual(['warning train-ci'])
    expect(await withFiles({})).toEqual(['warning train-ci-unknown'])
  })

  test("a scope's check must run on the train too, but may have a path filter", async () => {
    const policy = { scopes: [{ when: { paths: ['db/**'] }, require: { checks: ['migrate'] } }] }
    const withTrigger = async (on) => {
      const db = { '.github/workflows/db.yml': workflow(on, '{ migrate: {} }') }
      return levels(await repoWith({ [CI]: workflow(READY), ...db }, { policy }))
    }
    expect(await withTrigger('pull_request')).toEqual(['error train-ci'])
    expect(await withTrigger("{ push: { paths: ['db/**'] } }")).toEqual([])
  })

  test('a path filter or a condition that can keep a check from a batch is a warning', async () => {
    const jobs = `{ test: { if: "github.event_name == 'pull_request'" } }`
    const repo = await repoWith({ [CI]: workflow("{ push: { paths: ['src/**'] } }", jobs) })
    expect(await levels(repo)).toEqual(['warning train-ci-paths', 'warning train-ci-skipped'])
  })

  test.each([
    [{ strict: true }, 'error train-strict'],
    [{ strict: true, policy: { mode: 'check' } }, 'warning train-strict, warning train-unused'],
    [{ queue: true }, 'error train-queue'],
    [{ kind: 'classic' }, 'warning train-strict-unknown'],
  ])('rules of the base: %j', async (options, problems) => {
    const said = await levels(await repoWith({ [CI]: workflow(READY) }, options))
    expect(said.sort().join(', ')).toBe(problems)
  })

  test("rules and names that stop the train's own branches", async () => {
    const repo = await repoWith({ [CI]: workflow(READY) })
    // The train's branch is never updated, so this rule is harmless there.
    repo.setRules({ branch: 'clearhead/train/**', restrictPushes: true, deletable: true })
    expect(await found(repo)).toEqual([])

    repo.setRules({ branch: '~ALL', restrictCreations: true, restrictPushes: true })
    await repo.push({ branch: 'clearhead' })
    expect(await found(repo)).toMatchObject([
      { id: 'train-branch-name', level: 'error', fix: 'Rename or delete clearhead.' },
      {
        id: 'train-branch-rules',
        problem: expect.stringMatching(/deletions.*creations.*updates/),
        fix: expect.stringContaining('clearhead/**/*'),
      },
    ])
  })

  test('permissions', async () => {
    const repo = await repoWith({ [CI]: workflow(READY) })
    const { workflows, actions, ...rest } = repo.installation.permissions
    repo.installation.permissions = { ...rest, contents: 'read' }
    expect(await found(repo)).toMatchObject([
      { level: 'error', problem: expect.stringMatching(/Contents: write.*Actions: read/) },
      { level: 'warning', id: 'train-workflows-permission' },
    ])
  })

  test('what cannot be read is an error, not a clean result', async () => {
    const repo = await repoWith({ [CI]: workflow(READY) })
    repo.faults.fail(/rules\/branches\/clearhead/)
    expect(await diagnose(repo)).toContainEqual(
      expect.objectContaining({ id: 'unreadable', problem: expect.stringContaining('train') }),
    )
  })
})
