import { expect } from 'vitest'
import { eventually } from '../harness/index.ts'

/** A policy that merges at once, with `changes` laid over it. */
export const merging = ({ merge = {}, ...changes } = {}) => ({
  mode: 'merge',
  merge: { settle_seconds: 0, ...merge },
  ...changes,
})

/** Every pull request is external, and Codex alone can clear it. */
export const codexClears = (codex = {}, { review = {}, ...changes } = {}) =>
  merging({
    review: { approvals: 0, ...review },
    external_review: { lines: 0 },
    bots: { codex: { role: 'clears', ...codex } },
    ...changes,
  })

/** Looks at GitHub now, and expects one gate to be holding a pull request that never merged. */
export async function expectHeld(pull, id, status, reason = /./) {
  const decision = await pull.status()
  expect(decision.problem).toBeNull()
  expect(decision.gates.find((gate) => gate.id === id)).toMatchObject({
    status,
    reason: expect.stringMatching(reason),
    next: expect.any(String),
  })
  expect(pull.mergeCalls).toEqual([])
  return decision
}

export async function expectMerged(pull, options?) {
  await pull.until('merged', options)
  expect(pull.merges).toMatchObject([{ sha: pull.sha }])
}

/** Our comments, without their marker and link. */
export const said = (pull) =>
  pull.botComments.map((body) => body.replace(/^<!--.*-->\n/, '').replace(/\n\n\[Details\].*$/, ''))

/** Gives a command and returns the reply. */
export async function command(pull, login, text) {
  const before = pull.botComments.length
  await pull.comment(login, `/clearhead ${text}`)
  await pull.status()
  return said(pull)
    .slice(before)
    .find((body) => /^(Done|Refused)/.test(body))
}

export async function receiptsOf(worker, repo) {
  const rows = await worker.query(
    'select body from receipts where repo_id = ? order by seq',
    repo.id,
  )
  return rows.map(({ body }) => JSON.parse(body))
}

/** A repository whose pull requests the Worker will not hear of, once installing has swept it. */
export async function unheardRepo(world) {
  const repo = await world.repo({ policy: merging() })
  await eventually(() => repo.requests.some(({ operation, end }) => operation === 'Sweep' && end))
  repo.faults.webhooks = 'hold'
  return repo
}
