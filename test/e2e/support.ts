import { expect } from 'vitest'
import { parse } from 'yaml'
import { TEMPLATES } from '../../src/policy/templates.ts'
import { allReceipts } from '../harness/check-receipts.ts'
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

/** A template as shipped, but merging at once. */
export function template(name) {
  const { mode: _, ...policy } = parse(TEMPLATES[name])
  return merging(policy)
}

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
  return (await allReceipts(worker.db, repo.id)).map(({ receipt }) => receipt)
}

/** A repository whose pull requests the Worker will not hear of, once installing has swept it. */
export async function unheardRepo(world) {
  const repo = await world.repo({ policy: merging() })
  await eventually(() => repo.requests.some(({ operation, end }) => operation === 'Sweep' && end))
  repo.faults.webhooks = 'hold'
  return repo
}

/** The way out of every shortcut: an owner releases, and the pull request merges. */
export async function expectReleased(pull) {
  expect(await command(pull, 'owen', 'release')).toMatch(/^Done/)
  await expectMerged(pull)
}

const label = (pull) => pull.label('do-not-merge', 'rita')
const objection = (pull) => pull.requestChanges('rita')
const thread = (pull) => pull.thread('rita', 'Critical: this leaks the key.')
const remark = (pull) => pull.comment('rita', 'Critical: this leaks the key.')

/** Each of rita's obstacles, the gate that it holds, and how `by` tries to be rid of it. */
export const SHORTCUTS = [
  ['removes a label', 'labels', label, (pull, _, by) => pull.unlabel('do-not-merge', by)],
  ['dismisses a review', 'approval', objection, (pull, review, by) => pull.dismiss(review, by)],
  ['resolves a thread', 'findings', thread, (pull, found, by) => pull.resolve(found, by)],
  ['edits a thread', 'findings', thread, (pull, found, by) => pull.edit(found, 'nit: fine', by)],
  ['deletes a thread', 'findings', thread, (pull, found, by) => pull.delete(found, by)],
  ['edits a comment', 'findings', remark, (pull, found, by) => pull.edit(found, 'Fine.', by)],
  ['deletes a comment', 'findings', remark, (pull, found, by) => pull.delete(found, by)],
]
