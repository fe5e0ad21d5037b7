/**
 * The one way from a pass to GitHub's writing endpoints. A step plans a write as data, and
 * `execute` makes the checks that the write's kind declares in `WRITES`.
 */

import type { Fact } from '../../core/inputs/facts.ts'
import { GitHub, type RepoName } from '../../github/client/client.ts'
import { isRefusal, OutOfRequests } from '../../github/client/errors.ts'
import { Actions } from '../../github/write/actions.ts'
import type { Storage } from '../../services/host.ts'
import type { Services } from '../../services/services.ts'
import type { PullKey, Write } from '../../store/db.ts'
import type { Memory } from '../memory.ts'
import {
  type Mode,
  modeAllows,
  type PlannedWrite,
  type ResultOf,
  type Traits,
  WRITES,
  type WriteKind,
} from './kinds.ts'

/** What the executor needs of a pass. */
export interface Writer {
  context: { services: Services; storage: Storage; memory: Memory; overtaken: () => boolean }
  github: GitHub
  name: RepoName
  key: PullKey
  /** An earlier merge call may still take effect. */
  mergeUnsettled: boolean
  facts: Fact[]
  addFacts(...facts: Fact[]): void
  save(...writes: Write[]): Promise<void>
}

type Execution<Result> =
  { done: true; result: Result } | { done: false; why: 'mode' | 'overtaken' | 'repeat' | 'refused' }

/**
 * Sends one write, or says why it did not. It throws any error that the kind does not tolerate.
 * After `goodUntil`, what was read for the write is too old, as if an event had overtaken it.
 */
export async function execute<K extends WriteKind>(
  writer: Writer,
  mode: Mode,
  write: { kind: K; goodUntil?: number } & PlannedWrite<K>,
): Promise<Execution<ResultOf<K>>> {
  const { services, storage, memory, overtaken } = writer.context
  const traits = WRITES[write.kind] as unknown as Traits<PlannedWrite<K>, ResultOf<K>>
  if (!modeAllows(mode, write.kind)) return { done: false, why: 'mode' }
  const actions = actionsFor(writer, traits.asUser)

  const marked = 'markerOf' in traits ? traits.markerOf(write) : undefined
  if (marked && writer.facts.some(({ key }) => key === marked.marker.key))
    return { done: false, why: 'repeat' }
  if (marked && traits.repeat === 'mark-before') {
    // A marker for a request that this invocation cannot make would use up the only attempt.
    if (writer.github.budget.left < 1) throw new OutOfRequests()
    writer.addFacts(marked.marker)
    await writer.save(...(marked.alongside ?? []))
  }
  if (traits.repeat === 'intent') {
    if (writer.mergeUnsettled) return { done: false, why: 'repeat' }
    await storage.put('intent', traits.intentOf(write))
  } else if (traits.letsIn(write)) {
    // Cloudflare tells an object that it has been replaced only when it touches its storage.
    await storage.put('fence', services.now())
  }

  // An event can arrive during any await, so none may come between this check and `send`.
  if (traits.letsIn(write) && (overtaken() || services.now() > (write.goodUntil ?? Infinity))) {
    if (traits.repeat === 'intent') await storage.delete('intent')
    return { done: false, why: 'overtaken' }
  }
  let execution: Execution<ResultOf<K>>
  try {
    execution = { done: true, result: await traits.send(actions, write, memory) }
  } catch (error) {
    if (!traits.tolerates || !isRefusal(error, ...traits.tolerates)) throw error
    const { repoId: repo, number } = writer.key
    services.log('write-refused', { repo, number, what: write.kind, problem: error.message })
    execution = { done: false, why: 'refused' }
  }
  if (marked && traits.repeat === 'mark-after')
    writer.addFacts({ ...marked.marker, at: services.now() })
  return execution
}

function actionsFor({ context, github, name, key }: Writer, asUser = false): Actions {
  if (!asUser) return new Actions(github, name, key.number)
  const token = context.services.settings.REVIEW_REQUEST_TOKEN
  if (!token) throw new Error('REVIEW_REQUEST_TOKEN is not set')
  const client = new GitHub(github.connection, { token: async () => token }, github.budget)
  return new Actions(client, name, key.number)
}
