import { once } from 'node:events'
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { afterAll, beforeEach, expect, test } from 'vitest'
import { useOffline } from '../offline.ts'

const { setUp, later } = await useOffline()

// A model that objects to any pull request with "risky" in its title.
let [asked, down] = [0, false]
const server = createServer(async (request, response) => {
  asked++
  const verdict = (await text(request)).includes('risky') ? 'changes' : 'merge'
  const content = JSON.stringify({ verdict, confidence: 0.95, reason: 'I \u001b[31mread it.' })
  response.statusCode = down ? 503 : 200
  response.end(JSON.stringify({ choices: [{ message: { content } }] }))
}).listen(0, '127.0.0.1')
await once(server, 'listening')
afterAll(() => void server.close().closeAllConnections())
beforeEach(() => {
  ;[asked, down] = [0, false]
})
const env = { MODEL_URL: `http://127.0.0.1:${server.address().port}/v1`, MODEL_NAME: 'local' }

async function fourPulls(policy?) {
  const stage = await setUp({ policy, quirks: { unknownReads: 0 } })
  const open = (about) => stage.repo.open({ ci: 'green', ...about })
  const pulls = [
    await open({}),
    await open({ ci: 'red', title: 'A risky fix' }),
    await open({}),
    await open({ title: 'A risky \u001b[2Jchange' }),
  ]
  later()
  await pulls[0].approve('rita')
  await pulls[3].approve('rita')
  return { ...stage, pulls }
}
const rows = ({ pulls }) => pulls.map((p) => [p.number, p.state, p.actor, p.second_read?.verdict])

test('open pull requests are grouped by who must act', async () => {
  const { json, clearhead } = await fourPulls()
  expect((await json('triage')).pulls).toMatchObject([
    { number: 3, state: 'waiting', actor: 'reviewer', second_read: null },
    { number: 2, state: 'blocked', actor: 'author' },
    { number: 1, state: 'cleared' },
    { number: 4, state: 'cleared' },
  ])
  const { out } = await clearhead('triage')
  expect(out).toMatch(/A reviewer must act \(1\)[\s\S]*The author must act[\s\S]*Cleared \(2\)/)
  expect(out).not.toContain('\u001b')
})

test('a disagreement comes first, and the model is asked once about each head', async () => {
  const { json, pulls, cwd, clearhead } = await fourPulls()
  const first = await json('triage --receipts r.jsonl', { env })
  expect(rows(first)[0]).toEqual([4, 'cleared', expect.anything(), 'changes'])
  expect([asked, first.pulls.filter(({ disagree }) => disagree).length]).toEqual([4, 1])

  const file = join(cwd, 'r.jsonl')
  writeFileSync(file, `\uFEFF${readFileSync(file, 'utf8').replaceAll('\n', '\r\n')}`)
  appendFileSync(file, '{"at":"cut sho')
  await pulls[2].push({ ci: 'green' })
  const { out } = await clearhead('triage --receipts r.jsonl', { env })
  expect(asked).toBe(5)
  expect(out).toMatch(/^The rules and the model disagree \(1\)\n {2}#4/)
  expect(out).not.toContain('\u001b')
  const lines = readFileSync(file, 'utf8').trim().split('\n')
  expect(lines.slice(5).map((line) => JSON.parse(line).second_read.verdict)).toHaveLength(4)
})

test('a model that is down is named, and asked again in the next run', async () => {
  const { clearhead } = await fourPulls()
  down = true
  const { code, out, err } = await clearhead('triage --json --receipts r.jsonl', { env })
  expect([code, JSON.parse(out).pulls.length]).toEqual([1, 4])
  expect(err).toMatch(/No second read of .*503.*Check that the model is running/)
  ;[asked, down] = [0, false]
  expect((await clearhead('triage --receipts r.jsonl', { env })).code).toBe(0)
  expect(asked).toBe(4)
})

test('a file that holds something else is left alone', async () => {
  const { clearhead, cwd } = await setUp()
  writeFileSync(join(cwd, 'notes.md'), '# Notes')
  expect((await clearhead('triage --receipts notes.md')).err).toContain('is not a receipt')
  expect(readFileSync(join(cwd, 'notes.md'), 'utf8')).toBe('# Notes')
  expect((await clearhead('triage')).out).toContain('no open pull requests')
})

test('explain --second-read asks the model, and the gate follows its answer', async () => {
  const { json, clearhead } = await fourPulls({ second_read: { enabled: true } })
  expect(await json('explain 1', { env })).toMatchObject({ state: 'waiting' })
  expect(await json('explain 1 --second-read', { env })).toMatchObject({ state: 'cleared' })
  expect(await json('explain 4 --second-read', { env })).toMatchObject({
    state: 'escalated',
    second_read: { verdict: 'changes' },
  })
  expect(asked).toBe(2)
  expect((await clearhead('explain 1 --second-read')).err).toContain('Set MODEL_URL')
})
