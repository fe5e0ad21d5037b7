import { describe, expect, test } from 'vitest'
import { useOffline } from '../offline.ts'

const { world, setUp, later } = await useOffline()
const nothing = () => {}
const approvedAnd = (more) => async (pull) => {
  await more(pull)
  later()
  await pull.approve('rita')
}
const gist = ({ held, gates, unknown }) => [
  held,
  ...gates.map((g) => g.id),
  ...unknown.map((u) => `${u.gate}?`),
]

describe('each merge is judged on what existed then', () => {
  const thread = (pull) => pull.thread('ravi', 'P1: this leaks')
  test.each([
    ['an approval in time', undefined, nothing, [false]],
    ['an approval afterwards', nothing, (p) => p.approve('rita'), [true, 'approval']],
    ['a label afterwards', undefined, (p) => p.label('do-not-merge', 'rita'), [false]],
    [
      'a label removed afterwards',
      approvedAnd((p) => p.label('do-not-merge', 'rita')),
      (p) => p.unlabel('do-not-merge', 'rita'),
      [true, 'labels'],
    ],
    ['a finding afterwards', undefined, thread, [false]],
    ['an open finding', approvedAnd(thread), nothing, [true, 'findings']],
    ['a red check', approvedAnd((p) => p.ci('red')), nothing, [true, 'ci']],
    [
      'a thread resolved at an unknown time',
      approvedAnd(thread),
      (p) => p.resolve(p.state.threads[0], 'ravi'),
      [null, 'findings?'],
    ],
    [
      "a thread that the author may have resolved before its reviewer's approval",
      approvedAnd(async (p) => {
        await p.thread('rita', 'P1: this leaks')
        await p.resolve(p.state.threads[0], 'alice')
      }),
      nothing,
      [null, 'findings?'],
    ],
    ['a check run again afterwards', undefined, (p) => p.ci('red'), [null, 'ci?']],
    [
      'a hold that nobody recorded',
      approvedAnd((p) => p.comment('ravi', '/clearhead hold')),
      nothing,
      [null, 'hold?'],
    ],
    [
      'a release that nobody recorded',
      approvedAnd(async (p) => {
        await p.requestChanges('ravi')
        await p.dismiss(p.state.reviews[0], 'alice')
        await p.comment('owen', '/clearhead release')
      }),
      nothing,
      [null, 'approval?'],
    ],
    [
      'a check that is required only today',
      undefined,
      (p) => p.repo.setRules({ required: ['ci', 'lint'] }),
      [null, 'ci?'],
    ],
  ])('%s', async (_, before, after, expected) => {
    const { merged, json } = await setUp()
    await after(await merged({}, before))
    expect(gist((await json('backtest')).pulls[0])).toEqual(expected)
  })
})

test("an owner's approval by comment may have ended a bot's disputed critical finding", async () => {
  const policy = { review: { approvals: 0 }, bots: { codex: { role: 'blocks' } } }
  const { merged, json } = await setUp({ policy })
  await merged({}, async (pull) => {
    await pull.codex.findings('P0', { inBody: true })
    later()
    await pull.comment('owen', `/clearhead approve ${pull.sha}`)
    await pull.codex.clean()
  })
  expect(gist((await json('backtest')).pulls[0])).toEqual([null, 'findings?'])
})

test.each([
  ['replaced its 👍 after a push', (pull) => pull.codex.thumbsUp(), [null, 'findings?']],
  ['never answered after a push', nothing, [true, 'findings']],
])('a merge for which the bot %s', async (_, answer, expected) => {
  const policy = { review: { approvals: 0 }, bots: { codex: { role: 'blocks' } } }
  const { merged, json } = await setUp({ policy })
  await merged({}, async (pull) => {
    await pull.codex.thumbsUp()
    later()
    await pull.push({ ci: 'green' })
    later()
    await pull.codex.withdrawThumb()
    await answer(pull)
  })
  expect(gist((await json('backtest')).pulls[0])).toEqual(expected)
})

