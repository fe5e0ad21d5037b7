/** Finds where a test went: to a new test with its name, or else to one with its body. */
import type { Test } from './outline.ts'

interface Placed<Place> {
  test: Test
  place: Place
}

/** How many new tests are tried for one line. A line that more of them share says little. */
const MAX_CANDIDATES = 16

/** `test_adds_two`, `testAddsTwo` and `adds two` are one name. */
function nameKey({ name }: Test): string {
  const words = name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '')
  return words.replace(/^test(?=.)/, '') || name
}

const weight = (lines: Iterable<string>) => [...lines].reduce((sum, line) => sum + line.length, 0)

/** A test that loses its annotation keeps its name and body, but no longer runs. */
const canSucceed = (old: Test, next: Test) => old.unannotated || !next.unannotated

function addTo<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key)
  if (list) list.push(value)
  else lists.set(key, [value])
}

export class Successors<Place> {
  readonly #byPlaceAndName = new Map<Place, Map<string, Placed<Place>[]>>()
  readonly #byName = new Map<string, Placed<Place>[]>()
  readonly #taken = new Set<Test>()
  readonly #all: Placed<Place>[]

  constructor(arrived: readonly (readonly [Place, readonly Test[]])[]) {
    this.#all = arrived.flatMap(([place, tests]) => tests.map((test) => ({ test, place })))
    // Reversed, so that `pop` takes namesakes in the order of the file.
    for (const placed of this.#all.toReversed()) {
      const here = this.#byPlaceAndName.get(placed.place) ?? new Map()
      this.#byPlaceAndName.set(placed.place, here)
      const key = nameKey(placed.test)
      addTo(here, key, placed)
      if (key) addTo(this.#byName, key, placed)
    }
  }

  /** The successor of each test that has one. */
  match(left: readonly (readonly [Place, readonly Test[]])[]): Map<Test, Placed<Place>> {
    const moves = new Map<Test, Placed<Place>>()
    let unmatched = left.flatMap(([place, tests]) => tests.map((test) => ({ test, place })))
    const round = (find: (old: Placed<Place>) => Placed<Place> | undefined) => {
      unmatched = unmatched.filter((old) => {
        const next = find(old)
        if (!next || !canSucceed(old.test, next.test)) return true
        moves.set(old.test, next)
        this.#taken.add(next.test)
        return false
      })
    }
    round(({ test, place }) => this.#take(this.#byPlaceAndName.get(place)?.get(nameKey(test))))
    round(({ test }) => this.#take(this.#byName.get(nameKey(test))))
    if (unmatched.length === 0) return moves

    const byBody = new Map<string, Placed<Place>[]>()
    const byLine = new Map<string, Placed<Place>[]>()
    const byPlace = new Map<Place, Map<string, Placed<Place>[]>>()
    for (const placed of this.#all) {
      if (this.#taken.has(placed.test)) continue
      const here = byPlace.get(placed.place) ?? new Map()
      byPlace.set(placed.place, here)
      addTo(here, placed.test.body.join(''), placed)
      if (placed.test.body.length > 0) addTo(byBody, placed.test.body.join(''), placed)
      for (const line of new Set(placed.test.body)) addTo(byLine, line, placed)
    }
    round(({ test, place }) => this.#take(byPlace.get(place)?.get(test.body.join(''))))
    round(({ test }) => this.#take(byBody.get(test.body.join(''))))
    round(({ test }) => this.#mostAlike(test, byLine))
    // Several tests may become one, if it has their name or all of their lines.
    const names = new Map(this.#all.map((placed) => [nameKey(placed.test), placed]))
    names.delete('')
    round(({ test, place }) => {
      const namesake = names.get(nameKey(test))
      return namesake?.place === place ? undefined : namesake
    })
    return moves
  }

  #take(candidates: Placed<Place>[] = []): Placed<Place> | undefined {
    let next = candidates.pop()
    while (next && this.#taken.has(next.test)) next = candidates.pop()
    return next
  }

  /** A new test that has all of this one's lines, or one that has most of them and succeeds no other. */
  #mostAlike(test: Test, byLine: Map<string, Placed<Place>[]>): Placed<Place> | undefined {
    const lines = new Set(test.body)
    const shared = new Map<Placed<Place>, number>()
    for (const line of lines) {
      for (const placed of byLine.get(line)?.slice(0, MAX_CANDIDATES) ?? [])
        shared.set(placed, (shared.get(placed) ?? 0) + line.length)
    }
    const whole = weight(lines)
    let best: Placed<Place> | undefined
    let most = whole / 2
    for (const [placed, amount] of shared) {
      if (amount > most && (amount === whole || !this.#taken.has(placed.test)))
        [best, most] = [placed, amount]
    }
    return best
  }
}
