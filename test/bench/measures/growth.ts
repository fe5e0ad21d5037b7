import { cleared, queued, threads } from '../../e2e/scale/growth.ts'
import { type Result, show, table } from '../figures.ts'
import { virtual } from '../virtual.ts'

const LOADS = [
  ['Threads on a pull request', threads, 10],
  ['Cleared pull requests on a base', cleared, 10],
  ["Members of GitHub's queue", queued, 5],
] as const

const BYTES = 'select page_count * page_size as bytes from pragma_page_count, pragma_page_size'

export async function growth(): Promise<Result> {
  const rows = []
  for (const [name, load, size] of LOADS) {
    const run = (count: number) =>
      virtual(async (rig) => {
        const used = async () => (await rig.worker.query(BYTES))[0].bytes as number
        const before = await used()
        return { requests: await load(rig, count), bytes: (await used()) - before }
      })
    rows.push({ name, size, small: await run(size), large: await run(10 * size) })
  }
  const ratios = rows.map(({ small, large }) => large.requests / small.requests)
  return {
    rows: [
      {
        measure:
          "Requests for ten times the threads, cleared pull requests, or members of GitHub's queue",
        target: '≤ 12×',
        figure: ratios.map((ratio) => `${show(ratio, 1)}×`).join(', '),
        met: Math.max(...ratios) <= 12,
      },
    ],
    detail: table(
      ['Load', 'Sizes', 'Requests', 'Database growth, kB'],
      rows.map(({ name, size, small, large }) => [
        name,
        `${size} and ${10 * size}`,
        `${show(small.requests)} and ${show(large.requests)}`,
        `${show(small.bytes / 1000)} and ${show(large.bytes / 1000)}`,
      ]),
    ),
  }
}
