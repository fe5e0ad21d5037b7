// Whether those whom the train blames deserve it. Only the simulation knows which trees are really broken.
import type { Pull } from '../../../github/index.ts'
import type { BaseStage } from '../../base/stage.ts'
import { query } from '../../platform/database.ts'

/** What Clearhead last told people about the pull request. */
export function statusOf(pull: Pull) {
  const [row] = query('select status from pulls where number = ?', [pull.number])
  const { actor, head, gates = [] } = JSON.parse(row?.status ?? '{}') ?? {}
  const blamed = head?.sha === pull.sha && gates.some(({ code }) => code === 'train-failed')
  return { actor, blamed }
}

/** Gives why the pull request should not have been blamed. */
export function wrongBlame({ oracle, outcomes, history }: BaseStage, pull: Pull) {
  const ending = oracle.batches.all.filter(
    ({ members }) => members.at(-1)?.head === pull.state.head,
  )
  const failures = ending.flatMap((batch) =>
    batch
      .runs()
      .filter(({ result }) => result === 'failure')
      .map((run) => ({ batch, how: outcomes.get(run)?.how })),
  )
  if (failures.length < 2) return 'although it had not failed twice'
  if (failures.some(({ batch }) => batch.sound.at(-2) && !batch.sound.at(-1))) return
  if (
    failures.some(({ how }) => how === 'flaky') &&
    failures.some(({ batch }) => batch.sound.at(-1))
  )
    return
  // If those ahead passed without starting the check, nothing can show that it was failing anyway.
  const unstarted = oracle.batches.all.some((batch) =>
    batch.runs().some(({ results }) => results.e2e === 'skipped'),
  )
  if (history.setup.rules.filtered && unstarted)
    return void oracle.excused.push('blamed behind a run that skipped the check')
  return failures.some(({ how }) => how === 'down')
    ? 'for an outage'
    : 'for a base that was broken already'
}
