/** The small pieces that every page uses. */
import type { Child, PropsWithChildren } from 'hono/jsx'
import type { State } from '../../../../clearance/inputs/state.ts'
import { iso, short, when } from '../../../../text/words.ts'
import { capital, duration } from './format.ts'
import { Icon, type IconName } from './icons.tsx'

export type Tone = 'good' | 'bad' | 'warn' | 'urgent' | 'info' | 'plain'
export type Look = [Tone, IconName]

export const STATE_LOOKS: Record<State, Look> = {
  escalated: ['urgent', 'flag'],
  blocked: ['bad', 'cross'],
  waiting: ['warn', 'clock'],
  cleared: ['good', 'check'],
  merged: ['info', 'merge'],
  closed: ['plain', 'slash'],
}

/** A colour, a shape and a word together, so that no one of them has to be seen. */
export function Badge({ look: [tone, icon], children }: PropsWithChildren<{ look: Look }>) {
  return (
    <span class={`badge ${tone}`}>
      <Icon name={icon} />
      {children}
    </span>
  )
}

export function StateBadge({ state }: { state: State }) {
  return <Badge look={STATE_LOOKS[state]}>{capital(state)}</Badge>
}

export function Notice({ look: [tone, icon], children }: PropsWithChildren<{ look: Look }>) {
  return (
    <div class={`notice ${tone}`} role="status">
      <Icon name={icon} />
      <div>{children}</div>
    </div>
  )
}

export function Section({
  title,
  note,
  id,
  children,
}: PropsWithChildren<{ title: Child; note?: Child; id?: string }>) {
  return (
    <section id={id}>
      <header class="heading">
        <h2>{title}</h2>
        {note ? <div class="muted">{note}</div> : null}
      </header>
      {children}
    </section>
  )
}

export function Empty({ children }: PropsWithChildren) {
  return <p class="empty">{children}</p>
}

export function Sha({ sha }: { sha: string }) {
  return <code title={sha}>{short(sha)}</code>
}

export function Ago({ at, now }: { at: number | string; now: number }) {
  const time = new Date(at).getTime()
  const span = duration(Math.abs(now - time) / 1000)
  return (
    <time datetime={iso(time)} title={when(time)}>
      {time > now + 1000 ? `in ${span}` : `${span} ago`}
    </time>
  )
}

/** A bot chooses its check's URL, so only a web address becomes a link. */
export function Out({ url, children }: PropsWithChildren<{ url: string | null }>) {
  return url && /^https?:\/\//.test(url) ? <a href={url}>{children}</a> : <span>{children}</span>
}

export function Facts({ facts }: { facts: [string, Child][] }) {
  return (
    <dl class="card facts">
      {facts.map(([name, value]) =>
        value ? (
          <div>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ) : null,
      )}
    </dl>
  )
}

/** A list whose tail is folded away. */
export function Rows({ items, shown = 8 }: { items: Child[]; shown?: number }) {
  const fold = items.length > shown + 2 ? shown : items.length
  return (
    <div class="card">
      <ul class="rows">{items.slice(0, fold)}</ul>
      {fold < items.length && (
        <details class="more">
          <summary>{items.length - fold} more</summary>
          <ul class="rows">{items.slice(fold)}</ul>
        </details>
      )}
    </div>
  )
}

interface PagerProps {
  page: number
  size: number
  total: number
  pathOf: (page: number) => string
}

export function Pager({ page, size, total, pathOf }: PagerProps) {
  if (total <= size) return null
  const link = (to: number, rel: string, word: string) =>
    to >= 1 && (to - 1) * size < total ? (
      <a class="button" rel={rel} href={pathOf(to)}>
        {word}
      </a>
    ) : (
      <span />
    )
  return (
    <nav class="pager" aria-label="Pages">
      {link(page - 1, 'prev', 'Previous')}
      <span class="muted">
        {(page - 1) * size + 1} to {Math.min(total, page * size)} of {total}
      </span>
      {link(page + 1, 'next', 'Next')}
    </nav>
  )
}
