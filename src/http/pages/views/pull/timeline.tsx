/** One band for each head, with each signal on the head that it belongs to. */

import type { Evidence, EvidenceHead, EvidenceSignal } from '../../../../core/decision.ts'
import { MAX_SIGNALS } from '../../../../core/status/evidence.ts'
import { excerpt } from '../../../../text/quote.ts'
import { count, iso, when } from '../../../../text/words.ts'
import { capital, duration } from '../shared/format.ts'
import { Ago, Badge, Icon, type Look, Out, Sha } from '../shared/parts.tsx'

const KINDS: Record<EvidenceSignal['kind'], Look> = {
  approval: ['good', 'check'],
  clean: ['good', 'check'],
  'changes-requested': ['bad', 'cross'],
  findings: ['bad', 'flag'],
  unavailable: ['warn', 'alert'],
  reviewed: ['plain', 'eye'],
  progress: ['plain', 'eye'],
  request: ['plain', 'speech'],
  labeled: ['warn', 'tag'],
  unlabeled: ['plain', 'tag'],
}
const STAMPS: Record<EvidenceSignal['status'], Look> = {
  counted: ['info', 'dot'],
  stale: ['plain', 'slash'],
  ambiguous: ['warn', 'question'],
  ignored: ['plain', 'dash'],
}
const SHOWN_HEADS = 4
const SHOWN_SIGNALS = 10

export function Timeline({
  evidence: { heads, signals },
  now,
}: {
  evidence: Evidence
  now: number
}) {
  const bands = heads.map((head, index) => (
    <Band
      head={head}
      before={heads[index - 1]}
      current={index === heads.length - 1}
      blank={blankOf({ heads, signals }, index)}
      signals={signals.filter((signal) => signal.head === index)}
      now={now}
    />
  ))
  const folded = bands.splice(0, bands.length > SHOWN_HEADS + 1 ? bands.length - SHOWN_HEADS : 0)
  return (
    <div class="card timeline">
      {folded.length > 0 && (
        <details class="more">
          <summary>{count(folded.length, 'earlier head')}</summary>
          <ol>{folded}</ol>
        </details>
      )}
      <ol>{bands}</ol>
    </div>
  )
}

/** An empty band must not say "no review" where there may be one that it does not show. */
function blankOf({ heads, signals }: Pick<Evidence, 'heads' | 'signals'>, index: number): string {
  if (signals.length >= MAX_SIGNALS) return `None among the latest ${MAX_SIGNALS} signals.`
  if (heads.findIndex(({ sha }) => sha === heads[index]?.sha) < index)
    return 'Nothing new. This commit also has an earlier band.'
  return index === heads.length - 1 ? 'No review of this head yet.' : 'No review of this head.'
}

interface BandProps {
  /** What to say if it has no signal. */
  blank: string
  head: EvidenceHead
  before: EvidenceHead | undefined
  current: boolean
  signals: EvidenceSignal[]
  now: number
}

function Band({ head, before, current, blank, signals, now }: BandProps) {
  const marks = signals.map((signal) => <Mark signal={signal} head={head} />)
  const folded = marks.splice(0, Math.max(0, marks.length - SHOWN_SIGNALS))
  const retargeted = head.base_rewritten || (before && before.base !== head.base)
  const how = retargeted
    ? `${head.base_rewritten ? 'force-push to' : 'moved onto'} ${excerpt(head.base)}`
    : head.source === 'first-sight'
      ? 'first seen'
      : 'pushed'
  return (
    <li class={current ? 'band current' : 'band'}>
      <div class="head">
        <h3>
          <Sha sha={head.sha} /> <span>{current ? 'Current head' : 'Replaced'}</span>
        </h3>
        <p class="muted small">
          {capital(how)} <Ago at={head.arrived_at} now={now} />
          {head.pushed_by && !retargeted && ` by ${head.pushed_by}`}
        </p>
      </div>
      <div class="track">
        {folded.length > 0 && (
          <details>
            <summary>{count(folded.length, 'earlier signal')}</summary>
            <ol>{folded}</ol>
          </details>
        )}
        {marks.length > 0 ? <ol>{marks}</ol> : <p class="muted">{blank}</p>}
      </div>
    </li>
  )
}

function Mark({ signal, head }: { signal: EvidenceSignal; head: EvidenceHead }) {
  const { kind, form, status, note, url } = signal
  const { blocks } = signal
  // Red is kept for what blocks. A status that the first release stored does not say which do.
  const [tone, icon]: Look = blocks === false ? ['plain', KINDS[kind][1]] : KINDS[kind]
  const at = Date.parse(signal.at)
  const after = (at - Date.parse(head.arrived_at)) / 1000
  // A yes that no longer counts is the one that misleads on GitHub, so it alone is loud.
  const misleads = !blocks && status === 'stale' && tone === 'good'
  return (
    <li class={`mark ${status}${misleads ? ' misleads' : ''}${blocks ? ' blocks' : ''}`}>
      <span class={`disc ${tone}`} aria-hidden="true">
        {form === 'reaction' && kind === 'clean' ? <span>👍</span> : <Icon name={icon} />}
      </span>
      {blocks ? (
        <Badge look={['bad', 'cross']}>{status === 'counted' ? 'Blocks' : 'Still blocks'}</Badge>
      ) : (
        <Badge look={misleads ? ['bad', 'slash'] : STAMPS[status]}>{capital(status)}</Badge>
      )}
      <p>
        <Out url={url}>{excerpt(note, 300)}</Out>{' '}
        <time class="muted" datetime={iso(at)} title={when(at)}>
          {after < 0 ? '−' : '+'}
          {duration(Math.abs(after))}
        </time>
      </p>
    </li>
  )
}
