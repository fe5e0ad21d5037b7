import { unfold } from '../../../src/store/packing/rows.ts'
import { merging, times } from '../../e2e/operation/support.ts'
import { eventually, type WatchedPull } from '../../harness/pull.ts'
import { pool, type Result, SECOND, show } from '../figures.ts'
import { plain } from '../rig.ts'

const [REPOS, PULLS, DELIVERIES, REVIEWS] = [20, 500, 10_000, 6]

export function flood(): Promise<Result> {
  return plain(async ({ world, worker }) => {
    const repos = await Promise.all(times(REPOS, () => world.repo({ policy: merging() })))
    const [first] = repos as [(typeof repos)[number]]
    const frozen = ({ body }: { body: { variables?: unknown } }) =>
      (body.variables as { number?: number })?.number === 1
    let thaw = () => {}
    const thawed = new Promise<void>((resolve) => {
      thaw = resolve
    })
    first.faults.before(frozen, () => thawed, { times: Infinity })

    const [began, before] = [Date.now(), world.hub.deliveries.length]
    const pulls: WatchedPull[] = []
    const reviews: number[] = []
    await pool(
      times(PULLS, (i) => repos[i % REPOS] ?? first),
      4,
      async (repo) => {
        // These verbs change the state at once, so their 20 deliveries race each other.
        const opening = repo.open()
        const pull = repo.pulls.at(-1) as WatchedPull
        pulls.push(pull)
        const names = ['ci', ...times(5, (i) => `job-${i}`)]
        await Promise.all([
          opening,
          ...names.flatMap((name) => ['pending', 'green'].map((to) => pull.checkRun(name, to))),
          ...times(REVIEWS - 1, () => pull.requestChanges('rita')),
        ])
        await pull.approve('rita')
        reviews.push(...pull.state.reviews.map(({ id }) => id))
      },
    )
    const sent = Date.now() - began

    const [stuck, ...others] = pulls as [WatchedPull, ...WatchedPull[]]
    const merged = (some: WatchedPull[]) => some.filter(({ merges }) => merges.length === 1).length
    const patiently = (probe: () => unknown) =>
      eventually(probe, { timeout: 180 * SECOND }).catch(() => {})
    await patiently(() => merged(others) === others.length)
    const [meanwhile, took] = [stuck.merges[0] ? 0 : merged(others), Date.now() - began]
    thaw()
    const recorded = async () =>
      (await worker.query("select count(*) as n from pulls where state = 'merged'"))[0]?.n
    await patiently(async () => (await recorded()) === PULLS)
    await world.drain()

    const all = world.hub.deliveries.slice(before)
    const refused = all.filter(({ status }) => status !== 202).length
    // A merged pull request's facts are folded into a few rows.
    const rows = await worker.query('select fact from facts')
    const kept = rows.flatMap(({ fact }) => unfold([JSON.parse(fact)]))
    const ids = new Set(
      kept.flatMap((one) => (one.kind === 'post' && one.via === 'webhook' ? one.post.id : [])),
    )
    const lost = refused + reviews.filter((id) => !ids.has(id)).length
    const settled = Math.min(merged(pulls), Number(await recorded()))
    return {
      rows: [
        {
          measure: `${show(DELIVERIES)} deliveries over ${PULLS} pull requests`,
          target: 'none lost; all settle; no object blocks another',
          figure: `${lost} lost; ${settled} merged once; ${meanwhile} of them while one hung`,
          met: all.length >= DELIVERIES && !lost && settled === PULLS && meanwhile === PULLS - 1,
        },
      ],
      detail:
        `${show(all.length)} deliveries, counting the echoes of Clearhead's own writes, of which ` +
        `${refused} got no 202. Sending took ${show(sent / SECOND)} s, and the others had all merged ` +
        `after ${show(took / SECOND)} s, on ${show(world.requests.length)} GitHub requests.`,
    }
  })
}
