import { type DiffFile, guardedChanges } from '../../../src/guard/index.ts'
import { median, type Result, show, table } from '../figures.ts'

const [SMALL, LARGE, TESTS, RUNS] = [300, 3000, 10, 3]
/** Ten times the files may take this many times as long. Quadratic growth would give 100. */
const TARGET_GROWTH = 20

const times = <T>(count: number, make: (n: number) => T) =>
  Array.from({ length: count }, (_, n) => make(n))

const tests = (sign: string, name: string, value: number) =>
  times(
    TESTS,
    (n) =>
      `it('${name} ${n}', () => {\n  const cart = build()\n  expect(run(${n})).toBe(${value})\n})`,
  )
    .join('\n')
    .replace(/^/gm, sign)

function patched(path: string, ...parts: string[]): DiffFile {
  const patch = ['@@ -1 +1 @@', ...parts].join('\n')
  return { path, status: 'modified', additions: 1, deletions: 1, patch }
}

const manifest = (version: number) =>
  JSON.stringify({
    scripts: { test: 'vitest' },
    dependencies: Object.fromEntries(times(30, (n) => [`library-${n}`, `${version}.0.0`])),
  })

/** Each shape gives file number `n`, and says how many changes each file must give. */
const SHAPES: Record<string, [(n: number, size: number) => DiffFile, number]> = {
  'Every test moves to the next file': [
    (n, size) => {
      const next = (n + 1) % size
      return patched(
        `src/a${n}.test.ts`,
        tests('-', `case ${n}`, n),
        tests('+', `case ${next}`, next),
      )
    },
    0,
  ],
  'Every test gives way to another with the same setup': [
    (n) => patched(`src/a${n}.test.ts`, tests('-', `old ${n}`, n), tests('+', `new ${n}`, -n - 1)),
    1,
  ],
  'Every file has a line of 5,000 characters that nearly declares tests': [
    (n) => patched(`src/a${n}.test.ts`, `+${'; it.each(()'.repeat(417)}`),
    0,
  ],
  'Every file is a manifest whose dependencies rise': [
    (n) => ({ ...patched(`p${n}/package.json`), before: manifest(1), after: manifest(2) }),
    0,
  ],
}

function time([shape, each]: (typeof SHAPES)[string], size: number): number {
  const files = times(size, (n) => shape(n, size))
  const run = () => {
    const began = process.cpuUsage()
    const { length } = guardedChanges(files, { paths: [], ignore: [] })
    const { user, system } = process.cpuUsage(began)
    if (length !== each * size)
      throw new Error(`The guard found ${length} changes in ${size} files.`)
    return (user + system) / 1000
  }
  return median(times(RUNS, run))
}

export async function rules(): Promise<Result> {
  const rows = Object.entries(SHAPES).map(([name, shape]) => {
    // The large one goes first, so that warming up does not flatter the ratio.
    const large = time(shape, LARGE)
    return { name, large, small: time(shape, SMALL) }
  })
  const growth = Math.max(...rows.map(({ small, large }) => large / small))
  const slowest = Math.max(...rows.map(({ large }) => large))
  return {
    rows: [
      {
        measure: `The guard's rules on ${show(LARGE)} files against ${SMALL}, worst kind of diff`,
        target: `at most ${TARGET_GROWTH} times the CPU`,
        figure: `${show(growth, 1)} times; at most ${show(slowest)} ms`,
        met: growth <= TARGET_GROWTH,
      },
    ],
    detail: `\`guardedChanges\` in Node, as the median CPU time of ${RUNS} runs. A test file has ${TESTS} tests.\n\n${table(
      ['Diff', `${SMALL} files, ms`, `${show(LARGE)} files, ms`],
      rows.map(({ name, small, large }) => [name, small, large]),
    )}`,
  }
}
