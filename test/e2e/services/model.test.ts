/** The second read against a model that is as strict as the current providers. */
import { expect, test } from 'vitest'
import { MODELS } from '../../harness/strict-model.ts'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import { expectHeld, expectMerged, merging, said } from '../support.ts'

const MINUTE = 60_000
const yes = () => {
  const content = JSON.stringify({ verdict: 'merge', confidence: 0.95, reason: 'It is sound.' })
  return Response.json({ choices: [{ message: { content } }] })
}
let script
let asked

const { world, worker, wait, now } = useVirtualClearhead({
  async model(request) {
    asked.push({ at: now(), body: await request.json() })
    return script(asked.length)
  },
})

async function open(answer = yes, settings = {}, files = undefined) {
  ;[script, asked] = [answer, []]
  worker.configure(settings)
  const repo = await world.repo({ policy: merging({ second_read: { enabled: true } }) })
  const pull = await repo.open({ ci: 'green', files })
  await pull.approve()
  return pull
}

async function doctor({ repo }) {
  const { problems } = await (await worker.api(`/api/repos/${repo.fullName}/doctor`)).json()
  return problems.filter(({ level }) => level === 'error')
}

test('the request holds only the model, the messages and MODEL_OPTIONS', async () => {
  await expectMerged(await open(yes, { MODEL_OPTIONS: '{"reasoning_effort": "low"}' }))
  expect(asked.map(({ body }) => body)).toEqual([
    { model: 'scripted', messages: expect.any(Array), reasoning_effort: 'low' },
  ])
})

test.each([
  ['a refused option', { MODEL_OPTIONS: '{"max_tokens": 9}' }, /'max_tokens'/, /MODEL_OPTIONS/],
  ['a wrong key', { MODEL_API_KEY: 'sk-mistyped' }, /401.*Incorrect API key/, /MODEL_API_KEY/],
  ['options that are not JSON', { MODEL_OPTIONS: 'low' }, /not a JSON object/, /MODEL_OPTIONS/],
  [
    'options that replace the question',
    { MODEL_OPTIONS: '{"messages":[]}' },
    /"messages"/,
    /MODEL_OPTIONS/,
  ],
  [
    'too few tokens to reason',
    { MODEL_OPTIONS: '{"max_completion_tokens":2000}' },
    /before it answered/,
    /MODEL_OPTIONS/,
  ],
])('%s is named with its fix, and mending it frees the head', async (_, wrong, cause, fix) => {
  const pull = await open(yes, wrong)
  await pull.until('escalated')
  const gate = await pull.gate('second-read')
  expect(gate).toMatchObject({
    reason: expect.stringMatching(cause),
    next: expect.stringMatching(fix),
  })
  const [problem] = await doctor(pull)
  expect(problem).toMatchObject({ id: 'model-refused', problem: expect.stringMatching(cause) })
  expect(gate.next).toContain(problem.fix)
  expect(JSON.stringify([gate, problem, said(pull), worker.logs])).not.toContain('sk-mistyped')

  await wait(30 * MINUTE)
  worker.configure({ MODEL_OPTIONS: undefined, MODEL_API_KEY: 'test-model-key' })
  expect(await doctor(pull)).toEqual([])
  await pull.rerequest()
  await expectMerged(pull)
})

test('Retry-After is obeyed', async () => {
  const busy = () => new Response('', { status: 429, headers: { 'retry-after': '300' } })
  await expectMerged(await open((nth) => (nth === 1 ? busy() : yes())), { timeout: 6 * MINUTE })
  expect(asked[1].at - asked[0].at).toBeGreaterThanOrEqual(5 * MINUTE)
})

test('an outage of minutes calls no owner, even as an error inside a 200', async () => {
  const until = now() + 4 * MINUTE
  const down = () => Response.json({ error: { code: 502, message: 'The provider is down.' } })
  const pull = await open(() => (now() < until ? down() : yes()))
  await expectMerged(pull, { timeout: 10 * MINUTE })
  expect([asked.length, said(pull)]).toEqual([4, []])
})

