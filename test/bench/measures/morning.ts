import { everydayWork, POLICY } from '../../browser/scenes.ts'
import { Client } from '../../http/pages/client.ts'
import { MINUTE, type Result, show, sum, table } from '../figures.ts'
import { profiler } from '../inspector.ts'
import { entry, metered, plain, type Rig } from '../rig.ts'
import { MOST_ROWS } from './history.ts'

const [REPOS, OPEN, MERGES, A_DAY] = [50, 3000, 50_000, 300]
const [CALLS, WARM_UPS] = [15, 5]

/** Copies one repository's pull requests and merges into fifty. */
async function store({ world, worker }: Rig) {
  const first = await world.repo({ policy: POLICY })
  await everydayWork(first)
  const others = []
  for (let n = 1; n < REPOS; n++) others.push(await world.repo({ policy: POLICY }))
  const rows = others.map(({ id, owner, name }) => [id, owner, name])
  await worker.query(
    `replace into repos (id, installation_id, owner, name, slug, known_since, last_valid, members)
      select value ->> 0, installation_id, value ->> 1, value ->> 2, lower((value ->> 1) || '/' || (value ->> 2)),
        known_since, last_valid, members from json_each(?), repos where repos.id = ${first.id}`,
    JSON.stringify(rows),
  )
  const copies = (count: number) =>
    `with recursive copy(n) as (select 1 union all select n + 1 from copy limit ${count / REPOS})`
  // One copy in six is held, labelled or unreviewed, two are red, and three are unreviewed and building.
  const template = 'iif(n % 6 = 0, json_array(3, 5, 6) ->> (n / 6 % 3), 4 + 3 * (n % 2))'
  const ofOpen = `repo_id = ${first.id} and number = ${template}`
  const [ago, merge] = [`(n * ${REPOS} + repos.id % ${REPOS}) * ${86_400_000 / A_DAY}`, '1000 + n']
  const ofMerged = `repo_id = ${first.id} and number = iif(n % 20 = 0, 2, 1)`
  for (const statement of [
    `${copies(OPEN)} insert into pulls (repo_id, number, head_sha, state, since, status, looked_at, actor, actor_since, waits)
      select repos.id, 100 + n, head_sha || n, state, since, json_set(status, '$.number', 100 + n,
          '$.head.arrived_at', strftime('%Y-%m-%dT%H:%M:%SZ', 'now', -n * 5 || ' minutes')),
        looked_at, actor, actor_since - n * 300000, waits from copy, repos, pulls where ${ofOpen}`,
    `${copies(OPEN)} insert into waits select repos.id, key, 100 + n, since - n * 300000, excluded
      from copy, repos, waits where ${ofOpen}`,
    `${copies(MERGES)} insert into pulls (repo_id, number, head_sha, state, since, status, looked_at)
      select repos.id, ${merge}, head_sha || n, state, since - ${ago}, status, looked_at
      from copy, repos, pulls where ${ofMerged}`,
    `${copies(MERGES)} insert into receipts (repo_id, seq, kind, number, at, key, body, digest, hash)
      select repos.id, 5000 - n, kind, ${merge}, at - ${ago}, 'outcome:' || (${merge}),
        json_set(body, '$.number', ${merge}), digest || n, 'sealed'
      from copy, repos, (select * from receipts where kind = 'outcome') where ${ofMerged}`,
  ])
    await worker.query(statement)
  const [stored] = await worker.query(
    "select count(actor) as open, sum(state = 'merged') as merged from pulls",
  )
  if (stored.open < OPEN || stored.merged < MERGES) throw new Error('The copies are incomplete')
  return first
}

/** The first two are the inbox and the digest, as an owner of every repository sees them. */
async function usesOf(rig: Rig) {
  const { fullName } = await store(rig)
  const [owen, sam] = [await new Client(rig).signIn('owen'), await new Client(rig).signIn('sam')]
  const page = (client: Client, path: string) => async () => {
    const { status, text } = await client.request(path)
    if (status !== 200) throw new Error(`${path} answered ${status}: ${text}`)
  }
  const R = `/repos/${fullName}`
  return {
    'The inbox': page(owen, '/'),
    'The digest': page(owen, '/digest'),
    'The inbox of someone for whom nothing waits': page(sam, '/'),
    'Every open pull request': page(owen, '/?actor=all'),
    'A search': page(owen, '/?q=backoff'),
    'The repositories': page(owen, '/repos'),
    'A repository': page(owen, R),
    'A pull request': page(owen, `${R}/pulls/3`),
    'A base': page(owen, `${R}/bases/main`),
  }
}

export async function morning(): Promise<Result> {
  const counted = await metered(async (rig) => {
    const all = []
    const uses = await usesOf(rig)
    // A new repository's object has work of its own, which would be counted as a page's.
    await rig.pass(2 * MINUTE)
    for (const use of Object.values(uses)) {
      await rig.take()
      await use()
      const invocations = await rig.take()
      const total = (what: 'rowsRead' | 'subrequests') =>
        sum(invocations.map((one) => one[what] ?? 0))
      all.push({ rows: total('rowsRead'), requests: total('subrequests') })
    }
    return all
  })
  const timed = await plain(
    async (rig) => {
      const uses = await usesOf(rig)
      const served = async () => (await (await rig.worker.fetch('/objects')).json()).served
      const cpuOf = await profiler(rig.worker.miniflare)
      const all = []
      for (const [name, use] of Object.entries(uses)) {
        const before = await served()
        const ms = await cpuOf(use, CALLS, WARM_UPS)
        all.push({ name, ms, inObject: (await served()) > before })
      }
      return all
    },
    { inspector: true, entry: entry('apart') },
  )
  const [inbox, digest] = counted
  const [slowest] = timed.filter(({ inObject }) => !inObject).sort((a, b) => b.ms - a.ms)
  const stored = `${REPOS} repositories, ${show(OPEN)} open pull requests and ${show(MERGES)} merges`
  return {
    rows: [
      {
        measure: `Requests to GitHub for the inbox and the digest, with ${stored}`,
        target: "1 each, for the viewer's access",
        figure: `${inbox.requests} and ${digest.requests}`,
        met: inbox.requests === 1 && digest.requests === 1,
      },
      {
        measure: 'D1 rows that the inbox reads, when two thirds of those wait for the viewer',
        target: `≤ ${show(MOST_ROWS)}`,
        figure: show(inbox.rows),
        met: inbox.rows <= MOST_ROWS,
      },
      {
        measure: `D1 rows that the digest reads, when ${A_DAY} merged that day and a third of the open ones are abandoned`,
        target: 'none',
        figure: show(digest.rows),
      },
      {
        measure: 'Warm CPU of the slowest page that the Worker renders itself',
        target: '≤ 10 ms',
        figure: `${show(slowest.ms, 1)} ms (${slowest.name.toLowerCase()})`,
        met: slowest.ms <= 10,
      },
    ],
    detail: table(
      ['Page', 'Rendered in', 'CPU, ms', 'Rows read', 'Requests to GitHub'],
      timed.map(({ name, ms, inObject }, i) => [
        name,
        inObject ? 'an object' : 'the Worker',
        show(ms, 1),
        counted[i].rows,
        counted[i].requests,
      ]),
    ),
  }
}
