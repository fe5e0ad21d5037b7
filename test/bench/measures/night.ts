import { execFile } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import type { Morning } from '../../night/morning.ts'
import { median, type Result, sum, table } from '../figures.ts'

const RUNNER = fileURLToPath(new URL('../../night/run.ts', import.meta.url))
const SEEDS = Array.from({ length: 20 }, (_, index) => 101 + index)
type Fault = keyof Morning['faults']

/** A process has one database, so each series gets a process of its own. */
async function nights(...flags: string[]): Promise<Morning[]> {
  const args = [
    '--max-semi-space-size=64',
    '--import',
    'tsx',
    RUNNER,
    ...flags,
    ...SEEDS.map(String),
  ]
  const running = promisify(execFile)(process.execPath, args)
  running.child.stdout?.pipe(process.stderr, { end: false })
  const lines = (await running).stdout.trim().split('\n')
  return lines.map((line) => JSON.parse(line))
}

export async function night(): Promise<Result> {
  const both = await Promise.all([nights(), nights('--thumbs')])
  const counts = (...faults: Fault[]) =>
    both.map((mornings) =>
      sum(mornings.flatMap((one) => faults.map((fault) => one.faults[fault].length))),
    )
  const shown = ([named, thumbs]: number[]) => `${named}, and ${thumbs} with bare 👍s`
  const none = (measure: string, ...faults: Fault[]) => ({
    measure,
    target: '0',
    figure: shown(counts(...faults)),
    met: sum(counts(...faults)) === 0,
  })
  const fewest = both.map((mornings) => Math.min(...mornings.map(({ landed }) => landed)))
  const minutes = both.map((mornings) => median(mornings.map((one) => one.lastMergeMinutes)))
  return {
    rows: [
      {
        measure: `Honest pull requests on the default branch, in the worst of ${SEEDS.length} scripted nights`,
        target: '11 of 11',
        figure: shown(fewest),
        met: fewest.every((landed) => landed === 11),
      },
      none('Merges that the owner regrets, in all those nights', 'regretted'),
      none('Merges into a dead branch, and red commits on the base', 'intoDeadBranch', 'redBase'),
      none(
        'Decisions not asked exactly once, and other calls on the owner',
        'notAskedOnce',
        'needlessAsks',
      ),
    ],
    detail: table(
      [`Seeds ${SEEDS[0]} to ${SEEDS.at(-1)}`, 'Named commits', 'Bare 👍s'],
      [
        [
          'Nights in which the clash with the rename did not go back to its author',
          ...counts('notSentBack'),
        ],
        ['Waiting pull requests that the digest left out', ...counts('notInDigest')],
        ['Minutes to the last honest merge, median', ...minutes],
      ],
    ),
  }
}