test('a long outage escalates and ends by itself, and a no that follows is told and final', async () => {
  const no = {
    choices: [{ message: { content: '{"verdict":"close","confidence":1,"reason":"No."}' } }],
  }
  const pull = await open((nth) =>
    nth < 6 ? new Response('', { status: 503 }) : nth === 6 ? Response.json(no) : yes(),
  )
  await pull.until('escalated', { timeout: 10 * MINUTE })
  await expectHeld(pull, 'second-read', 'fail', /failed 4 times.*503/)
  await wait(60 * MINUTE)
  worker.configure({ MODEL_NAME: 'another' })
  await pull.refresh()
  await expectHeld(pull, 'second-read', 'fail', /"close"/)
  await wait(MINUTE)
  expect([asked.length, said(pull).length, pull.merges]).toEqual([6, 2, []])
})

test('asking the doctor again does not ask the model again', async () => {
  const pull = await open()
  await expectMerged(pull)
  for (let times = 0; times < 3; times++) expect(await doctor(pull)).toEqual([])
  expect(asked).toHaveLength(2)
})

const LONG = { 'src/rates.ts': 'export const rate = lookUp(region, "standard")\n'.repeat(280) }
const replying =
  (verdict, more = {}) =>
  () => {
    const content = JSON.stringify({ verdict, confidence: 1, reason: 'So it seems.' })
    return Response.json({ choices: [{ message: { content } }], ...more })
  }

test.each([
  ['cuts a long input', { MODEL_NAME: MODELS.ollama }, yes, /read only 2050 tokens/],
  ['cuts a little', { MODEL_NAME: MODELS.trimming }, yes, /context is full/],
  ['counts no tokens', {}, replying('merge', { usage: null }), /how many tokens/],
  ['counts 0 tokens', {}, replying('merge', { usage: { prompt_tokens: 0 } }), /how many tokens/],
])(
  'a yes from a server that %s escalates, until it reads the whole',
  async (_, wrong, answer, cause) => {
    const pull = await open(answer, wrong, LONG)
    await pull.until('escalated')
    expect(await pull.gate('second-read')).toMatchObject({
      reason: expect.stringMatching(cause),
      next: expect.stringMatching(/OLLAMA_CONTEXT_LENGTH/),
    })
    expect(pull.merges).toEqual([])

    script = yes
    worker.configure({ MODEL_NAME: 'roomy' })
    await pull.rerequest()
    await expectMerged(pull)
  },
)

test.each([
  ['a short change, in a small context', { MODEL_NAME: MODELS.ollama }, yes, undefined],
  ['a short change, with no count of tokens', {}, replying('merge', { usage: null }), undefined],
  ['a long change, read whole', {}, yes, LONG],
  ['a change on Workers AI, with no options', { MODEL_NAME: MODELS.workersAi }, yes, undefined],
])('%s merges', async (_, settings, answer, files) => {
  await expectMerged(await open(answer, settings, files))
})

test('a yes about a few very long words that were cut escalates', async () => {
  const files = { 'src/words.ts': `// ${'字'.repeat(20_000)}\n` }
  const pull = await open(yes, { MODEL_NAME: MODELS.trimming }, files)
  await pull.until('escalated')
  await expectHeld(pull, 'second-read', 'fail', /context is full/)
})

test('a yes about a long change waits while the count of tokens cannot be checked', async () => {
  const down = () => new Response('', { status: 503 })
  const pull = await open((nth) => (nth === 2 ? down() : yes()), {}, LONG)
  await expectMerged(pull, { timeout: 2 * MINUTE })
  expect([asked.length, said(pull)]).toEqual([4, []])
})

test('a no about a part of the change is final', async () => {
  const pull = await open(replying('changes'), { MODEL_NAME: MODELS.ollama }, LONG)
  await pull.until('escalated')
  script = yes
  worker.configure({ MODEL_NAME: 'roomy' })
  await pull.refresh()
  await expectHeld(pull, 'second-read', 'fail', /"changes"/)
})

test("the operator's own limit on tokens stands, and a reply that it cuts names the setting", async () => {
  const pull = await open(yes, {
    MODEL_NAME: MODELS.workersAi,
    MODEL_OPTIONS: '{"max_tokens": 300}',
  })
  await pull.until('escalated')
  await expectHeld(pull, 'second-read', 'fail', /cut off.*MODEL_OPTIONS/)
})
