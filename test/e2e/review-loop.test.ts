import { beforeEach, expect, test } from 'vitest'
import { triggersIn } from '../../src/reviewers/index.ts'
import { CODEX, eventually } from '../harness/index.ts'
import { useVirtualClearhead } from '../harness/virtual/index.ts'
import {
  codexClears,
  command,
  expectHeld,
  expectMerged,
  merging,
  SHORTCUTS,
  said,
} from './support.ts'

const { world, tick } = useVirtualClearhead({ bindings: { REVIEW_REQUEST_TOKEN: 'ghu_asker' } })
beforeEach(() => void world.userToken('asker', 'ghu_asker'))

async function open(policy, options = {}) {
  const repo = await world.repo({ policy })
  const pull = await repo.open({ ci: 'green', ...options })
  await tick()
  return pull
}
const requests = (pull) => pull.state.comments.filter(({ author }) => author.login === 'asker')
const verdict = (fields) =>
  `\`\`\`json\n${JSON.stringify({ gate: 'review', blockers: [], ...fields })}\n\`\`\``
const agents = { claude: 'acme-claude', codex: 'acme-codex', gemini: 'acme-gemini' }

test('a P1 is fixed, reviewed again and merged with nobody relaying', async () => {
  const pull = await open(codexClears({ request: true, on_push: false }), { ci: 'pending' })
  const { threads } = await pull.codex.findings('P1')
  await pull.until('blocked')
  await tick()
  await pull.push({ ci: 'pending' })
  await pull.resolve(threads[0])
  expect((await pull.gate('external-review')).next).toContain('Wait for CI to pass')
  expect(requests(pull)).toEqual([])

  await pull.ci('green')
  await eventually(() => requests(pull)[0])
  await tick()
  await pull.codex.clean({ named: false })
  await expectMerged(pull)
  expect(requests(pull).map(({ body }) => body)).toEqual(['@codex review'])
  expect(pull.botComments).toEqual([])
})

test('it asks twice at most, then calls an owner, and a late answer ends that', async () => {
  const pull = await open(codexClears({ request: true, timeout_seconds: 2 }))
  await pull.until('escalated')
  await pull.refresh()
  expect(requests(pull)).toHaveLength(2)
  expect(said(pull)).toEqual([
    expect.stringMatching(
      /^Codex is unavailable.*no answer.*\n\nAn approval from a reviewer outside/,
    ),
  ])
  await pull.codex.clean()
  await expectMerged(pull)
})

test('it asks again only after the reset time that a quota notice states', async () => {
  const pull = await open(codexClears({ request: true }))
  await eventually(() => requests(pull)[0])
  await tick()
  const notice = await pull.comment(
    CODEX,
    'You have reached your Codex usage limits. Try again in 3 seconds.',
  )
  const again = await eventually(() => requests(pull)[1])
  expect(again.createdAt).toBeGreaterThanOrEqual(
    notice.createdAt - (notice.createdAt % 1000) + 3000,
  )
  await pull.until('waiting')
})

test("an awaited bot's outage ends with a later independent approval", async () => {
  const pull = await open(merging({ bots: { codex: { role: 'blocks' } } }))
  await pull.approve('rita')
  await expectHeld(pull, 'findings', 'wait', /Codex has not reviewed/)
  await pull.codex.quota()
  expect((await expectHeld(pull, 'findings', 'wait', /usage limits/)).next).toMatch(
    /get a new approval/,
  )
  await tick()
  await pull.approve('owen')
  await expectMerged(pull)
})

test('on_unavailable: proceed stops the waiting, and never clears', async () => {
  const blocks = await open(
    merging({ bots: { codex: { role: 'blocks', on_unavailable: 'proceed' } } }),
  )
  await blocks.approve()
  await blocks.codex.quota()
  await expectMerged(blocks)

  const clears = await open(codexClears({ on_unavailable: 'proceed' }))
  await clears.codex.quota()
  expect((await expectHeld(clears, 'external-review', 'wait')).state).toBe('waiting')
})

test("an advising bot's findings are shown and hold nothing", async () => {
  const pull = await open(merging({ bots: { codex: { role: 'advises' } } }))
  await pull.codex.findings('P0')
  await pull.approve()
  await expectMerged(pull)
  expect((await pull.stored()).evidence.findings).toMatchObject([
    { severity: 'critical', blocking: false },
  ])
})

test('a P1 that is rebutted and raised again stops the loop, with both positions', async ({
  expect,
}) => {
  const pull = await open(codexClears({ request: true }))
  const first = await pull.codex.findings({ level: 'P1', title: 'Check the bounds' })
  await pull.reply(first.threads[0], 'alice', 'The caller checks. @codex review\n<img src=x> @owen')
  await pull.resolve(first.threads[0])
  await tick()
  const second = await pull.codex.findings({ level: 'P1', title: 'The bounds are still unchecked' })
  await pull.until('escalated')
  await pull.resolve(second.threads[0])
  await tick()
  await pull.codex.clean()
  await expectHeld(pull, 'rounds', 'fail')

  expect(
    said(pull).map((body) =>
      body
        .replaceAll('\u200b', '·')
        .replace(pull.sha.slice(0, 7), 'SHA')
        .replace(pull.path, 'PATH'),
    ),
  ).toMatchInlineSnapshot(`
    [
      "chatgpt-codex-connector[bot] blocked PATH again on SHA, after alice's rebuttal.

    chatgpt-codex-connector[bot]: "The bounds are still unchecked"

    alice: "The caller checks. @·codex review <·img src=x> @·owen"

    An owner must decide. To end the disagreement, use the Release button on the pull request's Clearhead page.",
    ]
  `)
  expect(triggersIn(pull.botComments[0])).toEqual([])
  expect(await command(pull, 'owen', 'release')).toContain('Released the disagreement')
  await expectMerged(pull)
})

