/** A busy day on one base, with flakes, a clash and a hotfix. test/bench/README.md describes it. */
import { Random } from '../../simulation/random.ts'
import { MINUTE, median, type Result, SECOND, show, sum, table } from '../figures.ts'
import { type VirtualRig, virtual } from '../virtual.ts'

const SEEDS = 20
/** A day of updating each branch in turn lasts three times as long, and costs as much more CPU. */
const UPDATE_SEEDS = Number(process.env.UPDATE_DAYS ?? SEEDS)
const ARRIVALS = 60
const DAY = 8 * 60 * MINUTE
const CI_TAKES = 25 * MINUTE
const FLAKES = 0.1
/** How long a person takes to act on a pull request that waits for them. */
const PERSON_TAKES = 15 * MINUTE
const GIVE_UP = 72 * 60 * MINUTE

const WAYS = {
  train: { merge: { train: { enabled: true } }, rules: {} },
  'parallel: 1': { merge: { train: { enabled: true, parallel: 1 } }, rules: {} },
  update_branch: { merge: { update_branch: true }, rules: { strict: true } },
}
type Way = keyof typeof WAYS

const isSound = (tree) => !(tree.has('left.ts') && tree.has('right.ts'))

/** Each is opened one run of CI before it is approved. The two that clash are opened together, so that both are green. */
function arrivalsOf(random: Random, count: number) {
  const times = random.list(count, count, () => random.between(0, DAY)).sort((a, b) => a - b)
  const left = random.between(0, count - 5)
  const right = left + random.between(1, 4)
  const hotfix = random.pick(...[...times.keys()].filter((n) => n !== left && n !== right))
  return times.map((at, n) => ({
    opensAt: n === right ? times[left] : at,
    joinsAt: at + CI_TAKES + MINUTE,
    file: { [left]: 'left.ts', [right]: 'right.ts' }[n] ?? `src/${n}.ts`,
    hotfix: n === hotfix,
  }))
}

async function play(rig: VirtualRig, way: Way, seed: number, count: number) {
  const { world, worker, wait, now } = rig
  const random = new Random(seed)
  const arrivals = arrivalsOf(random, count)
  const { merge, rules } = WAYS[way]
  const policy = { mode: 'merge', merge: { ...merge, priority_labels: ['hotfix'] } }
  const repo = await world.repo({ policy, quirks: { conflicts: true, unknownMs: 2000 }, ...rules })
  repo.faults.latencyMs = 100
  const opened = new Set<string>()
  repo.runCi({
    passes: (tree, { sha }) => opened.has(sha) || (isSound(tree) && !random.chance(FLAKES)),
    takesMs: CI_TAKES,
    branches: ['clearhead/train/**'],
  })
  let objectCalls = 0
  worker.beforeObjectCall(() => void objectCalls++)
  const changes = async () => (await worker.query('select total_changes() as n'))[0].n
  const [began, changed] = [now(), await changes()]

  const joined = new Map<number, { pull; at: number; hotfix: boolean }>()
  for (const { opensAt, joinsAt, file, hotfix } of arrivals)
    void wait(opensAt).then(async () => {
      const pull = await repo.open({ files: [file], label: hotfix ? 'hotfix' : [] })
      opened.add(pull.sha)
      await wait(began + joinsAt - now())
      await pull.approve('rita')
      joined.set(pull.number, { pull, at: now(), hotfix })
    })

  // A person closes the one that really clashes, and otherwise has CI run again.
  let acts = 0
  const stuckSince = new Map<number, number>()
  async function act({ pull }) {
    acts++
    const files = new Set([...repo.tip().tree.keys(), ...pull.state.head.tree.keys()])
    const run = repo.ciRuns.findLast(({ sha }) => sha === pull.sha)
    if (!isSound(files)) await pull.close()
    else if (run?.result === 'failure') await run.rerun()
    else await pull.comment('alice', '/clearhead retry')
  }
  const isOpen = ({ pull }) => pull.state.state === 'open'
  while (now() < began + GIVE_UP) {
    if (joined.size === count && ![...joined.values()].some(isOpen)) break
    await Promise.all([worker.cron(), wait(5 * MINUTE)])
    const rows = await worker.query("select number from pulls where actor in ('author', 'owner')")
    const stuck = rows
      .map(({ number }) => number)
      .filter((n) => joined.has(n) && isOpen(joined.get(n)))
    for (const number of stuckSince.keys()) if (!stuck.includes(number)) stuckSince.delete(number)
    for (const number of stuck) {
      if (!stuckSince.has(number)) stuckSince.set(number, now())
      if (now() < stuckSince.get(number) + PERSON_TAKES - SECOND) continue
      stuckSince.delete(number)
      await act(joined.get(number))
    }
  }

  const landed = [...joined.values()].filter(({ pull }) => pull.merges[0])
  const minutes = ({ pull, at }) => (pull.merges[0].at - at) / MINUTE
  const waits = landed.map(minutes).sort((a, b) => a - b)
  const objects = [...worker.objects.values()]
  return {
    landed: landed.length,
    median: median(waits),
    p90: waits[Math.ceil(waits.length * 0.9) - 1],
    hotfix: minutes(landed.find(({ hotfix }) => hotfix)),
    acts,
    runs: repo.ciRuns.filter(({ sha }) => !opened.has(sha)).length,
    scratch: repo.state.pushes.filter(({ branch }) => branch.startsWith('clearhead/scratch/'))
      .length,
    requests: repo.requests.length,
    webhooks: repo.deliveries.length,
    objectRequests: objectCalls + sum(objects.map(({ used }) => used.alarms)),
    objectWrites: sum(objects.map(({ used }) => used.writes)),
    rowsChanged: (await changes()) - changed,
    sound: isSound(repo.tip().tree),
  }
}

