import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import { clientOf } from './client.ts'

export const check = { mode: 'check', merge: { settle_seconds: 0 } }
export const merge = { ...check, mode: 'merge' }

/** A Worker, and a client for its API. */
export function useStage(use = useVirtualClearhead) {
  const stage = use()
  const { world, worker } = stage
  const call = clientOf(worker)

  async function opened(options = {}, opening = {}) {
    const repo = await world.repo({ policy: check, ...options })
    const pull = await repo.open({ ci: 'green', ...opening })
    return { repo, pull, status: await pull.status() }
  }

  return { ...stage, call, opened }
}
