import type { Child } from 'hono/jsx'
import type { BaseItem, Digest, LookItem, OpenItem } from '../../../digest/schema.ts'
import { headline, isTroubled, nameOfItem, sayBase } from '../../../digest/words.ts'
import { iso, when } from '../../../text/words.ts'
import { DAY, HOUR } from '../../../util/time.ts'
import { basePath, digestPath, pullPath } from './shared/format.ts'
import { Ago, Badge, type Look, Notice, Out, Rows, Section, type Tone } from './shared/parts.tsx'

const PERIODS = { '12 hours': 12 * HOUR, '1 day': DAY, '7 days': 7 * DAY }

export function DigestView({ digest, now }: { digest: Digest; now: number }) {
  const { needs_you, look_at, abandoned, merged, bases, left_out } = digest
  const [troubled, healthy] = [bases.filter(isTroubled), bases.filter((one) => !isTroubled(one))]
  const open = (action: string) => (item: OpenItem) => (
    <Row item={item} at={item.since} now={now} action={action} />
  )
  return (
    <div class="narrow">
      <header class="masthead">
        <h1>{headline(digest)}</h1>
        <p class="meta muted">
          <span>Since {when(digest.since)}</span>
          {Object.entries(PERIODS).map(([name, span]) => (
            <a href={digestPath(now - span)}>{name}</a>
          ))}
        </p>
      </header>
      <Strip digest={digest} />
      <List title="Bases in trouble" items={troubled.map(baseRow)} />
      <List title="Needs you" items={needs_you.map(open('Decide'))} />
      <List
        title="Worth a look"
        items={look_at.map((item) => <Row item={item} at={item.at} now={now} />)}
      />
      <List title="Abandoned" items={abandoned.map(open(''))} />
      <List
        title="Merged"
        items={merged.map((item) => <Row item={item} at={item.merged_at} now={now} />)}
      />
      <List title="Bases" items={healthy.map(baseRow)} />
      {left_out.length > 0 && (
        <section>
          <Notice look={['warn', 'alert']}>{left_out.join(' ')}</Notice>
        </section>
      )}
    </div>
  )
}

function List({ title, items }: { title: string; items: Child[] }) {
  return items.length === 0 ? null : (
    <Section title={title} note={items.length}>
      <Rows items={items} />
    </Section>
  )
}

function named(repo: string): { owner: string; name: string } {
  const [owner = '', name = ''] = repo.split('/')
  return { owner, name }
}

interface RowProps {
  item: Pick<LookItem, 'repo' | 'number' | 'title' | 'url'> & { reason?: string }
  at: string
  now: number
  action?: string
}

function Row({ item, at, now, action }: RowProps) {
  const path = item.number !== null && pullPath(named(item.repo), item.number)
  return (
    <li class="line">
      <div>
        {path ? (
          <a class="title" href={path}>
            {item.title}
          </a>
        ) : (
          <Out url={item.url}>A push to {item.title}</Out>
        )}{' '}
        <span class="muted small">
          {nameOfItem(item)} · <Ago at={at} now={now} />
        </span>
        {item.reason && <p>{item.reason}</p>}
      </div>
      <span>
        {action && (
          <a class="button" href={`${path}#decide`}>
            {action}
          </a>
        )}
      </span>
    </li>
  )
}

const HEALTH: Record<BaseItem['health'], [Look, string]> = {
  green: [['good', 'check'], 'Green'],
  red: [['bad', 'cross'], 'Red'],
  unknown: [['warn', 'question'], 'Unknown'],
  untried: [['plain', 'dash'], 'No CI'],
  unwatched: [['plain', 'dash'], 'Not watched'],
}

function baseRow(base: BaseItem): Child {
  const [look, word] = HEALTH[base.health]
  return (
    <li class="line">
      <div>
        <a class="title" href={basePath(named(base.repo), base.name)}>
          {base.name}
        </a>{' '}
        <span class="muted small">{base.repo}</span>
        {isTroubled(base) && <p>{sayBase(base)}</p>}
      </div>
      <Badge look={look}>{word}</Badge>
    </li>
  )
}

const LANE = 30

/** The period from left to right, with a mark for each thing that happened. The lists say the same in words. */
function Strip({ digest }: { digest: Digest }) {
  const [since, until] = [Date.parse(digest.since), Date.parse(digest.until)]
  const all: [string, Tone, string[]][] = [
    ['Needs you', 'urgent', digest.needs_you.map((item) => item.since)],
    ['Worth a look', 'warn', digest.look_at.map((item) => item.at)],
    ['Abandoned', 'plain', digest.abandoned.map((item) => item.since)],
    ['Merged', 'good', digest.merged.map((item) => item.merged_at)],
  ]
  const lanes = all.filter(([, , times]) => times.length > 0)
  if (lanes.length === 0) return null
  const x = (time: string): string =>
    `${(2 + (96 * Math.max(0, Date.parse(time) - since)) / (until - since)).toFixed(1)}%`
  const floor = lanes.length * LANE + 14
  const label = (at: number): string => iso(at).slice(5, 16).replace('T', ' ')
  return (
    <section class="card strip">
      <svg class="plot" height={floor + 2} role="img" aria-label={headline(digest)}>
        {lanes.map(([name, tone, times], index) => (
          <g class={tone} transform={`translate(0 ${index * LANE})`}>
            <text y="10">{name}</text>
            <line x2="100%" y1="20" y2="20" />
            {times.map((time) => (
              <circle cx={x(time)} cy="20" r="5" />
            ))}
          </g>
        ))}
        <text y={floor}>{label(since)}</text>
        <text x="100%" y={floor} text-anchor="end">
          {label(until)} UTC
        </text>
      </svg>
    </section>
  )
}
