import type { Audit, AuditedMerge } from '../../reports/audit.ts'
import { short, when } from '../../text/words.ts'
import { answerWith, type ReportOptions, readReport } from '../server/api.ts'
import { EXIT, type Io } from '../terminal/io.ts'
import { hang, printJson, printParagraphs, tableLines } from '../terminal/render.ts'

export async function run(io: Io, options: ReportOptions): Promise<number> {
  const audit = await readReport(io, options, 'audit', answerWith<Audit>('counts', 'merges'))
  if (options.json) printJson(io, audit)
  else print(io, audit)
  return EXIT.ok
}

function print(io: Io, audit: Audit): void {
  const { cleared, overridden, raced, around } = audit.counts
  printParagraphs(
    io,
    [
      `Merges from ${when(audit.since)} to ${when(audit.until)}:`,
      `  ${cleared} cleared, ${overridden} overridden, ${raced} raced with a change, ${around} around the gate`,
    ],
    tableLines(
      io,
      'Merges',
      ['Number', 'Merged', 'By', 'Outcome', 'Title'],
      audit.merges.map((one) => [
        `#${one.number}`,
        when(one.merged_at),
        one.merged_by,
        outcomeOf(one),
        one.title,
      ]),
    ),
    tableLines(
      io,
      'Pushes with no pull request',
      ['Commit', 'Pushed', 'By', 'Branch'],
      audit.direct_pushes.map(({ sha, at, by, branch, forced }) => [
        short(sha),
        when(at),
        by,
        forced ? `${branch} (forced)` : branch,
      ]),
    ),
    tableLines(
      io,
      'Findings after a merge',
      ['Number', 'By', 'Severity', 'Finding'],
      audit.late_findings.map(({ number, by, severity, title }) => [
        `#${number}`,
        by,
        severity,
        title,
      ]),
    ),
    audit.incomplete.map((why) => hang(io, 'Incomplete: ', why)),
  )
}

function outcomeOf({ outcome, failing }: AuditedMerge): string {
  return failing.length > 0 ? `${outcome} (${failing.map(({ id }) => id).join(', ')})` : outcome
}