export const playDay = (way: Way, seed: number, count = ARRIVALS) =>
  virtual((rig) => play(rig, way, seed, count))
type Day = Awaited<ReturnType<typeof playDay>>
type Figure = Exclude<keyof Day, 'sound'>

async function playDays(way: Way) {
  const days: Day[] = []
  const seeds = way === 'update_branch' ? UPDATE_SEEDS : SEEDS
  for (let seed = 1; seed <= seeds; seed++) days.push(await playDay(way, seed))
  return days
}

const typical = (days: Day[], figure: Figure) => median(days.map((one) => one[figure]))

function spread(days: Day[], figure: Figure) {
  const all = days.map((one) => one[figure])
  const range = `${show(Math.min(...all))} to ${show(Math.max(...all))}`
  return `${show(median(all))} (${range}; ${show(sum(all) / all.length, 1)})`
}

const TARGETS: [Figure, string, number][] = [
  ['median', 'Minutes in line, median', 30],
  ['p90', 'Minutes in line, 90th percentile', 60],
  ['hotfix', 'Minutes in line for the hotfix', 27],
  ['acts', 'Times that a person must act', 2],
  ['runs', 'CI runs', 70],
]
/** With the free plan's daily allowance, where there is one. */
const COSTS: [Figure, string, number?][] = [
  ['requests', 'GitHub requests'],
  ['webhooks', 'Worker requests for webhooks', 100_000],
  ['objectRequests', 'Object requests and alarms', 100_000],
  ['objectWrites', 'Object rows written', 100_000],
  ['rowsChanged', 'D1 rows changed, without indexes', 100_000],
]

export async function day(): Promise<Result> {
  const ways = Object.keys(WAYS) as Way[]
  const all: Day[][] = []
  for (const way of ways) all.push(await playDays(way))
  const [days] = all
  const nameOf = (way: Way, index: number) =>
    `\`${way}\`${all[index].length === SEEDS ? '' : `, ${all[index].length} days`}`
  const compared = (figureOf: (some: Day[]) => string) => {
    const [own, ...others] = all.map(figureOf)
    return `${own} (${others.map((one, n) => `${nameOf(ways[n + 1], n + 1)}: ${one}`).join('; ')})`
  }
  const tenfold = await playDay('train', 1, 10 * ARRIVALS)
  const growth = Math.max(...COSTS.map(([figure]) => tenfold[figure] / typical(days, figure)))
  const share = Math.max(
    ...COSTS.flatMap(([figure, , free]) => (free ? days.map((one) => one[figure] / free) : [])),
  )
  const whole = days.every(({ landed, sound }) => sound && landed === ARRIVALS - 1)
  const lines: [Figure, string, number?][] = [
    ['landed', 'Landed'],
    ...TARGETS,
    ['scratch', 'Pushes to scratch branches'],
    ...COSTS,
  ]
  return {
    rows: [
      ...TARGETS.map(([figure, name, most]) => ({
        measure: `A busy day. ${name}`,
        target: `≤ ${most}`,
        figure: compared((some) => show(typical(some, figure))),
        met: whole && typical(days, figure) <= most,
      })),
      {
        measure: 'A busy day. GitHub requests',
        target: 'none',
        figure: compared((some) => show(typical(some, 'requests'))),
      },
      {
        measure: 'A busy day. Largest share of a free daily allowance',
        target: '≤ 100%',
        figure: `${show(100 * share)}%`,
        met: share <= 1,
      },
      {
        measure: 'A busy day. Largest growth of a cost at ten times the arrivals',
        target: '≤ 10×',
        figure: `${show(growth, 1)}×`,
        met: growth <= 10 && tenfold.landed === 10 * ARRIVALS - 1,
      },
    ],
    detail: table(
      [
        `Median of ${SEEDS} days (range; mean)`,
        ...ways.map(nameOf),
        '`train`, ten times the arrivals, one day',
      ],
      lines.map(([figure, name]) => [
        name,
        ...all.map((some) => spread(some, figure)),
        tenfold[figure],
      ]),
    ),
  }
}
