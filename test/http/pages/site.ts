import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import { Client } from './client.ts'

export const merging = { mode: 'merge', merge: { settle_seconds: 0 } }

/** A Worker, and browsers that can sign in to its pages. */
export function useSite(options = {}, use = useVirtualClearhead) {
  const site = use(options)
  const { world, worker } = site
  const as = (login) => new Client(site).signIn(login)

  async function decided(options = {}, about = {}) {
    const repo = await world.repo({ policy: merging, ...options })
    const pull = await repo.open({ ci: 'green', ...about })
    await pull.status()
    return pull
  }
  const presses = async ({ repo }) =>
    (await worker.query("select key from facts where repo_id = ? and key like 'button:%'", repo.id))
      .length

  return { ...site, as, decided, presses }
}
