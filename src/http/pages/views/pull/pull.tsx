import type { PropsWithChildren } from 'hono/jsx'
import { mergeWaitsFor } from '../../../../core/auto-merge.ts'
import type { Gate, ShownScope, Status } from '../../../../core/decision.ts'
import { anyWaitsFor } from '../../../../core/gates/registry.ts'
import { holdingGates, isJudged } from '../../../../core/status/status.ts'
import { OPEN } from '../../../../store/pulls.ts'
import type { Repo } from '../../../../store/repos.ts'
import { excerpt } from '../../../../text/quote.ts'
import { count, list } from '../../../../text/words.ts'
import type { Reply } from '../../buttons.ts'
import { basePath, capital, nameOf, plainProblem, repoPath } from '../shared/format.ts'
import {
  Ago,
  Badge,
  ciUrlOf,
  Facts,
  type Look,
  Notice,
  Out,
  Reason,
  ReplyNotice,
  Rows,
  Section,
  Sha,
  STATE_LOOKS,
  StateBadge,
} from '../shared/parts.tsx'
import { describeMerge, type History, HistoryView, mergeIn } from './history.tsx'
import { Timeline } from './timeline.tsx'

interface Props {
  repo: Repo
  status: Status
  reply: Reply | null
  history: History
  now: number
}

/** `children` are the buttons. */
export function PullView({
  repo,
  status,
  reply,
  history,
  now,
  children,
}: PropsWithChildren<Props>) {
  const { number, title, url, state, author, base, head, gates, evidence, problem } = status
  const open = OPEN.includes(state)
  // While Clearhead cannot work, most gates only repeat the problem, which the page tells once.
  const known = gates.filter(isJudged)
  const holding = open ? holdingGates(known) : []
  const merge = mergeIn(history)
  // An outcome's gates stood at the merge, and nobody can act on them any more.
  const others = known
    .filter((gate) => !holding.includes(gate))
    .map((gate) => merge?.failing.find(({ id }) => id === gate.id) ?? gate)
    .map((gate) => (open ? gate : { ...gate, next: null }))
  const outcome = merge
    ? describeMerge(merge, status.mode)
    : { look: STATE_LOOKS[state], text: outcomeOf(status) }
  const late = history.filter(({ receipt }) => receipt.kind === 'late-finding').length
  const mode = modeOf(status, repo)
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
                by {author} into{' '}
                <a href={basePath(repo, base)}>
                  <code>{excerpt(base, 300)}</code>
                </a>
              </>
            )}
          </span>
          {url && <Out url={url}>Open on GitHub</Out>}
        </p>
      </header>
      {reply && <ReplyNotice reply={reply} />}
      {problem && <Notice look={['bad', 'alert']}>{plainProblem(problem)}</Notice>}
      {open && mode === 'observe' && !problem && (
        <Notice look={['info', 'eye']}>
          Clearhead would {state === 'cleared' ? 'clear' : 'hold'} this pull request. The mode is
          observe, so it enforces nothing and writes nothing to GitHub.
        </Notice>
      )}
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
              <Notice look={outcome.look}>{outcome.text}</Notice>
              {late > 0 && (
                <Notice look={['bad', 'flag']}>
                  {count(late, 'finding')} came after the merge. See the history below.
                </Notice>
              )}
            </Section>
          )}
        </div>
        <aside>
          {children}
          <Section title="About this decision">
            <About status={status} mode={mode} now={now} />
          </Section>
        </aside>
        <div>
          {!open && <HistoryView history={history} status={status} now={now} />}
          {evidence.heads.length > 0 && (
            <Section
              title="Timeline"
              note="A review counts only for the head that it was given for"
            >
              <Timeline evidence={evidence} now={now} />
            </Section>
          )}
          <Findings status={status} />
          <Scopes scopes={status.scopes} />
          {open && <HistoryView history={history} status={status} now={now} />}
          {others.length > 0 && (
            <Section
              title={holding[0] ? 'The other gates' : merge ? 'Gates at the merge' : 'Gates'}
            >
              <Gates gates={others} />
            </Section>
          )}
        </div>
      </div>
    </>
  )
}

/** A status needs a mode, so it says `observe` where Clearhead has never read a valid policy. */
function modeOf({ mode, gates, auto_merge }: Status, repo: Repo): Status['mode'] | 'unknown' {
  const guessed = mode === 'observe' && !repo.lastValid && anyWaitsFor(gates, 'valid-policy')
  return guessed || mergeWaitsFor(auto_merge, 'first-read') ? 'unknown' : mode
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

function About({ status, mode, now }: { status: Status; mode: string; now: number }) {
  const { lane, auto_merge, evidence, decided_at } = status
  const { rounds, second_read: read, override } = evidence
  return (
    <Facts
      facts={[
        ['Lane', capital(lane)],
        ['Mode', capital(mode)],
        ['Rounds', `${rounds.used} used, ${rounds.allowed} allowed`],
        ['Merging', mode !== 'unknown' && OPEN.includes(status.state) && auto_merge.reason],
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

const LOOKS: Record<Gate['status'], Look> = {
  fail: ['bad', 'cross'],
  wait: ['warn', 'clock'],
  pass: ['good', 'check'],
  off: ['plain', 'dash'],
}

function Gates({ gates }: { gates: Gate[] }) {
  return (
    <ul class="card rows">
      {gates.map((gate) => (
        <li class={`gate ${gate.status}`}>
          <Badge look={LOOKS[gate.status]}>{capital(gate.status)}</Badge>
          <code>{gate.id}</code>
          <div>
            <p>
              <Reason text={gate.reason} ciUrl={ciUrlOf(gate)} />
            </p>
            {gate.next && (
              <p class="next">
                <span class="muted">Next:</span> {gate.next}
              </p>
            )}
          </div>
        </li>
      ))}
    </ul>
  )
}

function Scopes({ scopes = [] }: { scopes?: ShownScope[] }) {
  if (scopes.length === 0) return null
  return (
    <Section title="Scopes">
      <ul class="card rows">
        {scopes.map(({ name, reason, effect }) => (
          <li>
            <p>
              <code>{name}</code> {reason} {effect}
            </p>
          </li>
        ))}
      </ul>
    </Section>
  )
}
