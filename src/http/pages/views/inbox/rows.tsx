import { mergeWaitsFor } from '../../../../core/auto-merge.ts'
import { buttonsFor } from '../../../../core/commands/table.ts'
import type { Gate, Status } from '../../../../core/decision.ts'
import type { Actor, Need } from '../../../../core/gates/gate.ts'
import { waitsFor } from '../../../../core/gates/registry.ts'
import { holdingGates } from '../../../../core/status/status.ts'
import type { CommandName } from '../../../../text/command.ts'
import { excerpt } from '../../../../text/quote.ts'
import { iso, when } from '../../../../text/words.ts'
import { type Filters, type Inbox, type InboxRow, inboxPath, TURNS } from '../../inbox/pulls.ts'
import { duration, plainProblem, pullPath } from '../shared/format.ts'
import { ciUrlOf, StateBadge, withoutUrl } from '../shared/parts.tsx'

const TURN_WORDS: Record<Actor, { tab: string; title: string }> = {
  owner: { tab: 'Owner', title: "An owner's turn" },
  author: { tab: 'Author', title: "The author's turn" },
  reviewer: { tab: 'Reviewer', title: "A reviewer's turn" },
  machine: { tab: 'Machine', title: 'Waiting for CI, a bot or the clock' },
}

export function TurnTabs({ counts, filters }: { counts: Inbox['counts']; filters: Filters }) {
  const all = Object.values(counts).reduce((a, b) => a + b)
  return (
    <nav class="tabs" aria-label="Whose turn">
      {[undefined, ...TURNS].map((actor) => (
        <a
          href={inboxPath({ ...filters, actor, page: 1 })}
          aria-current={actor === filters.actor ? 'true' : undefined}
        >
          {actor ? TURN_WORDS[actor].tab : 'All'} <span>{actor ? counts[actor] : all}</span>
        </a>
      ))}
    </nav>
  )
}

export function TurnGroups({ inbox: { rows, counts }, now }: { inbox: Inbox; now: number }) {
  return (
    <>
      {TURNS.filter((actor) => rows.some((row) => row.actor === actor)).map((actor) => (
        <section>
          <header class="heading">
            <h2>
              {TURN_WORDS[actor].title} <span class="muted">{counts[actor]}</span>
            </h2>
          </header>
          <PullRows rows={rows.filter((row) => row.actor === actor)} now={now} />
        </section>
      ))}
    </>
  )
}

/** `within` leaves out the repository's name. */
export function PullRows({ rows, now, within }: { rows: InboxRow[]; now: number; within?: true }) {
  return (
    <ul class="card rows">
      {rows.map((row) => {
        const { owner, name, actor, since, status } = row
        const path = pullPath(row, status.number)
        const { why, next, action } = adviceFor(status, actor, path)
        return (
          <li class="pull">
            <div>
              <a class="title" href={path}>
                {excerpt(status.title) || 'Not read yet'}
              </a>
              <p class="muted small">
                <StateBadge state={status.state} /> {within ? '' : `${owner}/${name}`}#
                {status.number}
                {status.author && ` by ${status.author}`}
                {status.mode === 'observe' && status.title && ', only observed'}
              </p>
              <p>
                <span class="muted">{excerpt(plainProblem(why), 160)}</span>{' '}
                {next && excerpt(next, 160)}
              </p>
            </div>
            <div class="act">
              <time class="muted small" datetime={iso(since)} title={`Since ${when(since)}`}>
                Waiting {duration((now - since) / 1000)}
              </time>
              <a class="button" href={action.href}>
                {action.label}
                <span class="unseen"> for #{status.number}</span>
              </a>
            </div>
          </li>
        )
      })}
    </ul>
  )
}

// What a row of the inbox says: why the pull request waits, and where to act on it.

interface Advice {
  why: string
  next: string | null
  action: { label: string; href: string }
}

/** `path` is the address of the pull request's page. A press needs that page, which shows what it acts on. */
function adviceFor(status: Status, actor: Actor, path: string): Advice {
  const { gates, auto_merge, problem, state, url } = status
  const holding = holdingGates(gates)
  const theirs = holding.filter((gate) => gate.actor === actor)
  const gate = theirs.find(({ next }) => next === status.next) ?? theirs[0] ?? holding[0]
  const details = { label: 'See details', href: path }
  if (problem) return { why: problem, next: null, action: details }

  const form = (label: string, button: CommandName) => ({
    label,
    href: `${path}?open=${button}#decide`,
  })
  const onGitHub = (label: string, tab = '') => ({ label, href: `${url}${tab}` })
  const needs = (...some: Need[]): boolean => !!gate && waitsFor(gate, ...some)
  const actions: Record<Actor, () => Advice['action']> = {
    machine: () => details,
    reviewer: () => onGitHub('Review on GitHub', '/files'),
    author: () =>
      needs('checks', 'passing-checks')
        ? onGitHub('See the checks', '/checks')
        : onGitHub('Fix on GitHub'),
    owner: () => {
      if (mergeWaitsFor(auto_merge, 'judgements') && !gate) return form('Judge', 'judge')
      if (state === 'cleared') return onGitHub('Merge on GitHub')
      const wanted = gate && buttonFor(gate)
      const offered = buttonsFor(status, { owner: true, writes: true, delegate: false })
      const button = offered.find((one) => one === wanted?.[0])
      if (button && wanted) return form(wanted[1], button)
      if (offered.includes('release')) return form('Release', 'release')
      return needs('label-removal', 'checks', 'passing-checks')
        ? onGitHub('Open on GitHub')
        : details
    },
  }
  return {
    why: gate ? withoutUrl(gate.reason, ciUrlOf(gate)) : `Every gate passes. ${auto_merge.reason}`,
    next: gate?.next ?? null,
    action: actions[actor](),
  }
}

function buttonFor(gate: Gate): [CommandName, string] | null {
  if (waitsFor(gate, 'merge-request')) return ['merge', 'Merge']
  if (waitsFor(gate, 'round', 'agreement')) return ['round', 'Add a round']
  if (waitsFor(gate, 'approval', 'outside-review', 'withdrawal')) return ['approve', 'Approve']
  return waitsFor(gate, 'model') ? ['override', 'Override'] : null
}