test("a private fork's last push may have been an update, which begins no round", async () => {
  const review = { approvals: 0, max_rounds: 1 }
  const policy = { review, bots: { codex: { role: 'blocks' } }, merge: { update_branch: true } }
  const { merged, json } = await setUp({ policy, quirks: { forkActivity: false } })
  await merged({ fork: true }, async (pull) => {
    await pull.codex.findings('P1')
    later()
    await pull.push({ ci: 'green' })
  })
  expect(gist((await json('backtest')).pulls[0])).toContain('rounds?')
})

test('the summary counts reasons, links to examples, and keeps titles as text', async () => {
  const { merged, clearhead } = await setUp()
  const [first] = [await merged({}, nothing), await merged({}, nothing), await merged()]
  await merged(
    {},
    approvedAnd((p) => p.thread('ravi', 'P1: \u001b[2Jleaks')),
  )
  const { code, out, err } = await clearhead('backtest')
  expect(code).toBe(0)
  expect(out).toContain('1 would have passed, 3 would have been held, 0 unknown')
  expect(out).toMatch(/2 {2}approval: /)
  expect(out).toContain(`/pull/${first.number}\n`)
  expect(out).not.toContain('\u001b')
  expect(err).toBe('Read 4 of 4 pull requests\n')
})

test('--last takes the latest merges, whatever was updated since', async () => {
  const { merged, json, repo } = await setUp()
  const openedFirst = await repo.open({ ci: 'green' })
  const [old, recent] = [await merged(), await merged()]
  await openedFirst.merge()
  later()
  await old.comment('rita', 'Thanks.')
  const { pulls } = await json('backtest --last 2')
  expect(pulls.map(({ number }) => number)).toEqual([openedFirst.number, recent.number])
})

test('--policy judges by another policy, and a bad one is refused before any read', async () => {
  const { merged, json, clearhead } = await setUp()
  await merged()
  const strict = { stdin: async () => '\uFEFFreview:\r\n  approvals: 2\r\n' }
  expect(gist((await json('backtest --policy -', strict)).pulls[0])).toEqual([true, 'approval'])
  const bad = await clearhead('backtest --policy -', { stdin: async () => 'revew: {}' })
  expect(bad).toMatchObject({ code: 1, out: '', err: expect.stringContaining('revew') })
})

describe('bad input names its cause', () => {
  test.each([
    ['backtest', { GH_TOKEN: '', PATH: '' }, 1, 'set GITHUB_TOKEN'],
    ['backtest', { GH_TOKEN: 'ghp_expired' }, 1, 'a valid token'],
    ['backtest -R acme/misspelt', {}, 1, 'Check its spelling'],
    ['backtest --last 0', {}, 2, 'from 1 to 2000'],
    ['backtest --json', {}, 0, 'no merged pull requests'],
    ['policy init detect', {}, 1, 'no merged pull requests'],
  ])('%s with %j', async (line, env, code, message) => {
    const { clearhead } = await setUp()
    const err = expect.stringContaining(message)
    expect(await clearhead(line, { env })).toMatchObject({ code, err })
  })

  test('a token that cannot read checks leaves CI unknown', async () => {
    const { merged, clearhead } = await setUp({ private: true })
    await merged()
    const env = { GH_TOKEN: world.fineGrainedToken('rita') }
    const { out } = await clearhead('backtest', { env })
    expect(out).toMatch(/0 would have been held, 1 unknown[\s\S]*cannot read checks/)
    expect((await clearhead('policy init detect', { env })).err).toContain('cannot read checks')
  })
})

