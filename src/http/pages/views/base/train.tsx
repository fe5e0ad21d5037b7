/** The running batch, the recent ones, and why there is none. */
import { sayReason } from '../../../../clearance/messages/gates/index.ts'
import type { Policy } from '../../../../policy/index.ts'
import type { BatchOutcome, BatchPhase } from '../../../../services/base.ts'
import type { BaseStatus } from '../../../bases/status.ts'
import { Ago, Badge, Empty, type Look, Notice, Out, Rows, Section, Sha } from '../shared/parts.tsx'
import { type BaseProps, PullLink, PullNumbers } from './pulls.tsx'

const BUSY: Look = ['warn', 'clock']
const DROPPED: Look = ['plain', 'slash']

const PHASES: Record<BatchPhase, [Look, string, string]> = {
  boarding: [BUSY, 'Boarding', 'Clearhead checks that each member is still cleared.'],
  building: [BUSY, 'Building', 'Clearhead merges the members on a branch of its own.'],
  testing: [BUSY, 'Testing', 'CI runs on the members together.'],
  passed: [['good', 'check'], 'Passed', 'CI passed. The batch lands when the freeze ends.'],
  rereading: [['good', 'check'], 'Passed', 'CI passed. Clearhead reads each member again.'],
  landing: [['info', 'merge'], 'Landing', 'The members land one at a time.'],
}

const OUTCOMES: Record<BatchOutcome, [Look, string, string]> = {
  landed: [['info', 'merge'], 'Landed', ''],
  failed: [['bad', 'cross'], 'Failed', 'CI failed.'],
  stalled: [['warn', 'alert'], 'Stalled', 'It could not finish, and nobody is blamed.'],
  refused: [['warn', 'alert'], 'Refused', 'GitHub refused to build it.'],
  conflict: [['bad', 'cross'], 'Conflict', 'It conflicted with the base.'],
  'member-changed': [DROPPED, 'Dropped', 'A member got a new head or stopped being cleared.'],
  'base-moved': [DROPPED, 'Dropped', 'Someone else moved the base.'],
  'branch-moved': [DROPPED, 'Dropped', 'Someone else moved its branch.'],
  'branch-deleted': [DROPPED, 'Dropped', 'Someone deleted its branch.'],
  'other-tree': [['bad', 'alert'], 'Raced', 'A landing left a tree that CI had not tested.'],
  interrupted: [DROPPED, 'Dropped', 'It was interrupted.'],
}

export function Train(props: BaseProps & { policy: Policy | null }) {
  const { status, policy, now } = props
  const { batch, train, name: base } = status
  if (!batch)
    return (
      <Section title="Train">
        {train === 'strict' || train === 'queue' ? (
          <Notice look={['warn', 'alert']}>
            {sayReason({ code: `train-off-${train}`, base }).reason}
          </Notice>
        ) : (
          <Empty>{whyNoBatch(status, policy)}</Empty>
        )}
      </Section>
    )
  const [look, word, meaning] = PHASES[batch.phase]
  const head = (
    <li class="entry">
      <Badge look={look}>{word}</Badge>
      <div>
        <p>
          {meaning} {batch.url && <Out url={batch.url}>See its CI</Out>}
        </p>
        <p class="muted small">
          This step began <Ago at={batch.since} now={now} />
          {batch.branch && (
            <>
              , on <code>{batch.branch}</code>
            </>
          )}
        </p>
      </div>
    </li>
  )
  const members = batch.members.map(({ number, sha, landed }) => (
    <li class="line">
      <PullLink {...props} number={number} />
      {landed ? <Badge look={['info', 'merge']}>Landed</Badge> : <Sha sha={sha} />}
    </li>
  ))
  return (
    <Section title="Train" note={`Batch ${batch.id}`}>
      <Rows items={[head, ...members]} shown={9} />
    </Section>
  )
}

function whyNoBatch({ train, read_at, problem }: BaseStatus, policy: Policy | null): string {
  if (problem) return 'Unknown.'
  if (!(read_at ? train === 'on' : policy?.merge.train.enabled))
    return 'The train is off, because the policy does not set merge.train.enabled.'
  if (policy && policy.mode !== 'merge')
    return `The train is off, because the mode is ${policy.mode}. It runs only in the mode merge.`
  return read_at ? 'No batch is running.' : 'Clearhead has not read a branch of this name yet.'
}

export function RecentBatches(props: BaseProps) {
  const { recent } = props.status
  if (recent.length === 0) return null
  const items = recent.map(({ id, members, outcome, url, at }) => {
    const [look, word, meaning] = OUTCOMES[outcome]
    return (
      <li class="entry">
        <Badge look={look}>{word}</Badge>
        <div>
          <p>
            Batch {id}: <PullNumbers {...props} numbers={members} />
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
    <Section title="Recent batches" note="newest first">
      <Rows items={items} shown={5} />
    </Section>
  )
}
