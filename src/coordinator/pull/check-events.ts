/** What a webhook says about a check, and how soon that needs a pass. Pure. */

import { isSuiteKey, passed, sameContext } from '../../clearance/inputs/checks.ts'
import { matchesName } from '../../policy/index.ts'
import type { CheckEvent } from '../../services/wake.ts'
import { SECOND } from '../../util/durations.ts'
import type { LastPass } from '../state/memory.ts'

/**
 * How soon a check's event needs a pass, or null for never. An event that leaves `ci` waiting only changes
 * some words, so it is collected for a while. `finished` includes this event.
 */
export function checkDelay(
  event: CheckEvent,
  lastPass: LastPass | undefined,
  finished: CheckEvent[],
  running: boolean,
): number | null {
  if (event.suite && !suiteMatters(event, lastPass)) return null
  if (event.sha !== lastPass?.sha) return event.conclusion ? 0 : SECOND
  const { matter, awaited } = lastPass.checks
  if (matter && event.suite) return matter.length > 0 ? 0 : null
  if (event.suite && !awaited.includes(event.name)) return 0
  // A status's context may differ in letter case from the name that a rule gives it.
  const name = event.name.toLowerCase()
  if (matter && !matter.some((pattern) => matchesName(pattern.toLowerCase(), name))) return null
  if (running) return event.conclusion ? 0 : SECOND
  if (!event.conclusion && awaited.includes(event.name)) return 30 * SECOND
  if (event.conclusion && !passed(event)) return 0
  const left = awaited.filter((name) => !finished.some((check) => sameContext(check.name, name)))
  // A required check needs only its own result, and not the end of its suite.
  if (left.every((name) => matter && isSuiteKey(name))) return 0
  return matter && !awaited.includes(event.name) ? SECOND : 30 * SECOND
}

/** The end of most suites says nothing that their check runs have not said, and must cost no pass. */
function suiteMatters(event: CheckEvent, lastPass: LastPass | undefined): boolean {
  // A suite that is not awaited itself may replace one that is.
  if (lastPass?.checks.awaited.some(isSuiteKey)) return true
  return !passed(event) && (event.suite?.runs === 0 || !lastPass?.checks.matter)
}
