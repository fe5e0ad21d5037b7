/** The line, the runs that test it, and the runs that have ended. */
import { sayReason } from '../../../../core/messages/gates/index.ts'
import type { Policy } from '../../../../policy/index.ts'
import type { RunOutcome, RunPhase, RunSummary } from '../../../../services/base.ts'
import { count } from '../../../../text/words.ts'
import type { BaseStatus } from '../../../bases/status.ts'
import { Ago, Badge, Empty, type Look, Notice, Out, Rows, Section, Sha } from '../shared/parts.tsx'
import { type BaseProps, PullLink, PullNumbers } from './links.tsx'

const BUSY: Look = ['warn', 'clock']
const GOOD: Look = ['good', 'check']
const DROPPED: Look = ['plain', 'slash']

const PHASES: Record<RunPhase, [Look, string]> = {
  building: [BUSY, 'Building'],
  testing: [BUSY, 'Testing'],
  passed: [GOOD, 'Passed'],
  failed: [['bad', 'cross'], 'Failed'],
  stalled: [['warn', 'alert'], 'Stalled'],
  rereading: [GOOD, 'Passed'],
  landing: [['info', 'merge'], 'Landing'],
}

const OUTCOMES: Record<RunOutcome, [Look, string, string]> = {
  landed: [['info', 'merge'], 'Landed', ''],
  passed: [GOOD, 'Passed', ''],
  overtaken: [DROPPED, 'Overtaken', 'A longer run passed first, and landed its members.'],
  failed: [['bad', 'cross'], 'Failed', 'CI did not pass.'],
  stalled: [['warn', 'alert'], 'Stalled', 'A check never reported, or was skipped.'],
  refused: [['warn', 'alert'], 'Refused', 'GitHub refused to build it.'],
  conflict: [['bad', 'cross'], 'Conflict', 'Its new members had conflicts.'],
  'member-changed': [DROPPED, 'Dropped', 'A member got a new head or stopped being cleared.'],
  'member-failed': [DROPPED, 'Dropped', 'A member failed CI, and left the line.'],
  'made-way': [DROPPED, 'Dropped', 'A more urgent pull request went first.'],
  'base-moved': [DROPPED, 'Dropped', 'Someone else moved the base.'],
  'branch-moved': [DROPPED, 'Dropped', 'Someone else moved its branch.'],
  'branch-deleted': [DROPPED, 'Dropped', 'Someone deleted its branch.'],
  'other-tree': [['bad', 'alert'], 'Raced', 'A landing left a tree that CI had not tested.'],
  interrupted: [DROPPED, 'Dropped', 'It was interrupted.'],
}

const MOST_DRAWN = 40

export function Train(props: BaseProps & { policy: Policy | null }) {
  const { status, policy } = props
  const { runs, train, one_at_a_time, name: base } = status
  return (
    <Section title="Train" note={runs.length > 0 ? count(runs.length, 'run') : undefined}>
      {(train === 'strict' || train === 'queue') && (
        <Notice look={['warn', 'alert']}>
          {sayReason({ code: `train-off-${train}`, base }).reason}
        </Notice>
      )}
      {one_at_a_time && (
        <Notice look={['warn', 'alert']}>
          Runs go one at a time, because a new run cancelled an older one. Add the branch's name to
          the workflow's concurrency group.
        </Notice>
      )}
      {runs.length > 0 ? (
        <Rows items={runs.map((run) => <Run {...props} run={run} />)} shown={12} />
      ) : (
        (train === 'on' || train === 'off') && <Empty>{whyNoRun(status, policy)}</Empty>
      )}
    </Section>
  )
}

