/** The live suite, against the simulated GitHub. Nothing here opens a socket. */
import { expect, test } from 'vitest'
import { createWorld } from '../github/index.ts'
import { answering, UNKNOWNS } from '../github/state/unknowns.ts'
import { ASSUMPTIONS } from './assumptions.ts'
import { runCommand } from './command.ts'
import { SCRATCH_TOPIC } from './scratch.ts'
import { withSetupRoutes } from './simulated.ts'

async function setUp({ quirks = {}, topics = [SCRATCH_TOPIC] } = {}) {
  let time = Date.UTC(2026, 0, 1)
  const clock = {
    now: () => time,
    sleep: async (ms) => {
      time += ms
    },
  }
  const world = createWorld({ ...clock, deliver: () => ({ status: 0 }) })
  const repo = await world.repo({ quirks: { ...quirks, forkActivity: false, largePull: 3 } })
  repo.installation.permissions.workflows = undefined
  const github = withSetupRoutes(world, repo, topics)
  const settings = { ...world.settings, SCRATCH_TOKEN: world.userToken('owen') }
  async function run(line = '', env = {}) {
    const lines = []
    const print = (text) => lines.push(text)
    const argv = `${repo.fullName} ${line}`.trim().split(' ')
    const code = await runCommand(argv, {
      ...clock,
      fetch: github.fetch,
      env: { ...settings, ...env },
      print,
    })
    expect(world.problems).toEqual([])
    return { code, lines }
  }
  return { repo, github, run }
}

test.each([0, 1])('it reports each quirk as it is set, and tidies up (half %i)', async (half) => {
  const quirks = answering((name) => Object.keys(UNKNOWNS).indexOf(name) % 2 === half)
  const { repo, github, run } = await setUp({ quirks })
  await repo.open({ fork: true })
  await (await repo.open()).review('rita', { threads: ['One', 'Two', 'Three'] })
  const [branches, tip] = [github.branches(), repo.state.branches.get('main')]

  const { code, lines } = await run('--fork-pull 1 --large-pull 2')
  expect(lines.map((line) => line.replace(/ +/, ' '))).toEqual([
    ...Object.keys(ASSUMPTIONS).map((statement) => `holds ${statement}`),
    ...Object.entries(UNKNOWNS).map(
      ([name, text]) => `${quirks[name] ? 'yes' : 'no'} ${text} (${name})`,
    ),
  ])
  expect(code).toBe(0)
  expect([github.branches(), repo.state.rules.length]).toEqual([branches, 1])
  expect(repo.state.branches.get('main')).toBe(tip)
  expect(repo.state.pulls.filter(({ state }) => state === 'open')).toHaveLength(2)
})

test('it fails on a broken assumption, and says what it could not ask', async () => {
  const { repo, run } = await setUp()
  repo.faults.before('PUT /merge', () => Response.json({ merged: true, sha: 'a' }))
  const { code, lines } = await run()
  expect(code).toBe(1)
  expect(lines.filter((line) => !/^(holds|yes|no) /.test(line))).toEqual([
    expect.stringMatching(/^broken +A merge that pins an earlier head/),
    expect.stringMatching(/^not asked.*--fork-pull/s),
    expect.stringMatching(/^not asked.*--large-pull/s),
  ])
})

test.each([
  ['a repository that is not marked as scratch', ['scratch'], {}, /not marked as scratch.*topic/],
  ['missing credentials', [SCRATCH_TOPIC], { SCRATCH_TOKEN: '' }, /^Set SCRATCH_TOKEN\./],
  ["another App's id", [SCRATCH_TOPIC], { GITHUB_APP_ID: '1' }, /no App has the id/],
])('it refuses %s, and writes nothing', async (_, topics, env, message) => {
  const { github, run } = await setUp({ topics })
  expect(await run('', env)).toEqual({ code: 2, lines: [expect.stringMatching(message)] })
  expect(github.writes).toEqual([])
})
