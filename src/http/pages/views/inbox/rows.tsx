import type { Actor } from '../../../../clearance/gates/support/result.ts'
import { excerpt } from '../../../../text/quote.ts'
import { iso, when } from '../../../../text/words.ts'
import { adviceFor } from '../../inbox/action.ts'
import { type Filters, inboxPath, TURNS } from '../../inbox/filters.ts'
import type { Inbox, InboxRow } from '../../inbox/pulls.ts'
import { duration, plainProblem, pullPath } from '../shared/format.ts'
import { StateBadge } from '../shared/parts.tsx'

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
