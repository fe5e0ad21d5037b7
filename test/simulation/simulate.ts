// Bundles the simulation with the production code, and spreads seeds over threads.
import { once } from 'node:events'
import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { Worker } from 'node:worker_threads'
import { build, type Plugin } from 'esbuild'
import type { History, Kind } from './history.ts'
import { MUTATIONS, type Mutation } from './mutations.ts'
import type { Played } from './worker.ts'

const ROOT = fileURLToPath(new URL('../..', import.meta.url))
let bundles = 0

/** The files that a mutation changes, by path. Its code may be anywhere in src/, wrapped in any way. */
export function mutated(name: Mutation) {
  const paths = readdirSync(join(ROOT, 'src'), { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.ts'))
    .map((path) => join(ROOT, 'src', path))
  const changed = new Map<string, string>()
  const read = (path: string) => changed.get(path) ?? readFileSync(path, 'utf8')
  for (const [from, to] of MUTATIONS[name].cuts) {
    const escaped = from.replace(/[.*+?^${}()|[\]\\]/g, '\\$&')
    const pattern = new RegExp(escaped.replace(/\s+/g, '\\s*'), 'g')
    const holders = paths.filter((path) => read(path).match(pattern))
    if (holders.length !== 1) {
      throw new Error(`${name} no longer applies: ${holders.length} files in src/ hold "${from}"`)
    }
    changed.set(
      holders[0],
      read(holders[0]).replace(pattern, () => to),
    )
  }
  return changed
}

function cutting(name: Mutation): Plugin {
  const changed = mutated(name)
  return {
    name,
    setup({ onLoad }) {
      onLoad({ filter: /\.ts$/ }, ({ path }) =>
        changed.has(path) ? { contents: changed.get(path), loader: 'ts' } : undefined,
      )
    },
  }
}

/** Drizzle's slow path only serves a second copy of Drizzle, and a bundle has none. */
const quickDrizzle: Plugin = {
  name: 'quick-drizzle',
  setup({ onLoad }) {
    onLoad({ filter: /drizzle-orm.entity\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(
        'function is(value, type) {',
        '$& return value instanceof type;',
      ),
    }))
  },
}

async function bundle(without?: Mutation) {
  // Three folders deep, like the sources that find files from `import.meta.url`.
  const outfile = join(ROOT, `node_modules/.cache/simulation/${process.pid}-${bundles++}.mjs`)
  await build({
    absWorkingDir: ROOT,
    entryPoints: ['test/simulation/worker.ts'],
    inject: ['test/simulation/platform/web.ts'],
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    external: ['sql.js'],
    define: { 'process.env.NODE_ENV': '"production"' },
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url)",
    },
    plugins: [quickDrizzle, ...(without ? [cutting(without)] : [])],
  })
  return outfile
}

export interface Options {
  /** A history may stand in for its seed. */
  seeds: (number | History)[]
  /** What a seed stands for. Default: an ordinary history. */
  kind?: Kind
  threads?: number
  without?: Mutation
  /** Stop after this many failures. */
  failures?: number
  traced?: boolean
  /** Whether a failing history is shrunk. Default: it is. */
  shrink?: boolean
  each?: (played: Played) => void
}

/** In the order of the seeds, whichever thread played them. */
export async function simulate({
  seeds,
  threads = 1,
  failures = 1,
  kind = 'ordinary',
  ...options
}: Options) {
  const file = await bundle(options.without)
  const results: Played[] = []
  let [next, failed] = [0, 0]
  const thread = async () => {
    const worker = new Worker(file, {
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 192 },
    })
    try {
      while (next < seeds.length && failed < failures) {
        const index = next++
        worker.postMessage({
          source: seeds[index],
          kind,
          traced: options.traced,
          shrinks: options.shrink ?? true,
        })
        const [played] = await once(worker, 'message').catch((cause) => {
          throw new Error(`Seed ${seeds[index]} crashed the simulation`, { cause })
        })
        results[index] = played
        if (played.violation) failed++
        options.each?.(played)
      }
    } finally {
      await worker.terminate()
    }
  }
  await Promise.all(Array.from({ length: threads }, thread)).finally(() => rmSync(file))
  return results
}

export const seedsFrom = (first: number, count: number) =>
  Array.from({ length: count }, (_, index) => first + index)

export const failureOf = ({ seed, violation, story }: Played) =>
  `Seed ${seed}: ${violation?.kind}: ${violation?.detail}\n${story}\n`

export function totals(results: Played[]) {
  const sums: Record<string, number> = {}
  for (const [name, count] of results.flatMap(({ counts }) => Object.entries(counts))) {
    sums[name] = (sums[name] ?? 0) + count
  }
  return sums
}