test('two agents that differ on one head escalate; an approval and then a finding do not', async () => {
  const policy = merging({ agents, bots: { codex: { role: 'clears' } } })
  const pull = await open(policy, { body: 'Authoring-Agent: claude', ci: 'pending' })
  await pull.approve('acme-codex', { body: 'Sound.' })
  await pull.codex.findings('P1')
  expect((await pull.status()).state).toBe('blocked')
  await pull.requestChanges('acme-gemini', { body: 'It leaks a handle.' })
  expect((await pull.status()).state).toBe('escalated')
  expect(said(pull)).toEqual([
    expect.stringMatching(
      /acme-codex approves: "Sound."\n\nacme-gemini requests changes: "It leaks a handle."/,
    ),
  ])
})

test('SHIP approves the commit that it names, and HOLD raises major findings', async () => {
  const pull = await open(merging())
  const first = pull.sha
  await pull.comment('rita', verdict({ verdict: 'SHIP' }))
  await pull.comment('stranger', verdict({ verdict: 'SHIP', headSha: first }))
  await expectHeld(pull, 'approval', 'wait')
  await pull.comment(
    'rita',
    verdict({
      verdict: 'HOLD',
      headSha: first,
      blockers: [{ rule: 'tests', note: 'None cover it' }],
    }),
  )
  await expectHeld(pull, 'findings', 'fail', /major finding/)
  await pull.push({ ci: 'green' })
  await tick()
  await pull.comment('owen', verdict({ verdict: 'SHIP', headSha: first.slice(0, 7) }))
  await expectHeld(pull, 'approval', 'wait', /owen approved .* but the head is now/)
  await pull.comment('rita', verdict({ verdict: 'SHIP', headSha: pull.sha.slice(0, 7) }))
  await expectMerged(pull)
})

const thread = (pull) => pull.thread('rita', 'Critical: this leaks the key.')

test.each(SHORTCUTS)(
  'when the author %s, it stands until an owner releases it',
  async (_, gate, raise, shortcut) => {
    const pull = await open(merging())
    const obstacle = await raise(pull)
    await pull.approve('tina')
    await pull.quietly(() => shortcut(pull, obstacle, 'alice'))
    await expectHeld(pull, gate, 'fail')
    expect(await command(pull, 'alice', 'release')).toMatch(/^Refused/)
    expect(await command(pull, 'owen', 'release')).toMatch(/^Done/)
    await expectMerged(pull)
  },
)

test.each(SHORTCUTS)('when its own source %s, it is gone', async (_, gate, raise, shortcut) => {
  const pull = await open(merging())
  const obstacle = await raise(pull)
  await pull.approve('tina')
  await expectHeld(pull, gate, 'fail')
  await shortcut(pull, obstacle, 'rita')
  await expectMerged(pull)
})

test('a finding edited before anyone saw it is read from its history', async () => {
  const pull = await open(merging())
  await pull.quietly(async () => pull.edit(await thread(pull), 'nit: fine', 'alice'))
  await pull.approve('tina')
  await expectHeld(pull, 'findings', 'fail', /critical finding .*leaks the key/)
})

test('an admission that is edited out stands until a later approval', async () => {
  const repo = await world.repo({ policy: merging() })
  const pull = await repo.quietly(() =>
    repo.open({ ci: 'green', body: 'local verdict: FAIL (8/9)' }),
  )
  await tick()
  await pull.quietly(() => pull.approve().then(() => pull.editBody('All good.')))
  await pull.refresh()
  await expectHeld(pull, 'body', 'fail', /was then edited: "local verdict: FAIL \(8\/9\)"/)
  await tick()
  await pull.approve('tina')
  await expectMerged(pull)
})

test('a release does not cover the next shortcut', async () => {
  const pull = await open(merging(), { ci: 'pending' })
  const found = await thread(pull)
  await pull.resolve(found)
  await command(pull, 'owen', 'release')
  await pull.unresolve(found, 'owen')
  await tick()
  await pull.resolve(found)
  await expectHeld(pull, 'findings', 'fail', /resolved without a push/)
})

test("a bot's clean check from an earlier pull request clears nothing", async () => {
  const first = await open(codexClears({}, { bots: { greptile: { role: 'clears' } } }), {
    base: 'develop',
    label: 'human-hold',
  })
  await first.checkRun('Greptile Review', 'green', {
    app: 'greptile-apps',
    summary: '3 files reviewed, 0 comments added',
  })
  const { evidence } = await first.status()
  expect(evidence.signals).toMatchObject([{ kind: 'labeled' }, { form: 'check' }])
  await first.close()
  await tick()
  const second = await first.repo.open({ head: first.sha })
  expect((await expectHeld(second, 'external-review', 'wait')).evidence.signals).toEqual([])
})
