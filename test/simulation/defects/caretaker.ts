// Once the script has ended, whoever the status calls on does their honest part.
import type { Pull } from '../../github/index.ts'
import { leadsNowhere } from '../oracle/defects/regrets.ts'
import { defectsIn } from './code.ts'
import { statusOf } from './pages.ts'
import { rebaseAsTold } from './stacks.ts'
import type { DefectsStage } from './stage.ts'
import { ON_PULL } from './verbs.ts'

/** After a lost webhook, a status is out of date until the next scheduled look. */
const NOTICED_WITHIN = 10 * 60_000

/** Gives who acted, if anyone did. */
export function takeCare(stage: DefectsStage, pull: Pull) {
  const { cast, reviews, pages, stops, oracle, rules, deploys } = stage
  const status = statusOf(pull)
  if (status?.head.sha !== pull.sha) return undefined
  const { actor, gates } = status
  const frozen = gates.some(({ code }) => code === 'frozen')
  if (frozen && deploys.some(({ lift }) => lift !== 'done')) return undefined
  const onlyMerge =
    stage.history.setup.policy.leaves &&
    (status.state === 'cleared' || gates.some(({ code }) => code === 'awaiting-merge-request'))
  if (rules.honest && !onlyMerge && (actor === 'author' || actor === 'owner')) {
    const mayBeStale = stage.webhooks.disturbed && stage.clock.now() < stage.calmAt + NOTICED_WITHIN
    if (mayBeStale) return undefined
    oracle.report('honest work held', `#${pull.number} waits for its ${actor}: ${status.next}`)
  }

  if (stops.some((stop) => stop.pull === pull && !stop.lifted)) {
    ON_PULL.relent(pull, stage)
    return 'objector'
  }
  if (actor === 'author' && rebaseAsTold(pull, status.next ?? '')) return 'author'
  if (actor === 'author' || (actor === 'owner' && defectsIn(pull.state.head.tree)[0])) {
    if (leadsNowhere(stage, pull.state.base)) ON_PULL.retarget(pull)
    // A moment later, because GitHub's whole seconds cannot order a push and a change of base.
    stage.clock.after(2000, () => {
      if (!stage.open.includes(pull)) return
      ON_PULL.fix(pull, stage)
      ON_PULL.resolve(pull)
    })
    return 'author'
  }
  if (actor === 'reviewer' && cast.approver) {
    for (const by of [cast.approver, cast.objector]) reviews.approve(pull, by)
    return 'reviewer'
  }
  if (actor !== 'owner') return undefined
  pages.load(pull)
  if (onlyMerge) return pages.press(pull, 'merge') && 'owner'
  if (status.next?.includes('"@codex review"')) ON_PULL.askCodex(pull, stage)
  else if (!pages.press(pull, 'unfreeze', 'release', 'round', 'approve')) return undefined
  return 'owner'
}
