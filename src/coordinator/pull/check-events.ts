/** What a webhook says about a check, and how soon that needs a pass. Pure. */
import { isSuiteKey, passed } from '../../clearance/inputs/checks.ts'
import type { Memory } from '../state/memory.ts'

const SECOND = 1000

export interface CheckEvent {
  sha: string
  name: string
  conclusion: string | null
  /** Set when the news is of a whole check suite. `name` is then its `suiteKey`. */
  suite?: { runs: number }
}

/**
 * How soon a check's news needs a pass; null if never. News that leaves `ci` waiting only changes
 * some words, so it is collected for a while. `finished` includes this news.
 */
export function checkDelay(
  news: CheckEvent,
  seen: Memory['seen'],
  finished: CheckEvent[],
  running: boolean,
): number | null {
  if (news.suite && !suiteMatters(news, seen)) return null
  if (news.sha !== seen?.sha) return news.conclusion ? 0 : SECOND
  const { matter, awaited } = seen.checks
  if (matter && news.suite) return matter.length > 0 ? 0 : null
  if (news.suite && !awaited.includes(news.name)) return 0
  if (matter && !matter.includes(news.name)) return null
  if (running) return news.conclusion ? 0 : SECOND
  if (!news.conclusion && awaited.includes(news.name)) return 30 * SECOND
  if (news.conclusion && !passed(news)) return 0
  const left = awaited.filter((name) => !finished.some((check) => check.name === name))
  // A required check needs only its own result, and not the end of its suite.
  if (left.every((name) => matter && isSuiteKey(name))) return 0
  return matter && !awaited.includes(news.name) ? SECOND : 30 * SECOND
}

/** The end of most suites says nothing that their check runs have not said, and must cost no pass. */
function suiteMatters(news: CheckEvent, seen: Memory['seen']): boolean {
  // A suite that is not awaited itself may replace one that is.
  if (seen?.checks.awaited.some(isSuiteKey)) return true
  return !passed(news) && (news.suite?.runs === 0 || !seen?.checks.matter)
}
