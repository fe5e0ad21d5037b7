/** Steps that the histories share. Each throws if the release does not do what a history assumes. */
import { equal, match } from 'node:assert/strict'

export const merging = ({ merge = {}, ...changes } = {}) => ({
  mode: 'merge',
  merge: { settle_seconds: 0, ...merge },
  ...changes,
})

/** A repository that merges, and one pull request in it with green CI. */
export async function openOne({ createRepo }, repoOptions = {}, pullOptions = {}) {
  const repo = await createRepo({ policy: merging(), ...repoOptions })
  return repo.open({ ci: 'green', ...pullOptions })
}

export async function command(pull, login: string, text: string) {
  await pull.refresh()
  const before = pull.botComments.length
  await pull.comment(login, `/clearhead ${text}`)
  await pull.refresh()
  match(pull.botComments.slice(before).join('\n'), /^Done/m)
}

export async function expectGate(pull, id: string, status: string) {
  const gate = (await pull.refresh()).gates.find((one) => one.id === id)
  equal(gate.status, status, `${pull.repo.name}: ${JSON.stringify(gate)}`)
}

export async function expectState(pull, state: string) {
  equal((await pull.refresh()).state, state, pull.repo.name)
}

export const untilCode = (pull, wanted: string) =>
  pull.until(({ gates }) => gates.some(({ code }) => code === wanted))

/** CI on a base or a train fails if the tree holds `broken.ts`. */
export const passesCi = (tree) => !tree.has('broken.ts')
