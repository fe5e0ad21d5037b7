/**
 * Matches many globs against one list of paths. Testing 400 globs against each of 3,000 paths is
 * slow, so a glob is tested only against the paths that hold its literal text.
 */
import { matchesPath } from './globs.ts'

/** Everything from a glob's first special character to its last, apart from `*`. */
const SPECIAL = /[^\w./*-](.*[^\w./*-])?/s
/** These can make the text around them optional, or change its meaning. */
const UNPREDICTABLE = /[|\\"]/
const BRACES = /\{([\w./*-]*,[\w./*,-]*)\}/
const MAX_ALTERNATIVES = 16

export class PathIndex {
  readonly #paths: readonly string[]
  readonly #outside = new Map<string, string[]>()
  #byName: Map<string, string[]> | undefined

  constructor(paths: readonly string[]) {
    this.#paths = paths
  }

  /** A path that matches one of the globs. */
  find(globs: readonly string[]): string | undefined {
    for (const glob of globs) {
      const found = this.#candidates(glob).find((path) => matchesPath([glob], path))
      if (found !== undefined) return found
    }
    return undefined
  }

  /** A path that matches none of the globs. */
  findOutside(globs: readonly string[]): string | undefined {
    const isOutside = (path: string): boolean => !matchesPath(globs, path)
    const [first] = this.#paths
    if (first === undefined || isOutside(first)) return first
    // Many lists share their widest glob, so what it leaves over is worked out once.
    const reach = (glob: string): number => this.#candidates(glob).length
    const widest = globs.reduce((best, glob) => (reach(glob) > reach(best) ? glob : best))
    const left =
      this.#outside.get(widest) ?? this.#paths.filter((path) => !matchesPath([widest], path))
    this.#outside.set(widest, left)
    return left.find(isOutside)
  }

  /** Includes every path that the glob matches. */
  #candidates(glob: string): readonly string[] {
    if (UNPREDICTABLE.test(glob)) return this.#paths
    const lists = alternativesOf(glob).map((one) => this.#withTextOf(one))
    const total = lists.reduce((sum, paths) => sum + paths.length, 0)
    return total < this.#paths.length ? lists.flat() : this.#paths
  }

  #withTextOf(glob: string): readonly string[] {
    const names = glob.replace(SPECIAL, '*').toLowerCase().split('/')
    this.#byName ??= byName(this.#paths)
    const index = this.#byName

    let fewest = this.#paths
    for (const name of names.filter((one) => /^[^*]*\w[^*]*$/.test(one))) {
      const paths = index.get(name) ?? []
      if (paths.length < fewest.length) fewest = paths
    }
    const [text] = names
      .filter((name) => name.includes('*'))
      .flatMap((name) => name.split('*'))
      .sort((a, b) => b.length - a.length)
    if (!text || fewest.length * 10 < index.size) return fewest
    const holding: string[][] = []
    index.forEach((paths, name) => {
      if (name.includes(text)) holding.push(paths)
    })
    const total = holding.reduce((sum, paths) => sum + paths.length, 0)
    return total < fewest.length ? holding.flat() : fewest
  }
}

/** The paths under each folder name and file name that they hold, in lower case. */
function byName(paths: readonly string[]): Map<string, string[]> {
  const index = new Map<string, string[]>()
  for (const path of paths) {
    for (const name of path.toLowerCase().split('/')) {
      const known = index.get(name)
      if (known) known.push(path)
      else index.set(name, [path])
    }
  }
  return index
}

/** Writes `{a,b}/**` out as `a/**` and `b/**`, for as many groups as stay within the limit. */
function alternativesOf(glob: string, room = MAX_ALTERNATIVES): string[] {
  const options = BRACES.exec(glob)?.[1]?.split(',')
  if (!options || options.length > room || glob.includes('..')) return [glob]
  return options.flatMap((one) => alternativesOf(glob.replace(BRACES, one), room / options.length))
}
