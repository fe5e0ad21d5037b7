import type { PropsWithChildren } from 'hono/jsx'
import type { Policy } from '../../../../policy/index.ts'
import { excerpt } from '../../../../text/quote.ts'
import { list } from '../../../../text/words.ts'
import { numberOfMerge } from '../../../bases/status.ts'
import type { Reply } from '../../buttons.ts'
import { plainProblem, repoPath } from '../shared/format.ts'
import {
  Ago,
  Badge,
  Empty,
  Notice,
  Out,
  Reason,
  ReplyNotice,
  Rows,
  Section,
  Sha,
} from '../shared/parts.tsx'
import { type BaseProps, PullLink, PullNumbers } from './links.tsx'
import { Line, RecentRuns, Train } from './train.tsx'

interface Props extends BaseProps {
  repoUrl: string
  /** Null if no pass has read a valid one. */
  policy: Policy | null
  reply: Reply | null
  /** The open pull requests into this base that a freeze holds. */
  frozenOut: number[]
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
      {!status.tracked && freezes.length === 0 && (
        <Notice look={['info', 'eye']}>
          Clearhead keeps nothing for a branch of this name, and has not checked that it exists.
        </Notice>
      )}
      {status.untested_tip && status.batch?.phase !== 'landing' && (
        <Notice look={['warn', 'alert']}>
          A landing stopped between two members of a run, so CI has not tested this branch's tip on
          the train.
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
          {!problem && <Line {...props} />}
          <SetAside {...props} />
          <UpdateTurn {...props} />
          <RecentRuns {...props} />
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
    return "Clearhead does not watch this branch's CI. The policy did not set merge.pause_on_red when Clearhead last read it."
  if (health.state === 'untried')
    return "Unknown, because CI has finished no required check on this branch's latest commits. CI must run on a push to it."
  return read_at
    ? 'Unknown, because GitHub does not say which workflow runs belong to this branch. An owner must grant the App Actions: read.'
    : 'Not read yet. Clearhead starts to watch a branch when a pull request into it opens.'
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
