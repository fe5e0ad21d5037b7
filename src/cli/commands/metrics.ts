import type { Metrics } from '../../reports/metrics.ts'
import type { Spread } from '../../reports/tally.ts'
import { when } from '../../text/words.ts'
import { answerWith, type ReportOptions, readReport } from '../server/api.ts'
import { EXIT, type Io } from '../terminal/io.ts'
import { printJson, printParagraphs, tableLines } from '../terminal/render.ts'

const SPREAD = ['Count', 'Median', '90th percentile', 'Longest']

export async function run(io: Io, options: ReportOptions): Promise<number> {
  const metrics = await readReport(io, options, 'metrics', answerWith<Metrics>('pulls', 'held'))
  if (options.json) printJson(io, metrics)
  else print(io, metrics)
  return EXIT.ok
}

function print(io: Io, metrics: Metrics): void {
  const { merges, closed, rounds, interventions, calibration } = metrics
  const cut = metrics.truncated ? ', which is as far back as one answer reaches' : ''
  printParagraphs(
    io,
    [`From ${when(metrics.since)} to ${when(metrics.until)}${cut}.`],
    tableLines(
      io,
      'Totals',
      ['Measure', 'Figure'],
      [
        ['Pull requests', metrics.pulls],
        ...Object.entries(merges).map(([outcome, merged]) => [`Merged: ${outcome}`, merged]),
        ['Closed unmerged', closed.cleared + closed.held],
        ['Review rounds, median', rounds.median ?? '-'],
        ['Interventions by people', interventions.total],
        ['Reverts', metrics.reverts],
        ['Faults', metrics.faults],
      ],
    ),
    tableLines(
      io,
      'Where pull requests wait',
      ['Gate', ...SPREAD],
      metrics.held.map((one) => [one.gate, ...cellsOf(one)]),
    ),
    tableLines(
      io,
      'What stops them',
      ['Gate', 'Blocked', 'Escalated'],
      metrics.stops.map(({ gate, blocked, escalated }) => [gate, blocked, escalated]),
    ),
    tableLines(
      io,
      'Failed, and then passed on the same code',
      ['Check', 'Flakes', 'On the train', 'Last'],
      metrics.flakes.map((one) => [one.check, one.count, one.on_train, when(one.last_at)]),
    ),
    tableLines(
      io,
      'From a push to a review',
      ['Reviewer', ...SPREAD],
      metrics.review_latency.reviewers.map((one) => [one.by, ...cellsOf(one)]),
    ),
    tableLines(
      io,
      "Against the owners' judgements",
      ['Signal', 'Judged', 'Too lenient', 'Too strict'],
      Object.entries(calibration)
        .filter(([, { judged }]) => judged > 0)
        .map(([signal, one]) => [signal, one.judged, one.too_lenient, one.too_strict]),
    ),
  )
}

function cellsOf({ count, median, p90, max }: Spread): (string | number)[] {
  return [count, ...[median, p90, max].map(lengthOf)]
}

function lengthOf(seconds: number | null): string {
  if (seconds === null) return '-'
  if (seconds < 120) return `${Math.round(seconds)} s`
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`
}
