import { excerpt } from '../../../../text/quote.ts'
import { iso, when } from '../../../../text/words.ts'
import type { Group, PullLine } from '../../open-pulls.ts'
import { duration, pullPath } from './format.ts'
import { Rows, StateBadge } from './parts.tsx'

const WHOSE: Record<string, string> = {
  escalated: 'An owner must decide',
  blocked: 'The author must act',
  waiting: 'On CI, a reviewer or the clock',
  cleared: 'Every gate passes',
}

interface Props {
  groups: Group[]
  now: number
  /** Within one repository, its name is left out and the lists start shorter. */
  within?: boolean
}

export function PullList({ groups, now, within }: Props) {
  return (
    <>
      {groups
        .filter(({ total }) => total > 0)
        .map(({ state, total, lines }) => (
          <section>
            <header class="heading">
              <h2>
                <StateBadge state={state} /> {total}
              </h2>
              <div class="muted">
                {WHOSE[state]}
                {total > lines.length && `. The oldest ${lines.length} are listed`}
              </div>
            </header>
            <Rows
              shown={within ? 3 : state === 'escalated' ? lines.length : 6}
              items={lines.map((line) => <Line line={line} now={now} within={within} />)}
            />
          </section>
        ))}
    </>
  )
}

function Line({ line, now, within }: { line: PullLine } & Omit<Props, 'groups'>) {
  const { owner, name, number, title, author, why, next, gates, since } = line
  return (
    <li class="line">
      <div>
        <a class="title" href={pullPath(line, number)}>
          {excerpt(title) || 'Not read yet'}
        </a>
        <p>
          {why && <span class="muted">{excerpt(why, 140)} </span>}
          {next}
        </p>
        <p class="muted small">
          {within ? '' : `${owner}/${name}`}#{number}
          {author && ` by ${author}`}{' '}
          {gates?.split(' ').map((gate) => (
            <code class="chip">{gate}</code>
          ))}
        </p>
      </div>
      <time class="muted small" datetime={iso(since)} title={`In this state since ${when(since)}`}>
        {duration((now - since) / 1000)}
      </time>
    </li>
  )
}
