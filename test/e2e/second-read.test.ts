import { expect, test } from 'vitest'
import { eventually } from '../harness/index.ts'
import { useVirtualClearhead } from '../harness/virtual/index.ts'
import { command, expectHeld, expectMerged, merging, said } from './support.ts'

const reply = (content) => Response.json({ choices: [{ message: { content } }] })
const says = (verdict, confidence = 0.95, reason = 'It does what it says.') =>
  reply(JSON.stringify({ verdict, confidence, reason }))

/** What the model does, and what it was asked, by the pull request's title. */
const scripts = new Map()
const questions = new Map()

const { world, worker } = useVirtualClearhead({
  async model(request) {
    const { messages, model } = await request.json()
    const change = JSON.parse(messages[1].content.split('\n')[1])
    const question = {
      ...change,
      model,
      url: request.url,
      key: request.headers.get('authorization'),
    }
    questions.set(change.title, [...(questions.get(change.title) ?? []), question])
    return scripts.get(change.title)?.(questions.get(change.title).length) ?? says('merge')
  },
})

async function open(title, script, options = {}) {
  scripts.set(title, script)
  const repo = await world.repo({ policy: merging({ second_read: { enabled: true } }) })
  const pull = await repo.open({ ci: 'green', title, ...options })
  await pull.approve()
  return pull
}

const OBJECTIONS = { 4: 'changes', 9: 'close', 15: 'defer' }
const ADMISSIONS = {
  7: 'local verdict: FAIL (8/9)',
  12: '`npm test` *(fails: timeout in cart.test.ts)*',
}
const LOOK_ALIKES = [
  '12 passed, 0 failed',
  'Fixes the failing test.',
  'It fails on main and passes here.',
]

async function playTwenty(name, changes) {
  const rules = [{ labels: ['automerge'], max_lines: 50 }]
  const repo = await world.repo({
    policy: merging({ review: { approvals: 0 }, merge: { rules }, ...changes }),
  })
  for (let number = 1; number <= 20; number++) {
    const title = `${name} ${number}`
    if (OBJECTIONS[number])
      scripts.set(title, () => says(OBJECTIONS[number], 0.9, `I doubt ${number}.`))
    await repo.open({
      ci: 'green',
      label: 'automerge',
      title,
      body: ADMISSIONS[number] ?? LOOK_ALIKES[number % 3],
    })
  }
  const over = ({ state }) => ['merged', 'blocked', 'escalated'].includes(state)
  const statuses = []
  for (const pull of repo.pulls) statuses.push(await pull.until(over, { timeout: 60_000 }))
  return { repo, statuses }
}

test('with both signals off all twenty merge, and simulate names the two that admit failure', async () => {
  const { repo } = await playTwenty('unguarded', { body: { admissions: false } })
  expect(repo.pulls.map((pull) => pull.merges.length)).toEqual(Array(20).fill(1))

  const policy = JSON.stringify(
    merging({
      review: { approvals: 0 },
      merge: { rules: [{ labels: ['automerge'], max_lines: 50 }] },
    }),
  )
  const response = await worker.api(`/api/repos/${repo.fullName}/simulate`, {
    method: 'POST',
    json: { policy },
  })
  const { changed, lacking, next } = await response.json()
  expect([...new Set(changed.map(({ number }) => number))].sort((a, b) => a - b)).toEqual([7, 12])
  expect([lacking, next]).toEqual([[], null])
})

test('with both on, fifteen merge and five are held with reasons', async () => {
  const { repo, statuses } = await playTwenty('guarded', { second_read: { enabled: true } })
  expect(repo.pulls.filter((pull) => pull.merges.length === 1)).toHaveLength(15)
  const held = statuses
    .filter(({ state }) => state !== 'merged')
    .map(({ number, state, gates }) => [
      number,
      state,
      gates.find((gate) => gate.status === 'fail').reason,
    ])
  expect(held).toEqual([
    [4, 'escalated', expect.stringMatching(/"changes".*I doubt 4/)],
    [7, 'blocked', `The description reports a failure: "${ADMISSIONS[7]}"`],
    [9, 'escalated', expect.stringMatching(/"close".*I doubt 9/)],
    [12, 'blocked', expect.stringContaining('fails: timeout')],
    [15, 'escalated', expect.stringMatching(/"defer".*I doubt 15/)],
  ])
  const { pulls } = await (
    await worker.api(`/api/repos/${repo.fullName}/pulls?state=escalated`)
  ).json()
  expect(pulls.map(({ number }) => number)).toEqual([4, 9, 15])
})

