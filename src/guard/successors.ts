/** Finds where a test went: to a new test with its name, or else to one with its body. */
import type { Test } from './outline.ts'

export interface Placed<File> {
  test: Test
  file: File
}

/** How many new tests are tried for one line. A line that more of them share says little. */
const MAX_CANDIDATES = 16

/** The successor of each test in `left` that has one among those that `arrived`. */
export function successorsOf<File extends { id: number }>(
  left: readonly Placed<File>[],
  arrived: readonly Placed<File>[],
): Map<Test, Placed<File>> {
  type Entry = Placed<File>
  const successors = new Map<Test, Entry>()
  const taken = new Set<Entry>()
  let unmatched = left

  const round = (find: (old: Entry) => Entry | undefined) => {
    unmatched = unmatched.filter((old) => {
      const next = find(old)
      // A test that loses its annotation keeps its name and body, but no longer runs.
      if (!next || (next.test.unannotated && !old.test.unannotated)) return true
      successors.set(old.test, next)
      taken.add(next)
      return false
    })
  }
  const free = () => (unmatched.length > 0 ? arrived.filter((entry) => !taken.has(entry)) : [])
  /** Pairs tests that have the same key, in the order of their files. An empty key pairs nothing. */
  const pairBy = (keyOf: (entry: Entry) => string) => {
    const candidates = indexOf(free().reverse(), (entry) => [keyOf(entry)])
    round((old) => candidates.get(keyOf(old))?.pop())
  }

  pairBy(({ file, test }) => `${file.id} ${nameKey(test)}`)
  pairBy(({ test }) => nameKey(test))

  // A test that is renamed where it stands has the first claim to its own lines.
  const anchorKey = ({ file, test }: Entry) => (test.anchor ? `${file.id} ${test.anchor}` : '')
  const inPlace = indexOf(free(), (entry) => [anchorKey(entry)])
  const isRenamed = (old: Test, next: Test) =>
    (old.goesOn && next.goesOn) || likeness(old, next) > 0
  round((old) => inPlace.get(anchorKey(old))?.find(({ test }) => isRenamed(old.test, test)))

  pairBy(({ file, test }) => `${file.id} ${test.body.join('')}`)
  pairBy(({ test }) => test.body.join(''))

  // Several tests may become one, if it has all of their lines, or their name in another file.
  const byLine = indexOf(free(), ({ test }) => new Set(test.body))
  round(({ test }) => {
    const candidates = test.body.flatMap((line) => byLine.get(line)?.slice(0, MAX_CANDIDATES) ?? [])
    let [best, most]: [Entry | undefined, number] = [undefined, 0]
    for (const next of mostFrequent(candidates)) {
      const part = likeness(test, next.test)
      if (part > most && (part === 1 || !taken.has(next))) [best, most] = [next, part]
    }
    return best
  })
  // One test may become several in its file, if they all run and between them have all of its lines.
  const parts = indexOf(
    free().filter(({ test }) => test.skips.length === 0 && !test.unannotated),
    ({ file, test }) => test.body.map((line) => `${file.id} ${line}`),
  )
  round(({ file, test }) => {
    const holders = test.body.map((line) => parts.get(`${file.id} ${line}`)?.[0])
    return holders.every(Boolean) ? holders[0] : undefined
  })
  const namesakes = indexOf(unmatched.length > 0 ? arrived : [], ({ test }) => [nameKey(test)])
  round(({ file, test }) => {
    const [namesake] = namesakes.get(nameKey(test)) ?? []
    return namesake?.file === file ? undefined : namesake
  })
  return successors
}

/** `test_adds_two`, `testAddsTwo` and `adds two` are one name. */
function nameKey({ name }: Test): string {
  const words = name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '')
  return words.replace(/^test(?=.)/, '') || name
}

function indexOf<T>(items: readonly T[], keysOf: (item: T) => Iterable<string>): Map<string, T[]> {
  const index = new Map<string, T[]>()
  for (const item of items) {
    for (const key of keysOf(item)) {
      const list = index.get(key)
      if (list) list.push(item)
      else if (key !== '') index.set(key, [item])
    }
  }
  return index
}

function mostFrequent<T>(items: readonly T[]): T[] {
  const counts = new Map<T, number>()
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1)
  const sorted = [...counts].sort(([, a], [, b]) => b - a)
  return sorted.slice(0, MAX_CANDIDATES).map(([item]) => item)
}

const bodies = new WeakMap<Test, Set<string>>()

/** The part of the old test's text that the new one has, or 0 if that is not most of it. */
function likeness(old: Test, next: Test): number {
  const has = bodies.get(next) ?? new Set(next.body)
  bodies.set(next, has)
  const lines = [...new Set(old.body)]
  const common = lines.filter((line) => has.has(line))
  const part = common.join('').length / lines.join('').length
  // Most of the lines will do too, unless those are only the short ones.
  return part > 1 / 2 || (common.length > lines.length / 2 && part > 1 / 3) ? part : 0
}
