import { describe, expect, test } from 'vitest'
import { eventually, useClearhead } from '../../harness/index.ts'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import { backUp, gateIs, held, idle, merging, receiptsOf, saying } from './support.ts'

const policy = merging()

describe('the cron', () => {
  const { world, worker, tick } = useVirtualClearhead()

  test('finds what no webhook told of', async () => {
    const repo = await world.repo({ policy })
    const observed = await world.repo({ policy: { ...policy, mode: 'observe' } })
    const stranger = await world.repo({ policy, installed: false })
    const [changed, byHand] = [await held(repo), await held(repo)]
    const repolicied = await observed.open({ ci: 'green' })
    await repolicied.approve('rita')
    await repolicied.until('cleared')
    await Promise.all([idle(repo), idle(observed)])

    const unheardOf = await repo.quietly(async () => {
      await changed.unlabel('do-not-merge')
      await byHand.merge('owen')
      const pull = await repo.open({ ci: 'green' })
      await pull.approve('rita')
      return pull
    })
    await observed.quietly(() => observed.setPolicy(policy))
    const uninvited = await stranger.open({ ci: 'green' })
    await uninvited.approve('rita')
    await stranger.quietly(() => stranger.install())
    await worker.cron()

    for (const pull of [unheardOf, changed, repolicied, uninvited]) {
      await pull.until('merged')
      expect(pull.merges).toMatchObject([{ sha: pull.sha }])
    }
    const [outcome] = await eventually(async () => {
      const all = await receiptsOf(worker, byHand, 'outcome')
      return all[0] && all
    })
    expect(outcome).toMatchObject({ outcome: 'around', merged_by: 'owen' })
  })

  test('leaves alone what has not changed', async () => {
    const repo = await world.repo({ policy })
    await held(repo)
    await idle(repo)
    const before = repo.requests.length
    await worker.cron()
    await idle(repo, 500)
    const asked = repo.requests.slice(before).map(({ operation }) => operation)
    expect(asked).toContain('Sweep')
    expect(asked).not.toContain('Snapshot')
  })

  test('has each failed delivery sent again, once, by its exact id', async () => {
    const repo = await world.repo({ policy })
    const pull = await held(repo)
    await tick()
    repo.faults.webhooks = 'drop'
    for (let i = 0; i < 14; i++) await pull.comment('rita', `Note ${i}`)
    repo.faults.webhooks = 'deliver'
    const failed = repo.deliveries.filter(({ status }) => status === 0)
    expect(failed.every(({ id }) => id > 2n ** 53n)).toBe(true)

    const attempts = () => world.requests.filter(({ path }) => path.endsWith('/attempts'))
    await worker.cron()
    expect(attempts().length).toBeLessThan(failed.length)
    await worker.cron()
    await worker.cron()
    await world.drain()
    expect(attempts().map(({ path, status }) => `${status} ${path}`)).toEqual(
      failed.reverse().map(({ id }) => `202 /app/hook/deliveries/${id}/attempts`),
    )
    const again = repo.deliveries.filter(({ redelivery }) => redelivery)
    expect(again.map(({ status }) => status)).toEqual(failed.map(() => 202))
  })

  test('catches up after the database is restored, and merges nothing twice', async () => {
    const repo = await world.repo({ policy })
    const [landing, holding] = await Promise.all([held(repo), held(repo)])
    await idle(repo, 500)
    const restore = await backUp(worker, repo.id)
    await tick()
    await holding.comment('rita', '/clearhead hold')
    await holding.unlabel('do-not-merge')
    await landing.unlabel('do-not-merge')
    await Promise.all([landing.until('merged'), holding.until('escalated')])
    await idle(repo)

    await restore()
    expect(await landing.stored()).toMatchObject({ state: 'blocked' })
    await worker.cron()
    await Promise.all([landing.until('merged'), holding.until('escalated')])
    expect([landing.mergeCalls.length, holding.mergeCalls.length]).toEqual([1, 0])
  })

  test('stops work where the news of a removal was lost', async () => {
    const repo = await world.repo({ policy })
    const pull = await held(repo)
    await repo.quietly(() => repo.uninstall())
    await worker.cron()
    expect(await pull.until(saying(/no longer installed/))).toMatchObject({ state: 'blocked' })
  })

  test('sweeps many repositories in a few requests, past a broken one', async () => {
    const repos = []
    for (let i = 0; i < 52; i++) repos.push(await world.repo({ owner: 'many', installed: false }))
    const [first, last] = [repos[0], repos.at(-1)]
    if (!first || !last) throw new Error('No repositories')
    const pull = await last.open({ ci: 'green' })
    for (const repo of repos) await repo.quietly(() => repo.install())
    first.faults.fail(({ repo }) => repo === first.id, { times: Infinity })

    await worker.cron()
    await pull.until('waiting')
    const sweeps = repos.flatMap(({ requests }) => requests.filter((r) => r.operation === 'Sweep'))
    // The query that held the broken repository is made again for each of its twenty.
    expect(sweeps.length).toBeLessThanOrEqual(25)
  })
})