test("the model is asked after CI, about that head's diff", async () => {
  const pull = await open('exact', () => says('merge'), {
    ci: 'pending',
    body: 'Adds b.',
    files: { 'a.ts': 'const a = 1\n' },
  })
  await expectHeld(pull, 'second-read', 'wait', /once CI has passed/)
  await pull.ci('green')
  await expectMerged(pull)
  expect(questions.get('exact')).toMatchObject([
    {
      url: 'https://model.test/v1/chat/completions',
      key: 'Bearer test-model-key',
      model: 'scripted',
      description: 'Adds b.',
      checks: [{ name: 'ci', conclusion: 'success' }],
      diff: expect.stringContaining('+const a = 1'),
    },
  ])
  expect(pull.repo.requests.some(({ path }) => path.endsWith(`...${pull.sha}`))).toBe(true)
})

test('a no is never retried into a yes, and only an owner lifts it', async () => {
  const pull = await open('no', (nth) =>
    nth === 1 ? says('merge', 0.6, 'Ask @owen; `rm` <b>') : says('merge'),
  )
  await pull.until('escalated')
  await pull.rerun().then(() => pull.ci('green'))
  await pull.close().then(() => pull.reopen())
  await expectHeld(pull, 'second-read', 'fail', /confidence 0.6, below 0.9/)
  expect(questions.get('no')).toHaveLength(1)
  expect(said(pull)).toEqual([expect.stringContaining('The rules would merge it.')])
  expect(said(pull)[0]).not.toMatch(/@owen|<b>/)
  await command(pull, 'owen', 'release')
  await expectMerged(pull)
})

test('a yes cannot merge what the rules hold, and does not cover a new description', async () => {
  const pull = await open('yes', (nth) => says(nth === 1 ? 'merge' : 'defer'), {
    label: 'human-hold',
  })
  await pull.until(({ evidence }) => evidence.second_read)
  await expectHeld(pull, 'labels', 'fail')
  await pull.editBody('It now does something else.')
  await pull.unlabel('human-hold')
  await pull.until('escalated')
  expect(pull.mergeCalls).toEqual([])
})

test('a babbling model escalates, and is not asked again', async () => {
  const pull = await open('babble', () => reply('Sure! I would merge this.'))
  await pull.until('escalated')
  await pull.refresh()
  await expectHeld(pull, 'second-read', 'fail', /not one JSON object/)
  expect(questions.get('babble')).toHaveLength(1)
})

test('a model that fails once is asked again', async () => {
  const pull = await open('broken', (nth) =>
    nth === 1 ? new Response('', { status: 503 }) : says('merge'),
  )
  await expectMerged(pull)
  expect(questions.get('broken')).toHaveLength(2)
})

test('a slow model delays neither a hold nor a status query', async () => {
  let answer
  const pull = await open(
    'slow',
    () =>
      new Promise((resolve) => {
        answer = resolve
      }),
  )
  await eventually(() => answer)
  expect(await command(pull, 'rita', 'hold')).toMatch(/^Done/)
  await expectHeld(pull, 'second-read', 'wait')
  answer(says('merge'))
  await pull.until(({ evidence }) => evidence.second_read)
  await expectHeld(pull, 'hold', 'fail')
})

test('a diff too large to send whole escalates unsent', async () => {
  const pull = await open('huge', () => says('merge'), {
    files: { 'a.ts': `${'x'.repeat(130_000)}\n` },
  })
  await pull.until('escalated')
  await expectHeld(pull, 'second-read', 'fail', /too large to send whole/)
  expect(questions.has('huge')).toBe(false)
})
