import type { Child, PropsWithChildren } from 'hono/jsx'
import { sayReason } from '../../../../core/messages/gates/index.ts'
import type { Policy } from '../../../../policy/index.ts'
import type { BatchOutcome, BatchPhase } from '../../../../services/base.ts'
import type { Repo } from '../../../../store/repos.ts'
import { excerpt } from '../../../../text/quote.ts'
import { count, list } from '../../../../text/words.ts'
import { type BaseStatus, numberOfMerge } from '../../../bases/status.ts'
import type { Reply } from '../../buttons.ts'
import { plainProblem, pullPath, repoPath } from '../shared/format.ts'
import {
  Ago,
  Badge,
  Empty,
  type Look,
  Notice,
  Out,
  Reason,
  ReplyNotice,
  Rows,
  Section,
  Sha,
} from '../shared/parts.tsx'

interface Props extends BaseProps {
  repoUrl: string
  /** Null if no pass has read a valid one. */
  policy: Policy | null
  reply: Reply | null
}

/** `children` are the freezes. */
export function BaseView({ children, ...props }: PropsWithChildren<Props>) {
  const { repo, repoUrl, status, policy, reply, now } = props
  const { name, tip, read_at, problem, health, freezes } = status
  return (
    <>
      <header class="masthead">
        <p class="muted">
          <a href={repoPath(repo)}>
            {repo.owner}/{repo.name}
          </a>{' '}
          / base branch
        </p>
        <h1>{excerpt(name, 300)}</h1>
        <p class="meta">
          {health.state === 'red' && <Badge look={['bad', 'cross']}>Red</Badge>}
          {health.state === 'green' && <Badge look={['good', 'check']}>Green</Badge>}
          {freezes[0] && <Badge look={['warn', 'slash']}>Frozen</Badge>}
          {tip && read_at && (
            <span class="muted">
              <Sha sha={tip} />, read <Ago at={read_at} now={now} />
            </span>
          )}
          <Out url={`${repoUrl}/commits/${name.split('/').map(encodeURIComponent).join('/')}`}>
            Open on GitHub
          </Out>
        </p>
      </header>
      {reply && <ReplyNotice reply={reply} />}
      {problem && (
        <Notice look={['bad', 'alert']}>
          Clearhead cannot read the state of this branch. {plainProblem(problem)}
        </Notice>
      )}
      {policy?.mode === 'observe' && (
        <Notice look={['info', 'eye']}>
          The mode is observe, so nothing on this page stops anyone from merging.
        </Notice>
      )}
      {!repo.active && (
        <Notice look={['warn', 'alert']}>The App no longer runs on this repository.</Notice>
      )}
      <div class="columns split">
        <div>
          <Section title="Health">
            <Health {...props} />
          </Section>
        </div>
        <aside class="near">{children}</aside>
        <div>
          <Train {...props} />
          {!problem && <Waiting {...props} />}
          <SetAside {...props} />
          <UpdateTurn {...props} />
          <RecentBatches {...props} />
        </div>
      </div>
    </>
  )
}

function Health(props: Props) {
  const { status, policy, repoUrl } = props
  const { state, failing, merges_since_green: merges } = status.health
  if (state === 'green')
    return <Notice look={['good', 'check']}>No required check is failing on this branch.</Notice>
  if (state !== 'red') return <Empty>{whyNoHealth(props, policy)}</Empty>
  const items = merges.map((merge) => {
    const number = numberOfMerge(merge)
    return (
      <li>
        {number ? (
          <PullLink {...props} number={number} />
        ) : (
          <Out url={`${repoUrl}/commit/${merge}`}>
            <Sha sha={merge} />
          </Out>
        )}
      </li>
    )
  })
  return (
    <>
      <Notice look={['bad', 'cross']}>
        {list(failing)} failed. Only a fix lands until the branch is green.
        {items[0] && ' These merged since it was last green:'}
      </Notice>
      {items[0] && <Rows items={items} shown={5} />}
    </>
  )
}

