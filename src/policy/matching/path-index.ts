/**
 * Matches many globs against one list of paths. Testing 400 globs against each of 3,000 paths is
 * slow, so a glob is tested only against the paths that hold its literal text.
 */
import { matchesPath } from './globs.ts'

/** Everything from a glob's first special character to its last, apart from `*`. */
const SPECIAL = /[^\w./*-](.*[^\w./*-])?/s
/** These can make the text around them optional, or change its meaning. */
const UNPREDICTABLE = /[|\\"]/

export class PathIndex {
  readonly #paths: readonly string[]
  readonly #firstOutside = new Map<string, string | undefined>()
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
    const key = JSON.stringify(globs)
    if (!this.#firstOutside.has(key)) {
      this.#firstOutside.set(
        key,
        this.#paths.find((path) => !matchesPath(globs, path)),
      )
    }
    return this.#firstOutside.get(key)
  }

  /** Includes every path that the glob matches. */
  #candidates(glob: string): readonly string[] {
    if (UNPREDICTABLE.test(glob)) return this.#paths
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
