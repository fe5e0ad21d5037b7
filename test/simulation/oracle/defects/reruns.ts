// What people would regret about a re-run that Clearhead asked for. Each gives luck another chance.
import type { Run } from '../../defects/ci.ts'
import type { DefectsStage } from '../../defects/stage.ts'

/** `headSeenAt` is the latest time at which Clearhead can have read the head. */
export function regretOfRerun({ ci, history }: DefectsStage, run: Run, headSeenAt: number) {
  const { suite, pull, failedJob } = run
  if (!history.setup.policy.retry) return 'the policy has no ci.retry'
  if (!pull) return "it is another branch's run"
  if (failedJob !== 'unit' && !run.cancelledByRerun)
    return `${failedJob} failed first, and nobody called it flaky`
  const tries = ci.runs.filter((one) => one.pull === pull && one.suite.sha === suite.sha)
  if (tries.flatMap((one) => one.suite.reruns ?? []).length > 1) return 'it had its second try'
  // A re-run on an old head can cancel the run on the new one.
  const heads = pull.heads.filter(({ at }) => at < headSeenAt)
  return heads.at(-1)?.sha === suite.sha ? undefined : 'the head had moved'
}