function whyNoHealth({ status }: BaseProps, policy: Policy | null): string {
  const { health, read_at, problem } = status
  if (problem) return 'Unknown.'
  if (health.state === 'unwatched' || (!read_at && !policy?.merge.pause_on_red))
    return "Clearhead does not watch this branch's CI, because the policy does not set merge.pause_on_red."
  return read_at
    ? 'Unknown, because GitHub does not say which workflow runs belong to this branch. An owner must grant the App Actions: read.'
    : 'Not read yet. Clearhead starts to watch a branch when a pull request into it opens.'
}

// The running batch, the recent ones, and why there is none.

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

function Train(props: BaseProps & { policy: Policy | null }) {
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

function RecentBatches(props: BaseProps) {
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

// The lists of pull requests on a base's page.

interface BaseProps {
  repo: Repo
  status: BaseStatus
  now: number
}

function PullLink({ repo, status, number }: BaseProps & { number: number }) {
  return (
    <a href={pullPath(repo, number)}>
      <span class="muted">#{number}</span>{' '}
      <span class="title">{excerpt(status.titles[number] ?? '', 200)}</span>
    </a>
  )
}

function PullNumbers({ repo, status, numbers }: BaseProps & { numbers: number[] }) {
  const links = numbers.map(
    (number, index): Child => [
      index > 0 ? ', ' : '',
      <a href={pullPath(repo, number)} title={excerpt(status.titles[number] ?? '', 200)}>
        #{number}
      </a>,
    ],
  )
  return <span class="numbers">{links}</span>
}

function Waiting(props: BaseProps) {
  const { status, now } = props
  const { waiting, batch } = status
  if (waiting.length === 0)
    return (
      <Section title="Waiting to land">
        <Empty>{batch ? 'Nobody waits behind the batch.' : 'Nobody is in line.'}</Empty>
      </Section>
    )
  // A pull request's check counts the batch's members as ahead of it too.
  const first = 1 + (batch?.members.filter(({ landed }) => !landed).length ?? 0)
  const items = waiting.map(({ number, sha, priority, since }, index) => (
    <li class="place">
      <span class="muted">{first + index}</span>
      <div>
        <PullLink {...props} number={number} />{' '}
        {priority && <Badge look={['urgent', 'tag']}>Priority</Badge>}
        <p class="muted small">
          <Sha sha={sha} />, joined the line <Ago at={since} now={now} />
        </p>
      </div>
    </li>
  ))
  return (
    <Section title="Waiting to land" note={`${count(waiting.length, 'pull request')}, in order`}>
      <Rows items={items} shown={10} />
    </Section>
  )
}

/** A setback's reason ends with the address of the batch's checks, if it had any. */
const CI_URL = /\. See (https?:\/\/\S+\/checks)$/

function SetAside(props: BaseProps) {
  const { set_aside } = props.status
  if (set_aside.length === 0) return null
  const items = set_aside.map(({ number, reason }) => (
    <li>
      <PullLink {...props} number={number} />
      <p class="muted small">
        <Reason text={reason} ciUrl={CI_URL.exec(reason)?.[1] ?? null} />
      </p>
    </li>
  ))
  return (
    <Section title="Set aside" note="Each one's page says who must act">
      <Rows items={items} shown={5} />
    </Section>
  )
}

function UpdateTurn(props: BaseProps) {
  const turn = props.status.update_turn
  if (!turn) return null
  const holder = (
    <li>
      <PullLink {...props} number={turn.number} />
      <p class="muted small">
        It has the turn, which ends <Ago at={turn.until} now={props.now} /> at the latest.
      </p>
    </li>
  )
  const next = (
    <li>
      Next: <PullNumbers {...props} numbers={turn.waiting} />
    </li>
  )
  return (
    <Section title="Update turn" note="One branch is brought up to date at a time">
      <Rows items={turn.waiting[0] ? [holder, next] : [holder]} />
    </Section>
  )
}
