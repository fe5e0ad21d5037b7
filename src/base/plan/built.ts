/** What the result of building a run does to the state. */
import { passedOnThisBase } from '../../core/inputs/base.ts'
import { matchesName, type Policy } from '../../policy/index.ts'
import { remember, rest } from './heads.ts'
import { demandsOf } from './line.ts'
import { cutTrain, dropRun, loseBranch, membersOf, restRun } from './runs.ts'
import { nextStepAt } from './schedule.ts'
import {
  type BaseState,
  changed,
  type Member,
  NO_DEMANDS,
  noteSuccess,
  type Run,
  updateEntry,
} from './state.ts'

/** A member that was left out. It conflicts with the base, or with those up to the head `behind`, or GitHub refused it. */
export type LeftOut = Member &
  ({ why: 'base' } | { why: 'member'; behind: string } | { why: 'refused'; message: string })

export type Built =
  /** A lone member contains the tip, so its own CI has tested this very tree. */
  | { kind: 'direct'; tree: string }
  /** `joined` are the new members. There is no commit if they were all left out. */
  | { kind: 'built'; joined: Member[]; leftOut: LeftOut[]; tree: string; commit: string | null }
  | { kind: 'published' }
  | { kind: 'refused'; message: string }
  | { kind: 'branch-moved' | 'branch-deleted' }

/** Whether the run is not needed, provided that its member contains the tip. */
export function maySkipRun({ entries, heads, train }: BaseState, policy: Policy): boolean {
  const [only, more] = train.members
  const entry = only && !more && !only.tree ? entries.get(only.number) : undefined
  if (!entry || !passedOnThisBase(entry) || heads[entry.head]?.failed) return false
  // A job that was skipped on the pull request may run on a push.
  if (entry.idle?.length !== 0) return false
  return policy.merge.train.checks.every((check) =>
    entry.passed.some((name) => matchesName(check, name)),
  )
}

export function afterBuilding(before: BaseState, id: number, built: Built, now: number): BaseState {
  return changed(before, (state) => {
    const run = state.train.runs.find((one) => one.id === id)
    if (run) apply(state, run, built, now)
    const next = nextStepAt(state, now)
    if (next !== null) state.readAt = Math.min(state.readAt ?? Infinity, next)
    noteSuccess(state)
  })
}

function apply(state: BaseState, run: Run, built: Built, now: number): void {
  const { train } = state
  switch (built.kind) {
    case 'direct':
      train.members = train.members.map((member) => ({ ...member, tree: built.tree }))
      run.phase = 'passed'
      state.landing = { run: run.id, phase: 'landing', since: now, members: [...train.members] }
      return
    case 'built':
      noteBuilt(state, run, built, now)
      return
    case 'published':
      run.published = true
      return
    case 'refused': {
      const setback = { code: 'train-refused', message: built.message } as const
      const [shorter] = train.runs
        .filter(({ length }) => length > 0 && length < run.length)
        .sort((a, b) => b.length - a.length)
      if (!shorter || train.failures.length > 0) restRun(state, run, setback, 'refused', now)
      else {
        // GitHub accepted those ahead, so they go on.
        rest(state, membersOf(train, run).slice(shorter.length), setback, now)
        cutTrain(state, shorter.length, 'refused', now)
      }
      return
    }
    default:
      loseBranch(state, run, built.kind, now)
  }
}

function noteBuilt(
  state: BaseState,
  run: Run,
  { joined, leftOut, tree, commit }: Extract<Built, { kind: 'built' }>,
  now: number,
): void {
  const { train } = state
  for (const member of leftOut) {
    if (member.why === 'member') updateEntry(state, member.number, { behind: member.behind })
    else if (member.why === 'refused')
      rest(state, [member], { code: 'train-refused', message: member.message }, now)
    else
      remember(state, member.head, { setback: { code: 'train-conflict' }, tip: state.tip.sha }, now)
  }
  if (!commit) {
    dropRun(state, run, leftOut[0]?.why === 'refused' ? 'refused' : 'conflict', now)
    return
  }
  if (joined.length > 0) {
    train.members = [...train.members.filter((member) => member.tree), ...joined]
    run.length = train.members.length
    run.members = train.members.map(({ number, head }) => ({ number, head }))
    run.demands = demandsOf(state, { ...run, demands: NO_DEMANDS })
  }
  Object.assign(run, { phase: 'testing', since: now, tree, commit })
}
