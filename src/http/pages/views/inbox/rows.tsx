import { mergeWaitsFor } from '../../../../core/auto-merge.ts'
import { type Offer, offerAt, offersFor } from '../../../../core/commands/table.ts'
import type { Gate, Status } from '../../../../core/decision.ts'
import { awaitsApproval, waitsFor } from '../../../../core/gates/registry.ts'
import { approversOf, isAmong, type Standing } from '../../../../core/status/people.ts'
import { holdingGates } from '../../../../core/status/status.ts'
import { excerpt } from '../../../../text/quote.ts'
import { iso, when } from '../../../../text/words.ts'
import {
  type Filters,
  type Inbox,
  type InboxRow,
  inboxPath,
  isOwn,
  TURNS,
} from '../../inbox/pulls.ts'
import { capital, duration, plainProblem, pullPath } from '../shared/format.ts'
import { ciUrlOf, StateBadge, withoutUrl } from '../shared/parts.tsx'

/** With what the viewer is in its repository, which chooses its button. */
export type ShownRow = InboxRow & { standing: Standing }

const TITLES: Record<InboxRow['group'], string> = {
  'as-owner': 'For you as an owner',
  'as-source': 'Held by something that you raised',
  'as-reviewer': 'For you to review',
  'as-author': 'For its author to fix',
  owner: "An owner's turn",
  author: "The author's turn",
  reviewer: "A reviewer's turn",
  machine: 'Waiting for CI, a bot or the clock',
}

export function TurnTabs({
  inbox: { counts, total, more },
  filters,
}: {
  inbox: Inbox
  filters: Filters
}) {
  const all = counts && { ...counts, all: Object.values(counts).reduce((a, b) => a + b) }
  const current = isOwn(filters) ? undefined : (filters.actor ?? 'all')
  return (
    <nav class="tabs" aria-label="Whose turn">
      <a href="/" aria-current={current ? undefined : 'true'}>
        For you {!current && <span>{more ? `${total}+` : total}</span>}
      </a>
      {(['all', ...TURNS] as const).map((actor) => (
        <a
          href={inboxPath({ ...filters, actor, page: 1 })}
          aria-current={actor === current ? 'true' : undefined}
        >
          {capital(actor)} {all && <span>{all[actor]}</span>}
        </a>
      ))}
    </nav>
  )
}

interface GroupsProps {
  rows: ShownRow[]
  counts: Partial<Record<InboxRow['group'], number>> | undefined
  now: number
}

export function Groups({ rows, counts, now }: GroupsProps) {
  return (
    <>
      {[...new Set(rows.map(({ group }) => group))].map((group) => (
        <section>
          <header class="heading">
            <h2>
              {TITLES[group]} <span class="muted">{counts?.[group]}</span>
            </h2>
          </header>
          <PullRows rows={rows.filter((row) => row.group === group)} now={now} />
        </section>
      ))}
    </>
  )
}

/** `within` leaves out the repository's name. */
export function PullRows({ rows, now, within }: { rows: ShownRow[]; now: number; within?: true }) {
  return (
    <ul class="card rows">
      {rows.map((row) => {
        const { owner, name, since, status, standing } = row
        const path = pullPath(row, status.number)
        const { why, next, action } = adviceFor(status, standing, path)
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
export function adviceFor(status: Status, who: Standing, path: string): Advice {
  const { gates, auto_merge, problem, actor } = status
  if (problem) return { why: problem, next: null, action: { label: 'See details', href: path } }
  const holding = holdingGates(gates)
  const theirs = holding.filter((gate) => gate.actor === actor)
  const leading = theirs.find(({ next }) => next === status.next) ?? theirs[0] ?? holding[0]
  // A reviewer or an obstacle's source may have a part at another gate than the one that leads.
  const elsewhere = actor === 'reviewer' || (actor === 'owner' && !who.owner)
  const candidates = [leading, ...(elsewhere ? holding : [])]
  const [found] = candidates.flatMap((gate) => {
    const action = gate && gate.actor !== 'machine' && actionAt(gate, status, who, path)
    return action ? { gate, action } : []
  })
  const gate = found?.gate ?? leading
  return {
    why: gate ? withoutUrl(gate.reason, ciUrlOf(gate)) : `Every gate passes. ${auto_merge.reason}`,
    next: gate?.next ?? null,
    action: found?.action ??
      (gate ? undefined : actionOnCleared(status, who, path)) ?? {
        label: 'See details',
        href: path,
      },
  }
}

type Action = Advice['action'] | undefined

const toForm = (path: string, { name, title }: Offer): Action => ({
  label: title,
  href: `${path}?open=${name}#decide`,
})

function actionAt(gate: Gate, status: Status, who: Standing, path: string): Action {
  const onGitHub = (label: string, tab = ''): Action => ({ label, href: `${status.url}${tab}` })
  const isAuthor = isAmong([status.author], who)
  const offer = gate.actor !== 'author' && offerAt(gate, status, who)
  if (offer) return toForm(path, offer)
  if (waitsFor(gate, 'checks', 'passing-checks')) return onGitHub('See the checks', '/checks')
  if (!who.writes && !isAuthor) return undefined
  if (waitsFor(gate, 'label-removal')) return who.writes ? onGitHub('Remove the label') : undefined
  if (gate.actor === 'author') return onGitHub('Fix on GitHub')
  const reviews = gate.actor === 'reviewer' || awaitsApproval(gate)
  const hasSaid = isAuthor || isAmong(approversOf(status), who)
  return reviews && !hasSaid ? onGitHub('Review on GitHub', '/files') : undefined
}

function actionOnCleared(status: Status, who: Standing, path: string): Action {
  if (status.actor !== 'owner') return undefined
  const unjudged = mergeWaitsFor(status.auto_merge, 'judgements') && !status.evidence.judged_by
  const wanted = unjudged && who.owner ? 'judge' : 'merge'
  const offer = offersFor(status, who).find(({ name }) => name === wanted)
  if (offer) return toForm(path, offer)
  return who.writes ? { label: 'Merge on GitHub', href: status.url } : undefined
}
