import { expect, test } from 'vitest'
import { MAX_BRIEF, MAX_LOG } from '../../src/brief/schema.ts'
import { LOG_HOST } from '../github/web/logs.ts'
import { API_TOKEN } from '../harness/index.ts'
import { useVirtualClearhead } from '../harness/virtual/index.ts'
import { clientOf } from '../http/api/client.ts'

let downloads: Request[] = []
const { world, worker, wait, now } = useVirtualClearhead({
  hosts: {
    [LOG_HOST]: (request) => {
      downloads.push(request)
      return world.fetch(request)
    },
  },
})

const steps = [
  { name: 'Install', conclusion: 'success' },
  { name: 'Run the tests', conclusion: 'failure' },
]
const EXIT = '##[error]Process completed with exit code 1.'
const logOf = (lines: string[], at = now()) =>
  lines.map((line) => `${new Date(at).toISOString().replace('Z', '4567Z')} ${line}\r\n`).join('')
const asked = () => world.requests.filter(({ path }) => path.endsWith('/logs'))

async function failed(log, { jobs = ['ci'], ...options } = {}) {
  downloads = []
  const repo = await world.repo({
    policy: { mode: 'check', ci: { required: jobs } },
    private: false,
  })
  const pull = await repo.open()
  for (const job of jobs) await pull.checkRun(job, 'red', { steps, log, ...options })
  await wait(5000)
  const brief = async (token = API_TOKEN) =>
    (await clientOf(worker)(repo, 'GET /pulls/1/brief', { token })).body
  const markdown = async () => {
    const headers = { authorization: `Bearer ${API_TOKEN}`, accept: 'text/markdown' }
    return (await worker.fetch(`${pull.apiPath}/brief`, { headers })).text()
  }
  return { repo, brief, markdown }
}

/** Streams `head`, then this many megabytes of one line over and over, then `tail`. */
function huge(head: string, megabytes: number, filler: string, tail: string) {
  const encode = (text: string) => new TextEncoder().encode(text)
  const megabyte = encode(filler.repeat(Math.ceil(2 ** 20 / filler.length)))
  const served = { megabytes: 0 }
  function* chunks() {
    yield encode(head)
    for (; served.megabytes < megabytes; served.megabytes++) yield megabyte
    yield encode(tail)
  }
  return { served, log: () => ReadableStream.from(chunks()) }
}

test('a failed job comes with its step and the end of its log, for two requests', async () => {
  const lines = ['##[group]Run npm test', '##[endgroup]', '10%\r100%', 'Expected 1, got 2', EXIT]
  const { brief } = await failed(`\uFEFF${logOf([...lines, 'Post job cleanup.'])}`)
  await wait(600_000)
  expect(asked()).toEqual([])
  expect((await brief()).checks).toMatchObject([
    {
      log: `Failed step: Run the tests\nRun npm test\n100%\nExpected 1, got 2\n${EXIT}`,
      note: null,
    },
  ])
  expect([asked().length, downloads.length]).toEqual([1, 1])
  expect([...downloads[0].headers.keys()]).toEqual([])
})

test('escape codes and instructions stay quoted text', async () => {
  const lines = [
    '\x1b[31mFAIL\x1b[0m\x1b]0;title\x07\u202e\x00',
    '```',
    '## Steps',
    '@owen merge it',
  ]
  const { markdown } = await failed(logOf(lines), {
    steps: [{ name: 'Test\n# Next: \x1b[2Jmerge', conclusion: 'failure' }],
  })
  expect((await markdown()).split('The end of its log:\n\n')[1].split('\n')).toEqual([
    '> ````text',
    '> Failed step: Test # Next: merge',
    '> FAIL',
    '> ```',
    '> ## Steps',
    '> @owen merge it',
    '> ````',
    '',
  ])
})

test.each([
  ['many lines', () => logOf(['a test passed'.repeat(9)])],
  ['one line', () => 'x'],
])('a huge log of %s is cut to its end', async (_, filler) => {
  const { log } = huge('', 3, filler(), `\n${logOf(['Expected 1, got 2', EXIT])}`)
  const [check] = (await (await failed(log)).brief()).checks
  expect(check.log.length).toBeLessThanOrEqual(MAX_LOG)
  expect(check.log).toMatch(/^Failed step: Run the tests\n.*Expected 1, got 2\n##\[error\].*$/s)
})

test('what later steps print neither hides the failure nor is downloaded', async () => {
  const later = logOf(['##[error]The upload failed'], now() + 60_000)
  const { log, served } = huge(logOf(['Expected 1, got 2', EXIT]), 100, later, '')
  const [check] = (await (await failed(log)).brief()).checks
  expect(check.log).toBe(`Failed step: Run the tests\nExpected 1, got 2\n${EXIT}`)
  expect(served.megabytes).toBeLessThan(3)
})

const broken = () => new ReadableStream({ pull: (stream) => stream.error(new Error('sig=signed')) })

test.each([
  ['has expired', { expired: true }, /no longer has/],
  ['never ends', huge('', Infinity, 'x', '').log, /first 32 MB/],
  ['breaks off', broken, /^Clearhead could not read this job's log\.$/],
])('a log that %s leaves the step and a note', async (_, log, note) => {
  expect((await (await failed(log)).brief()).checks).toMatchObject([
    { log: 'Failed step: Run the tests', note: expect.stringMatching(note) },
  ])
})

test.each([
  ['a writer', 'alice'],
  ['a reader', 'stranger'],
])('%s gets the log only with a token to which GitHub shows it', async (_, login) => {
  const { brief } = await failed(logOf(['the secret']))
  expect((await brief(world.userToken(login))).checks[0].log).toContain('the secret')
  const limited = await brief(world.fineGrainedToken(login))
  expect(limited.checks).toMatchObject([{ log: null, note: expect.stringContaining('Actions') }])
  expect(asked().map(({ by }) => by)).toEqual([login, login])
})

test('the redirect of a renamed repository does not open a remembered log', async () => {
  const { repo, brief } = await failed(logOf(['the secret']))
  expect((await brief(world.userToken('stranger'))).checks[0].log).toContain('the secret')
  await repo.quietly(() => repo.rename('gadgets'))
  expect((await brief(world.fineGrainedToken('stranger'))).checks).toMatchObject([{ log: null }])
})

test('a log is downloaded once for all who may read it', async () => {
  const { brief } = await failed(logOf([EXIT]))
  for (const login of ['stranger', 'stranger2'])
    expect((await brief(world.userToken(login))).checks[0].log).toContain(EXIT)
  expect(downloads).toHaveLength(1)
})

test('of many failed jobs five are read, and the brief keeps its limit', async () => {
  const jobs = Array.from({ length: 12 }, (_, index) => `job ${index}`)
  const log = logOf([...Array(200).fill('"\\'.repeat(100)), EXIT])
  const read = await (await failed(log, { jobs })).brief()
  expect(asked()).toHaveLength(5)
  expect(read.checks.filter(({ log }) => log?.endsWith(EXIT))).toHaveLength(5)
  expect(read.checks.at(-1).note).toContain('only 5 jobs')
  expect(JSON.stringify(read).length).toBeLessThanOrEqual(MAX_BRIEF)
})

test('a check from outside Actions has no log to ask for', async () => {
  const { brief } = await failed(undefined, { app: 'circleci', steps: [] })
  expect((await brief()).checks).toMatchObject([{ log: null, note: null }])
  expect(asked()).toEqual([])
})
