import type { PropsWithChildren } from 'hono/jsx'
import type { Policy } from '../../../../policy/index.ts'
import { excerpt } from '../../../../text/quote.ts'
import { list } from '../../../../text/words.ts'
import { numberOfMerge } from '../../../bases/status.ts'
import type { Reply } from '../../buttons.ts'
import { plainProblem, repoPath } from '../shared/format.ts'
import { Ago, Badge, Empty, Notice, Out, Rows, Section, Sha } from '../shared/parts.tsx'
import { ReplyNotice } from '../shared/reply.tsx'
import { type BaseProps, PullLink, SetAside, UpdateTurn, Waiting } from './pulls.tsx'
import { RecentBatches, Train } from './train.tsx'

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