describe('the results so far are kept', () => {
  async function third(happens) {
    const stage = await setUp()
    for (let n = 0; n < 3; n++) await stage.merged()
    const stop = world.faults.before((call) => call.body?.variables?.number === 1, happens)
    return { ...stage, stop }
  }
  const numbersIn = (out) => JSON.parse(out).pulls.map(({ number }) => number)

  test('when one pull request is unreadable', async () => {
    const { clearhead } = await third(() => Response.json({ message: 'Oops' }, { status: 502 }))
    const { code, out, err } = await clearhead('backtest --json')
    expect([code, numbersIn(out)]).toEqual([1, [3, 2]])
    expect(err).toContain('Could not read #1. GitHub answered 502')
  })

  test('at a rate limit', async () => {
    const limited = { status: 403, headers: { 'retry-after': '600' } }
    const { clearhead } = await third(() => Response.json({ message: 'rate limit' }, limited))
    const { code, out, err } = await clearhead('backtest --json')
    expect([code, numbersIn(out)]).toEqual([1, [3, 2]])
    expect(err).toMatch(/rate limit\. Run the command again after .* leave out 1 pull request\./)
  })

  test.each(['backtest', 'triage'])('%s waits for a limit that ends soon', async (command) => {
    const { clearhead, repo, stop } = await third(nothing)
    stop()
    for (let n = 0; n < 3; n++) await repo.open()
    const limited = { status: 403, headers: { 'retry-after': '1' } }
    const refuse = () => Response.json({ message: 'A secondary rate limit' }, limited)
    world.faults.before('PullNumbers', refuse)
    world.faults.before('Snapshot', refuse, { times: 2 })
    const { code, out, err } = await clearhead(`${command} --json`)
    expect([code, numbersIn(out).length]).toEqual([0, 3])
    expect(err).toContain('Waiting until')
  })

  test('at a limit that keeps coming back', async () => {
    const { clearhead, stop } = await third(nothing)
    stop()
    const limited = { status: 403, headers: { 'retry-after': '0.01' } }
    const mend = world.faults.before(
      (call) => call.body?.variables?.number === 1,
      () => Response.json({ message: 'A secondary rate limit' }, limited),
      { times: Infinity },
    )
    const { code, out } = await clearhead('backtest --json').finally(mend)
    expect([code, numbersIn(out)]).toEqual([1, [3, 2]])
  })

  test('after an interruption', async () => {
    const { clearhead } = await third(() => new Promise(() => {}))
    let interrupt = nothing
    const { code, out } = await clearhead('backtest --json', {
      terminal: true,
      onInterrupt: (handler) => (interrupt = handler),
      err: (progress) => progress.includes('Read 2 of') && interrupt(),
    })
    expect([code, numbersIn(out)]).toEqual([1, [3, 2]])
  })
})

test('a review that may have carried over a push leaves the rounds unknown too', async () => {
  const policy = {
    review: { carry_over: 'same-files', max_rounds: 1 },
    bots: { codex: { role: 'blocks' } },
  }
  const { merged, json } = await setUp({ policy })
  await merged(
    {},
    approvedAnd(async (pull) => {
      await pull.thread('chatgpt-codex-connector[bot]', 'P1: this leaks')
      later()
      await pull.rebase()
    }),
  )
  expect(gist((await json('backtest')).pulls[0])).toContain('rounds?')
})

test('a thread that an unnamed App resolved leaves the findings unknown', async () => {
  const policy = { authority: { apps: ['steward[bot]'] } }
  const { merged, json } = await setUp({ policy, quirks: { anonymousBotResolver: true } })
  await merged(
    {},
    approvedAnd(async (pull) => {
      await pull.thread('ravi', 'P1: this leaks')
      await pull.resolve(pull.state.threads[0], 'steward[bot]')
    }),
  )
  expect(gist((await json('backtest')).pulls[0])).toEqual([null, 'findings?'])
})

test('a 👍 may have carried over a push too', async () => {
  const policy = { review: { carry_over: 'same-files' }, bots: { codex: { role: 'blocks' } } }
  const { merged, json } = await setUp({ policy })
  await merged(
    {},
    approvedAnd(async (pull) => {
      await pull.react('chatgpt-codex-connector[bot]', '+1')
      later()
      await pull.rebase()
    }),
  )
  expect(gist((await json('backtest')).pulls[0])).toContain('findings?')
})
