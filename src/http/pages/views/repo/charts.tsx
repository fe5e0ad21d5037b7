/** Bars are SVG, whose widths are attributes: the content security policy allows no inline style. */

import type { Audit } from '../../../../reports/audit.ts'
import type { MergeTrends, Metrics } from '../../../../reports/metrics.ts'
import { excerpt } from '../../../../text/quote.ts'
import { count, list } from '../../../../text/words.ts'
import { duration, nameOf } from '../shared/format.ts'
import { Empty, Notice } from '../shared/parts.tsx'
import { Bars, type Column, Columns, Figure, Table } from '../shared/plot.tsx'

type Bar = [label: string, value: number, text?: string]

const MAX_BARS = 8

export function Charts({ metrics }: { metrics: Metrics }) {
  const { pulls, rounds, stops, review_latency, interventions, calibration } = metrics
  if (pulls === 0)
    return <Empty>Nothing to measure yet. The charts fill as Clearhead decides.</Empty>
  const time = (label: string, seconds: number | null): Bar => [
    label,
    seconds ?? 0,
    duration(seconds ?? 0),
  ]
  const longest = (bars: Bar[]): Bar[] =>
    bars
      .filter(([, value, text]) => value > 0 || text)
      .sort((a, b) => b[1] - a[1])
      .slice(0, MAX_BARS)
  const judged = Object.entries(calibration).filter(([, { judged }]) => judged > 0)
  return (
    <>
      {metrics.truncated && (
        <Notice look={['warn', 'alert']}>
          These cover only part of the period, from {metrics.since.slice(0, 10)}.
        </Notice>
      )}
      <div class="charts">
        <Chart
          title="Wait for a review"
          unit="median"
          bars={longest(review_latency.reviewers.map(({ by, median }) => time(nameOf(by), median)))}
        />
        <Chart
          title="Rounds"
          unit="pull requests"
          bars={rounds.histogram.map((n, used) => [count(used, 'round'), n])}
        />
        <Chart
          title="What stopped them"
          unit="times"
          bars={longest(stops.map(({ gate, blocked, escalated }) => [gate, blocked + escalated]))}
        />
        <Chart
          title="Flaky checks"
          unit="times"
          bars={longest(metrics.flakes.map((one) => [excerpt(one.check, 80), one.count]))}
        />
        <Chart
          title="People stepping in"
          unit="times"
          bars={longest([
            ...Object.entries(interventions.commands),
            ['merge by hand', interventions.merged_by_hand],
          ])}
        />
        <Chart
          title="Agreement with owners"
          unit="judged decisions"
          full={1}
          bars={judged.map(([name, { judged, disagreed }]) => [
            name.replace('_', ' '),
            1 - disagreed / judged,
            `${judged - disagreed} of ${judged}`,
          ])}
        />
      </div>
    </>
  )
}

function Chart({
  title,
  unit,
  bars,
  full,
}: {
  title: string
  unit: string
  bars: Bar[]
  full?: number
}) {
  const most = full ?? (Math.max(...bars.map(([, value]) => value)) || 1)
  return (
    <figure class="card">
      <figcaption>
        {title} <span class="muted">{unit}</span>
      </figcaption>
      {bars.length === 0 && <p class="muted small">None in this period.</p>}
      <dl>
        {bars.map(([label, value, text]) => (
          <div>
            <dt title={label}>{label}</dt>
            <dd>
              <svg aria-hidden="true">
                <rect width={`${((100 * value) / most).toFixed(1)}%`} height="100%" rx="2" />
              </svg>
              <span>{text ?? value}</span>
            </dd>
          </div>
        ))}
      </dl>
    </figure>
  )
}

const MAX_DAY_LABELS = 5
const MAX_GATES = 6
const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ')

interface Props {
  trends: MergeTrends
  held: Metrics['held']
  observing: boolean
}

export function Plots({ trends, held, observing }: Props) {
  return (
    <>
      {trends.truncated && (
        <Notice look={['warn', 'alert']}>
          The plots cover only the latest merges of the period.
        </Notice>
      )}
      <div class="charts">
        <MergesByDay days={trends.days} observing={observing} />
        <TimeToMerge times={trends.timeToMerge} />
        <Waits held={held} />
      </div>
    </>
  )
}

