import { expire } from '../../../src/jobs/expire.ts'
import { RETENTION } from '../../../src/receipts/chain.ts'
import { connect } from '../../../src/store/db.ts'
import { times } from '../../e2e/operation/support.ts'
import { deploy } from '../../harness/virtual/index.ts'
import { LIFE_SETUP, life } from '../../store/life.ts'
import { databaseBytes, longReview, tableBytes, valueBytes } from '../../store/sizes.ts'
import { MINUTE, type Result, show, table } from '../figures.ts'

/** Enough that whole pages average out. They overlap, as real ones do, which leaves more slack. */
const LIVES = 40
const APART = 10 * MINUTE
const DATABASE = 500e6
const DAY = 86_400_000
const DAYS_KEPT = RETENTION / DAY

async function deployed<T>(use: (deployment: ReturnType<typeof deploy>) => Promise<T>) {
  const deployment = deploy({})
  try {
    return await use(deployment)
  } finally {
    deployment.stop()
  }
}

function lives() {
  return deployed(async ({ world, worker, clock }) => {
    const repo = await world.repo(LIFE_SETUP)
    const empty = databaseBytes()
    const sizes = () => ({ each: (databaseBytes() - empty) / LIVES, tables: tableBytes() })
    await Promise.all(
      times(LIVES, async (index) => {
        await clock.sleep(index * APART)
        await worker.cron()
        const opened = clock.now()
        await life(repo, (ms) => clock.sleep(opened + ms - clock.now()))
      }),
    )
    await worker.cron()
    const stored = sizes()
    await expire({ db: connect(worker.db), now: () => clock.now() + RETENTION + 2 * DAY })
    return { stored, kept: sizes() }
  })
}

function review(threads: number) {
  return deployed(async ({ world, clock }) => {
    await longReview(await world.repo({ policy: { mode: 'check' } }), threads, clock.sleep)
    return valueBytes()
  })
}

export async function storage(): Promise<Result> {
  const { stored, kept } = await lives()
  const [few, many] = [await review(10), await review(100)]
  const kB = (bytes: number) => `${show(bytes / 1000, 1)} kB`
  const aDay = (days: number) =>
    Math.floor(DATABASE / (stored.each * DAYS_KEPT + kept.each * (days - DAYS_KEPT)))
  return {
    rows: [
      {
        measure: 'Stored for one life',
        target: '≤ 20 kB, and ≤ 8 kB for good',
        figure: `${kB(stored.each)}, and ${kB(kept.each)} for good`,
        met: stored.each <= 20_000 && kept.each <= 8000,
      },
      {
        measure: `Pull requests a day that the free database holds for ${DAYS_KEPT} days`,
        target: '≥ 300',
        figure: `${show(aDay(DAYS_KEPT))}; for a year, ${show(aDay(365))}`,
        met: aDay(DAYS_KEPT) >= 300,
      },
      {
        measure: 'Stored for 100 threads, against 10',
        target: '≤ 12 times',
        figure: `${show(many / few, 1)} times (${kB(many)} and ${kB(few)})`,
        met: many / few <= 12,
      },
    ],
    detail: [
      `${LIVES} overlapping lives on SQLite under a virtual clock. The sizes count every page in use, ` +
        'indexes included. The figure for threads counts only the bytes of values, on a pull request that is still open.',
      table(
        ['Table', 'Bytes for one life', `After ${DAYS_KEPT} days`],
        Object.entries(stored.tables)
          .filter(([, bytes]) => bytes > 50 * LIVES)
          .map(([name, bytes]) => [`\`${name}\``, bytes / LIVES, kept.tables[name] / LIVES]),
      ),
    ].join('\n\n'),
  }
}
