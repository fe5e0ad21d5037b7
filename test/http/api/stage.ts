import { useClearhead } from '../../harness/index.ts'
import { clientOf } from './client.ts'

export const check = { mode: 'check', merge: { settle_seconds: 0 } }
export const merge = { ...check, mode: 'merge' }

/** A Worker, and a client for its API. */
export function useStage(options = {}) {
  const { world, worker, tick } = useClearhead(options)
  const call = clientOf(worker)

  async function opened(options = {}, opening = {}) {
    const repo = await world.repo({ policy: check, ...options })
    const pull = await repo.open({ ci: 'green', ...opening })
    return { repo, pull, status: await pull.status() }
  }

  return { world, worker, tick, call, opened }
}
