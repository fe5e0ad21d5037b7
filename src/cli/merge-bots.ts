/** Finds the checks of the merge bot that a team is leaving. They stop reporting once that bot is gone. */
import { isApp } from '../core/inputs/account.ts'
import type { Check } from '../core/inputs/checks.ts'
import type { Snapshot } from '../core/inputs/snapshot.ts'

/** Apps that gate or queue merges, and test nothing. */
const APPS =
  /^(?:mergify|kodiakhq|bulldozer|policy-bot|graphite-app|aviator-app|bors|mergeable|pullapprove\d*)\[bot\]$/

/** These merge, and run real CI too. */
const ALSO_CI = ['github-actions[bot]', 'trunk-io[bot]']

/** Such gates where they run as a workflow, under a person's token, or in an App that also runs CI. */
const NAMES = [
  /^(?:enable[ _-])?(?:dependabot[ _-])?auto[ _-]?merge$/i,
  /^(?:tide|bors|policy-bot: .*|Trunk Merge Queue.*)$/,
  // Mergepath's.
  /^(?:Label Gate|Self-Review Required|Merge clearance gate)$/,
  /^(?:Codex P1 unresolved threads|CodeRabbit unresolved blocking findings)$/,
]

/** Gives a test for whether a check is a merge bot's. */
export function mergeBotTest(snapshots: Snapshot[]): (check: Check) => boolean {
  // An App that merges other people's pull requests is a merge bot, whatever its name.
  const mergers = snapshots.flatMap(({ pull: { merged, author } }) =>
    merged &&
    isApp(merged.by) &&
    !ALSO_CI.includes(merged.by.login) &&
    merged.by.login !== author.login
      ? merged.by.login
      : [],
  )
  return ({ name, by }) =>
    APPS.test(by.login) || mergers.includes(by.login) || NAMES.some((one) => one.test(name))
}
