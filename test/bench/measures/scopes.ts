import { decide } from '../../../src/core/decide.ts'
import { inputs } from '../../core/builders.ts'
import { median, type Result, show, table } from '../figures.ts'

const [SCOPES, FILES, RUNS, TARGET_MS] = [200, 3000, 15, 50]

const files = Array.from({ length: FILES }, (_, n) => ({
  path: `services/s${n % 100}/src/area${n % 7}/file-${n}.ts`,
  lines: 1,
}))

/** Each shape gives the conditions of scope number `n`. Half of the folders are changed. */
const SHAPES: Record<string, (n: number) => object> = {
  'A folder and a library for each team': (n) => ({
    paths: [`services/s${n}/**`, `libs/s${n}/**`],
  }),
  'Globs that start with `**` and match nothing': (n) => ({
    paths: [`**/gen${n}/**`, `**/*.x${n}`],
  }),
  'Alternatives in braces that match nothing': (n) => ({ paths: [`{apps,libs}/{a${n},b${n}}/**`] }),
  '`only_paths` that every file matches': (n) => ({ only_paths: [`docs/d${n}/**`, 'services/**'] }),
}

function time(shape: (n: number) => object) {
  const scopes = Array.from({ length: SCOPES }, (_, n) => ({
    when: shape(n),
    require: { approvals: 2, from: [`owner-${n}`] },
  }))
  const given = inputs({ policy: { scopes }, files })
  const runs = Array.from({ length: RUNS }, () => {
    const began = performance.now()
    decide(...given)
    return performance.now() - began
  })
  return { first: runs[0], usual: median(runs) }
}

export async function scopes(): Promise<Result> {
  const times = Object.entries(SHAPES).map(([name, shape]) => ({ name, ...time(shape) }))
  const worst = Math.max(...times.map(({ usual }) => usual))
  return {
    rows: [
      {
        measure: `One decision with ${SCOPES} scopes and ${show(FILES)} files, slowest kind of glob`,
        target: `at most ${TARGET_MS} ms`,
        figure: `${show(worst, 1)} ms`,
        met: worst <= TARGET_MS,
      },
    ],
    detail: `The whole of \`decide\`, in Node. The first run also compiles the globs.\n\n${table(
      ['Conditions', `Median of ${RUNS}, ms`, 'First run, ms'],
      times.map(({ name, usual, first }) => [name, show(usual, 1), show(first, 1)]),
    )}`,
  }
}
