/** The small pieces that every page uses. */
import type { Child, PropsWithChildren } from 'hono/jsx'
import type { Gate } from '../../../../core/decision.ts'
import { waitsFor } from '../../../../core/gates/registry.ts'
import type { State } from '../../../../core/inputs/snapshot.ts'
import { iso, short, when } from '../../../../text/words.ts'
import type { Reply } from '../../buttons.ts'
import { capital, duration } from './format.ts'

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
  /** There are over `total`. */
  more?: boolean
  pathOf: (page: number) => string
}

export function Pager({ page, size, total, more, pathOf }: PagerProps) {
  if (total <= size) return null
  const link = (to: number, rel: string, word: string) =>
    to >= 1 && (more || (to - 1) * size < total) ? (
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
        {(page - 1) * size + 1} to {Math.min(total, page * size)} of {more && 'over '}
        {total}
      </span>
      {link(page + 1, 'next', 'Next')}
    </nav>
  )
}

const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5'
const PATHS = {
  check: 'm3 8.5 3.3 3.3L13 4.7',
  cross: 'm4 4 8 8m0-8-8 8',
  clock: `${RING}M8 4.8V8l2.2 1.5`,
  dot: 'M8 6.3a1.7 1.7 0 1 0 0 3.4 1.7 1.7 0 0 0 0-3.4M8 8v.1',
  dash: 'M4 8h8',
  alert: 'M8 2 1.6 13.5h12.8zM8 6.5v3m0 2v.1',
  merge: 'M4.5 2v12m0-10.5c0 3.5 3 5.5 8 5.5m-2-2.2L12.7 9l-2.2 2.2',
  flag: 'M3.5 14V2.5h9l-2 3 2 3h-9',
  tag: 'M2 2h5.5L14 8.5 8.5 14 2 7.5zm3.2 3.2v.1',
  eye: 'M1.5 8C3 5 5.3 3.7 8 3.7S13 5 14.5 8C13 11 10.7 12.3 8 12.3S3 11 1.5 8M8 7.6v.8',
  speech: 'M2 3h12v8H7.5l-3 3v-3H2z',
  question: 'M5.5 5.5a2.5 2.5 0 1 1 3.8 2.1C8.5 8.1 8 8.6 8 9.7M8 12.5v.1',
  slash: `${RING}M3.7 3.7l8.6 8.6`,
  commit: 'M8 5a3 3 0 1 0 0 6 3 3 0 0 0 0-6M1 8h4m6 0h4',
}

type IconName = keyof typeof PATHS

/** Always beside a word that says the same, so it is hidden from screen readers. */
export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  )
}

// A reason that names a batch's CI, without the address that plain text needs.

/** It comes from the gate's parameters, because a reason can quote an address that anyone wrote. */
export function ciUrlOf(gate: Gate | undefined): string | null {
  const url = gate && waitsFor(gate, 'line', 'retry') && gate.params?.url
  return typeof url === 'string' ? url : null
}

export function withoutUrl(reason: string, url: string | null): string {
  return url ? reason.replace(` See ${url}`, '') : reason
}

export function Reason({ text, ciUrl }: { text: string; ciUrl: string | null }) {
  return (
    <>
      {withoutUrl(text, ciUrl)}
      {ciUrl && [' ', <Out url={ciUrl}>See its CI</Out>]}
    </>
  )
}

const LOOKS: Record<`${Reply['accepted']}`, Look> = {
  true: ['good', 'check'],
  false: ['bad', 'cross'],
  null: ['warn', 'clock'],
}

/** The answer to a press of a button. */
export function ReplyNotice({ reply }: { reply: Reply }) {
  return (
    <Notice look={LOOKS[`${reply.accepted}`]}>
      {reply.text.split('\n').map((line) => (
        <p>{line}</p>
      ))}
    </Notice>
  )
}