describe('installations', () => {
  const { world, worker, now } = useVirtualClearhead()

  test('installing the App picks up the pull requests that are already open', async () => {
    const repo = await world.repo({ policy, installed: false })
    const [approved, unapproved] = [await repo.open({ ci: 'green' }), await repo.open()]
    await approved.approve('rita')
    await repo.install()
    await approved.until('merged')
    await unapproved.until('waiting')
    expect([approved.merges.length, unapproved.merges.length]).toEqual([1, 0])
  })

  test('so does adding a repository to an installation', async () => {
    const first = await world.repo({ policy })
    await held(first)
    const repo = await world.repo({ policy, owner: first.owner, installed: false })
    const pull = await repo.open({ ci: 'green' })
    await pull.approve('rita')
    await repo.install()
    await pull.until('merged')
    expect(pull.merges).toHaveLength(1)
  })

  test.each([
    ['rename', false],
    ['transfer', false],
    ['rename', true],
    ['transfer', true],
  ] as const)('history follows a %s (unannounced: %s)', async (move, quiet) => {
    const repo = await world.repo({ policy })
    const pull = await held(repo)
    const before = await receiptsOf(worker, pull, 'decision')
    const verb = () => (move === 'rename' ? repo.rename(`${repo.name}-next`) : repo.transfer())
    await (quiet ? repo.quietly(verb) : verb())

    // Only the ledger knows who applied the label that the author now takes off.
    await pull.unlabel('do-not-merge', 'alice')
    await pull.until(saying(/alice removed/))
    await pull.comment('owen', '/clearhead release')
    await pull.until('merged')
    expect(pull.merges).toHaveLength(1)
    const after = await receiptsOf(worker, pull, 'decision')
    expect(after.slice(0, before.length)).toEqual(before)
  })

  test('a new repository under the old name inherits nothing', async () => {
    const repo = await world.repo({ policy })
    const { owner, name } = repo
    const old = await held(repo)
    await old.comment('rita', '/clearhead hold')
    await old.until('escalated')
    await repo.rename(`${name}-old`)
    const heir = await world.repo({ policy, owner, name })
    const pull = await heir.open({ ci: 'green' })
    await pull.approve('rita')
    await pull.until('merged')
    expect(pull.number).toBe(old.number)
    expect(await old.status()).toMatchObject({ state: 'escalated' })
  })

  test.each([
    ['suspend', 'unsuspend'],
    ['uninstall', 'install'],
    ['deselect', 'install'],
  ] as const)('work stops on %s, and goes on after %s', async (stop, resume) => {
    const repo = await world.repo({ policy })
    const pull = await held(repo)
    await repo[stop]()
    await pull.until(saying(/suspended or no longer installed/))
    // A refresh may ask whether the App is back.
    const asked = () => repo.requests.filter((r) => !r.path.endsWith('/installation')).length
    const before = asked()
    await pull.unlabel('do-not-merge')
    await worker.api(`${pull.apiPath}/refresh`, { method: 'POST' })
    await idle(repo, 2500)
    expect(asked()).toBe(before)

    await repo[resume]()
    await pull.until('merged')
    expect(pull.merges).toHaveLength(1)
  })

  test('a token that is revoked early is replaced', async () => {
    const repo = await world.repo({ policy })
    const pull = await held(repo)
    repo.revokeTokens()
    await pull.unlabel('do-not-merge')
    await pull.until('merged')
    expect(repo.requests.map(({ status }) => status)).toContain(401)
  })

  test.each(['primary', 'secondary', 'graphql'] as const)(
    'a %s rate limit pauses the whole installation until the stated time',
    async (kind) => {
      const repo = await world.repo({ policy })
      const sibling = await world.repo({ policy, owner: repo.owner })
      const [pull, other] = await Promise.all([held(repo), held(sibling)])
      await Promise.all([idle(repo), idle(sibling)])
      repo.faults.rateLimit(kind, 8)
      const until = repo.faults.limit?.until ?? 0
      await pull.unlabel('do-not-merge')
      await pull.until(saying(/rate limit has paused work until/))
      expect((await pull.status()).actor).toBe('machine')
      const paused = now()
      await other.unlabel('do-not-merge')
      await pull.comment('rita', 'Any news?')

      await Promise.all([pull.until('merged'), other.until('merged')])
      const all = [...repo.requests, ...sibling.requests]
      expect(all.filter(({ start }) => start > paused && start < until)).toEqual([])
      expect([pull.merges.length, other.merges.length]).toEqual([1, 1])
    },
  )
})

// The time limit is a real timer around the real `fetch`.
describe('on workerd', () => {
  const { world, worker } = useClearhead()

  test('a call that hangs is given up and made again, and holds up no other pull request', async () => {
    const repo = await world.repo({ policy })
    const pull = await repo.open({ ci: 'green', label: 'do-not-merge' })
    await pull.until(gateIs('ci', 'pass'))
    const about = ({ body }: { body: { variables?: unknown } }) =>
      (body.variables as { number?: number })?.number === pull.number
    repo.faults.hang(about, { ms: 600_000 })
    await Promise.all([pull.approve('rita'), pull.unlabel('do-not-merge')])
    const other = await repo.open({ ci: 'green' })
    await other.approve('rita')
    await other.until('merged')

    await pull.until('merged', { timeout: 60_000 })
    expect(await receiptsOf(worker, pull, 'fault')).toMatchObject([
      { problem: expect.stringContaining('timed out') },
    ])
    expect(other.merges[0]?.id).toBeLessThan(pull.merges[0]?.id ?? 0)
  })
})
