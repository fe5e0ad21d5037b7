/** What a webhook says about a check, and how soon that needs a pass. Pure. */
import type { Memory } from './memory.ts'

const SECOND = 1000
const PASSING = ['success', 'neutral', 'skipped']

export interface CheckNews {
  sha: string
  name: string
  conclusion: string | null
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