function MergesByDay({ days, observing }: { days: MergeTrends['days']; observing: boolean }) {
  const sumOf = ({ cleared, overridden, held }: (typeof days)[number]) =>
    cleared + overridden + held
  const total = days.reduce((sum, day) => sum + sumOf(day), 0)
  const every = Math.ceil(days.length / MAX_DAY_LABELS)
  const other = observing ? 'Would have held' : 'Not cleared'
  const summary = `${count(total, 'merge')}, by day in UTC`
  const rows = days.flatMap((one) =>
    sumOf(one) > 0 ? [[one.day, one.cleared, one.overridden, one.held]] : [],
  )
  const columns = days.map((one, i) => ({
    label:
      (days.length - 1 - i) % every === 0
        ? `${Number(one.day.slice(8))} ${MONTHS[Number(one.day.slice(5, 7)) - 1]}`
        : null,
    title: `${one.day}: ${count(sumOf(one), 'merge')}`,
    parts: [
      ['info', one.cleared],
      ['urgent', one.overridden],
      ['warn', one.held],
    ] as Column['parts'],
  }))
  return (
    <Figure
      title="Merges by day"
      summary={summary}
      table={[['Day', 'Cleared', 'Overridden', other], ...rows]}
      wide
    >
      <Columns label={`Merges by day: ${count(total, 'merge')}`} columns={columns} />
      <p class="legend">
        <span class="info">Cleared</span> <span class="urgent">Overridden</span>{' '}
        <span class="warn">{other}</span>
      </p>
    </Figure>
  )
}

function TimeToMerge({ times }: { times: MergeTrends['timeToMerge'] }) {
  const { median, p90, buckets } = times
  const named = buckets.map(({ under, count: n }, i) => {
    const from = duration(buckets[i - 1]?.under ?? 0)
    const range =
      i === 0
        ? `Under ${duration(under)}`
        : under < Infinity
          ? `${from} to ${duration(under)}`
          : `${from} or more`
    const label = under < Infinity ? `<${duration(under).replace(/ (.)\w*/, '$1')}` : 'more'
    return { n, range, label }
  })
  const summary = median === null ? '' : `median ${duration(median)}`
  const rows = named.map(({ range, n }) => [range, n])
  return (
    <Figure
      title="Time to merge"
      summary={summary}
      table={[['From opening', 'Merges'], ...(median === null ? [] : rows)]}
    >
      <Columns
        label={`Time to merge: ${summary}`}
        columns={named.map(({ n, range, label }) => ({
          label,
          title: `${range}: ${count(n, 'merge')}`,
          parts: [['info', n]],
        }))}
      />
      <p class="muted small">Nine in ten merged within {duration(p90 ?? 0)} of opening.</p>
    </Figure>
  )
}

function Waits({ held }: Pick<Props, 'held'>) {
  const gates = held.toSorted((a, b) => b.seconds - a.seconds)
  const rows = gates.map(({ gate, seconds, count: n, median }) => [
    gate,
    duration(seconds),
    n,
    duration(median ?? 0),
  ])
  return (
    <Figure
      title="Where pull requests wait"
      summary="total by gate"
      table={[['Gate', 'Total', 'Held', 'Median'], ...rows]}
    >
      <Bars
        label={`Pull requests wait longest at the gate ${gates[0]?.gate}`}
        bars={gates
          .slice(0, MAX_GATES)
          .map(({ gate, seconds }) => [gate, seconds, duration(seconds)])}
      />
    </Figure>
  )
}

// What Clearhead would have done in observe mode, beside what people did.

interface ComparisonProps {
  merged: MergeTrends['observed']
  closed: Metrics['closed']
  audit: Audit
}

export function Comparison({ merged, closed, audit }: ComparisonProps) {
  const reasons = new Map<string, number>()
  for (const { mode, failing } of audit.merges) {
    if ((mode ?? 'observe') !== 'observe') continue
    for (const id of new Set(failing.map(({ id }) => id)))
      reasons.set(id, (reasons.get(id) ?? 0) + 1)
  }
  const common = [...reasons].sort((a, b) => b[1] - a[1]).map(([id, n]) => `${id} (${n})`)
  const total = merged.cleared + merged.held
  return (
    <div class="card comparison">
      <p class="title">
        {total === 0
          ? 'No merge to compare yet. Merge as usual, and each merge appears here.'
          : `Clearhead would have cleared ${merged.cleared} of ${count(total, 'merge')}.`}
      </p>
      <Table
        headings={['', 'Clearhead would have cleared', 'Clearhead would have held']}
        rows={[
          ['People merged', merged.cleared, merged.held],
          ['People closed', closed.cleared, closed.held],
        ]}
      />
      {common[0] && (
        <p class="muted small">
          The gates that would have held a merge: {list(common)}. If those merges were right, loosen
          the policy before you leave observe mode.
        </p>
      )}
    </div>
  )
}
