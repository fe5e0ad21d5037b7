/** When to look again. Pure. */
import type { Memory } from './memory.ts'
import type { CheckNews } from './wake.ts'

const SECOND = 1000
const MINUTE = 60 * SECOND
const PASSING = ['success', 'neutral', 'skipped']

/** After the nth failed pass in a row. */
export function failureDelay(failures: number): number {
  return Math.min(2 ** failures * SECOND, 5 * MINUTE)
}

/** After GitHub's nth refusal of one merge. */
export function refusalDelay(count: number): number {
  return Math.min(5 * 3 ** (count - 1) * SECOND, 15 * MINUTE)
}

/** While GitHub lags behind itself. `urgent` when nothing else holds the pull request. */
export function lagDelay(lags: number, urgent: boolean): number {
  const step = Math.min(lags, 20)
  return urgent ? Math.round(SECOND * 1.5 ** step) : 5 * SECOND * 2 ** step
}

/** Some changes have no webhook and any webhook can be lost, so no open pull request sleeps for good. */
export function heartbeatDelay(unchangedFor: number): number {
  return Math.min(Math.max(unchangedFor, 2 * MINUTE), 6 * 60 * MINUTE)
}

export function pollDelay(awaitedFor: number): number {
  if (awaitedFor < 10 * MINUTE) return 15 * SECOND
  return Math.min(awaitedFor / 10, 30 * MINUTE)
}

/**
 * How soon a check's news needs a pass; null if never. News that leaves `ci` waiting only changes
 * some words, so it is collected for a while. `finished` includes this news.
 */
export function checkDelay(
  news: CheckNews,
  seen: Memory['seen'],
  finished: CheckNews[],
  running: boolean,
): number | null {
  if (news.sha !== seen?.sha) return news.conclusion ? 0 : SECOND
  const { matter, awaited } = seen.checks
  if (matter && !matter.includes(news.name)) return null
  if (running) return news.conclusion ? 0 : SECOND
  if (!news.conclusion && awaited.includes(news.name)) return 30 * SECOND
  if (news.conclusion && !PASSING.includes(news.conclusion)) return 0
  const left = awaited.filter((name) => !finished.some((check) => check.name === name))
  if (left.length === 0) return 0
  return matter && !awaited.includes(news.name) ? SECOND : 30 * SECOND
}
