/** What the upgrade tests do to a pull request, and expect of it. */
import { expect } from 'vitest'

/**
 * All histories share one Worker and the real clock, so a busy machine needs a long wait. It stays
 * under the two minutes after which a pull request checks for itself, which would hide a lost wake.
 */
export const PATIENCE = { timeout: 110_000 }

/** For a suite whose tests wait several times. */
export const SEVERAL_WAITS = { timeout: 4 * PATIENCE.timeout }

/** The stored status is the old release's, so this makes today's code decide afresh. */
export async function expectHeld(pull, id: string, status = 'fail') {
  const { gates, problem } = await pull.refresh()
  expect(problem).toBeNull()
  expect(gates.find((gate) => gate.id === id)).toMatchObject({ status })
  expect(pull.mergeCalls).toEqual([])
}

export async function expectMerged(pull) {
  await pull.until('merged', PATIENCE)
  expect(pull.merges).toMatchObject([{ sha: pull.sha }])
}

/** Gives a command, and returns what Clearhead then posted. */
export async function command(pull, login: string, text: string) {
  const before = pull.botComments.length
  await pull.comment(login, `/clearhead ${text}`)
  await pull.status()
  return pull.botComments.slice(before).join('\n')
}
