import type { PropsWithChildren } from 'hono/jsx'
import type { Status } from '../../../../clearance/decision.ts'
import { holdingGates } from '../../../../clearance/status/gate.ts'
import { OPEN } from '../../../../db/pulls.ts'
import type { Repo } from '../../../../db/repos.ts'
import { excerpt } from '../../../../text/quote.ts'
import { count, list } from '../../../../text/words.ts'
import type { Reply } from '../../buttons.ts'
import { capital, nameOf, repoPath } from '../shared/format.ts'
import {
  Ago,
  Badge,
  Facts,
  type Look,
  Notice,
  Out,
  Rows,
  Section,
  Sha,
  STATE_LOOKS,
  StateBadge,
} from '../shared/parts.tsx'
import { Gates } from './gates.tsx'
import { Scopes } from './scopes.tsx'
import { Timeline } from './timeline.tsx'

interface Props {
  repo: Repo
  status: Status
  reply: Reply | null
  now: number
}

const REPLIES: Record<string, Look> = {
  true: ['good', 'check'],
  false: ['bad', 'cross'],
  null: ['warn', 'clock'],
}

/** `children` are the buttons. */
export function PullView({ repo, status, reply, now, children }: PropsWithChildren<Props>) {
  const { number, title, url, state, author, base, head, gates, evidence, problem } = status
  const holding = OPEN.includes(state) ? holdingGates(gates) : []
  const others = gates.filter((gate) => !holding.includes(gate))
  return (
    <>
      <header class="masthead">
        <p class="muted">
          <a href={repoPath(repo)}>
            {repo.owner}/{repo.name}
          </a>{' '}
          / #{number}
        </p>
        <h1>{excerpt(title, 300) || 'Not read yet'}</h1>
        <p class="meta">
          <StateBadge state={state} />
          <span class="muted">
            <Sha sha={head.sha} />
            {author && (
              <>
                {' '}
                by {author} into <code>{excerpt(base, 300)}</code>
              </>
            )}
          </span>
          {url && <Out url={url}>Open on GitHub</Out>}
        </p>
      </header>
      {reply && (
        <Notice look={REPLIES[`${reply.accepted}`] as Look}>
          {reply.text.split('\n').map((line) => (
            <p>{line}</p>
          ))}
        </Notice>
      )}
      {problem && <Notice look={['bad', 'alert']}>{problem}</Notice>}
      {!repo.active && (
        <Notice look={['warn', 'alert']}>
          The App no longer runs on this repository. This is its last decision.
        </Notice>
      )}
      <div class="columns split">
        <div>
          {holding.length > 0 ? (
            <Section title="What holds it" note={`${holding.length} of ${gates.length} gates`}>
              <Gates gates={holding} />
            </Section>
          ) : (
            <Section title="Decision">
              <Notice look={STATE_LOOKS[state]}>{outcomeOf(status)}</Notice>
            </Section>
          )}
        </div>
        <aside>
          {children}
          <Section title="About this decision">
            <About status={status} now={now} />
          </Section>
        </aside>
        <div>
          {evidence.heads.length > 0 && (
            <Section
              title="Timeline"
              note="A review counts only for the head that it was given for"
            >
              <Timeline evidence={evidence} now={now} />
            </Section>
          )}
          <Scopes scopes={status.scopes} />
          <Findings status={status} />
          {others.length > 0 && (
            <Section title={holding[0] ? 'The other gates' : 'Gates'}>
              <Gates gates={others} />
            </Section>
          )}
        </div>
      </div>
    </>
  )
}

function outcomeOf({ state, auto_merge, problem }: Status): string {
  if (state === 'merged') return 'It has merged.'
  if (state === 'closed') return 'It was closed without merging.'
  if (state !== 'cleared')
    return problem ? 'There is none until Clearhead can read it.' : auto_merge.reason
  return `Every gate passes. ${auto_merge.eligible ? 'Clearhead merges it.' : auto_merge.reason}`
}

function Findings({ status: { evidence } }: { status: Status }) {
  if (evidence.findings.length === 0) return null
  const items = evidence.findings.map(({ severity, title, by, path, blocking, url }) => (
    <li class="entry">
      <Badge look={blocking ? ['bad', 'cross'] : ['warn', 'alert']}>
        {blocking ? 'Blocks' : 'Warns'}
      </Badge>
      <div>
        <Out url={url}>{title}</Out>
        <p class="muted small">
          {capital(severity)}, from {nameOf(by)}
          {path && (
            <>
              {' '}
              in <code>{excerpt(path, 300)}</code>
            </>
          )}
        </p>
      </div>
    </li>
  ))
  return (
    <Section title="Open findings" note={count(evidence.open_threads, 'open thread')}>
      <Rows items={items} shown={5} />
    </Section>
  )
}

function About({ status, now }: { status: Status; now: number }) {
  const { lane, mode, auto_merge, evidence, decided_at } = status
  const { rounds, second_read: read, override } = evidence
  return (
    <Facts
      facts={[
        ['Lane', capital(lane)],
        ['Mode', capital(mode)],
        ['Rounds', `${rounds.used} used, ${rounds.allowed} allowed`],
        ['Merging', auto_merge.reason],
        [
          'Second read',
          read &&
            `${capital(read.verdict)}, at ${Math.round(read.confidence * 100)}%. ${read.reason}`,
        ],
        [
          'Override',
          override &&
            `${override.by} waived ${list(override.waived) || 'nothing'}: ${override.reason}`,
        ],
        ['Decided', <Ago at={decided_at} now={now} />],
      ]}
    />
  )
}
