// An oracle excuses some merges that Clearhead could not have prevented. A fault in the product could hide
// behind such an excuse, so each has a rate, and a run fails if it uses one far more often.
import type { Kind } from './history.ts'
import { totals } from './simulate.ts'

/** Uses in 10,000 histories. An excuse that is not listed is expected once. */
const RATES: Partial<Record<Kind, Record<string, number>>> = {
  ordinary: { 'changed after the last read': 310, 'erased unannounced': 51, 'API lag': 16 },
  hostile: {
    'changed after the last read': 212,
    'source left before the first read': 33,
    'label renamed unannounced': 12,
    'erased unannounced': 7,
    'earlier pull request unknown': 7,
    'reopened unannounced': 4,
  },
  base: {
    'a landing differed from the merge': 639,
    'changed since it joined the batch': 378,
    'interrupted batch': 367,
    'changed after the last read': 56,
    'a foreign commit after the last read': 39,
    'blamed behind a run that skipped the check': 17,
    'turned red unannounced': 12,
    'a branch that cannot be proved its own': 8,
  },
  defects: {
    'cancelled before any job had started': 68,
    'the file changed and the defect stayed': 56,
    'other pull request never read': 11,
  },
}

/** Twice the rate, and a margin that chance does not reach even in a short run. */
export function overusedExcuses(kind: Kind, results: Parameters<typeof totals>[0]) {
  // The loop's histories are ordinary ones with a fixer.
  const rates = RATES[kind === 'loop' ? 'ordinary' : kind]
  return Object.entries(totals(results)).flatMap(([name, used]) => {
    if (!name.startsWith('excused: ')) return []
    const expected = ((rates?.[name.slice('excused: '.length)] ?? 1) * results.length) / 10_000
    const most = Math.floor(2 * expected + 4 * Math.sqrt(expected) + 3)
    return used > most ? `"${name}" was used ${used} times, and at most ${most} are expected.` : []
  })
}
