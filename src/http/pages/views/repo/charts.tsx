/** Bars are SVG, whose widths are attributes: the content security policy allows no inline style. */

import type { Metrics } from '../../../../reports/metrics.ts'
import { count } from '../../../../text/words.ts'
import { duration, nameOf } from '../shared/format.ts'
import { Empty, Notice } from '../shared/parts.tsx'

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