/** Its bar has a cell for each place in line, filled as far as the run reaches. */
function Run(props: BaseProps & { run: RunSummary }) {
  const { status, run, now } = props
  const [look, word] = PHASES[run.phase]
  const numbers = run.members.flatMap(({ number, landed }) => (landed ? [] : number))
  const cells = status.line
    .slice(0, MOST_DRAWN)
    .map(({ number }) => <i class={numbers.includes(number) ? 'held' : undefined} />)
  return (
    <li class="entry">
      <Badge look={look}>{word}</Badge>
      <div class="run">
        <p>
          Run {run.id}: <Members {...props} numbers={numbers} />{' '}
          {run.url && <Out url={run.url}>See its CI</Out>}
        </p>
        <div class={`reach ${look[0]}`} aria-hidden="true">
          {cells}
        </div>
        <p class="muted small">
          Began <Ago at={run.since} now={now} />
          {run.branch && (
            <>
              , on <code>{run.branch}</code>
            </>
          )}
        </p>
      </div>
    </li>
  )
}

function Members(props: BaseProps & { numbers: number[] }) {
  return props.numbers.length > 0 ? <PullNumbers {...props} /> : <span>the base alone</span>
}

function whyNoRun(
  { train, read_at, problem, long_lived }: BaseStatus,
  policy: Policy | null,
): string {
  if (problem) return 'Unknown.'
  if (!(policy ? policy.merge.train.enabled : train === 'on'))
    return 'The train is off. The policy did not set merge.train.enabled when Clearhead last read it.'
  if (policy && policy.mode !== 'merge')
    return `The train is off. It runs only in the mode merge, and the mode was ${policy.mode} when Clearhead last read the policy.`
  if (long_lived === false)
    return 'This branch has no train, because it is not long-lived. To give it one, add it to merge.long_lived.'
  return read_at ? 'No run is going.' : 'Clearhead has not read a branch of this name yet.'
}

/** `frozenOut` are the open pull requests that a freeze holds, whether or not they stand in line. */
export function Line(props: BaseProps & { frozenOut: number[] }) {
  const { status, now } = props
  const { line, waits_for } = status
  const others = props.frozenOut.filter((number) => !line.some((one) => one.number === number))
  const items = line.map(({ number, sha, priority, since, run, expected_at }, index) => (
    <li class="place">
      <span class="muted">{index + 1}</span>
      <div>
        <PullLink {...props} number={number} />{' '}
        {priority && <Badge look={['urgent', 'tag']}>Priority</Badge>}
        <p class="muted small">
          <Sha sha={sha} />, joined <Ago at={since} now={now} />
          {run !== null && `, in run ${run}`}
          {expected_at && <Expected at={expected_at} now={now} />}
        </p>
      </div>
    </li>
  ))
  const note = line.length > 0 ? `${count(line.length, 'pull request')}, in order` : undefined
  return (
    <Section title="Waiting to land" note={note}>
      {waits_for && <Notice look={BUSY}>{waits_for.reason}</Notice>}
      {line.length > 0 && <Rows items={items} shown={10} />}
      {others.length > 0 && (
        <Notice look={['warn', 'slash']}>
          The freeze holds <PullNumbers {...props} numbers={others} />.
        </Notice>
      )}
      {line.length + others.length === 0 && <Empty>Nobody is in line.</Empty>}
    </Section>
  )
}

function Expected({ at, now }: { at: string; now: number }) {
  if (Date.parse(at) < now + 60_000) return <span>, expected to land at any moment</span>
  return (
    <span>
      , expected to land <Ago at={at} now={now} />
    </span>
  )
}

export function RecentRuns(props: BaseProps) {
  const { recent } = props.status
  if (recent.length === 0) return null
  const items = recent.map(({ id, members, outcome, url, at }) => {
    const [look, word, meaning] = OUTCOMES[outcome]
    return (
      <li class="entry">
        <Badge look={look}>{word}</Badge>
        <div>
          <p>
            Run {id}: <Members {...props} numbers={members} />
          </p>
          <p class="muted small">
            {meaning} Ended <Ago at={at} now={props.now} />.{' '}
            {url && <Out url={url}>See its CI</Out>}
          </p>
        </div>
      </li>
    )
  })
  return (
    <Section title="Recent runs" note="newest first">
      <Rows items={items} shown={5} />
    </Section>
  )
}
