import type { MergeTrends } from '../../../../reports/merge-trends.ts'
import type { Metrics } from '../../../../reports/metrics.ts'
import { count } from '../../../../text/words.ts'
import { duration } from '../shared/format.ts'
import { Notice } from '../shared/parts.tsx'
import { Bars, type Column, Columns, Figure } from '../shared/plot.tsx'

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
