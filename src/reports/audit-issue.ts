/** Writes the weekly audit as the title and body of a GitHub issue, with no I/O. */

import { excerpt, inert } from '../text/quote.ts'
import { count, short } from '../text/words.ts'
import type { Audit, AuditedMerge } from './audit.ts'

/** With the lengths below, this keeps the body inside GitHub's 65,536 characters. */
const MAX_LINES = 15

const quoted = (text: string): string => inert(excerpt(text, 120))

/** Null when there is nothing to report. */
export function auditIssue(audit: Audit): { title: string; body: string } | null {
  const { since, until, counts, merges, direct_pushes, late_findings, incomplete } = audit
  const merged = (wanted: (merge: AuditedMerge) => boolean): string[] =>
    merges.filter(wanted).map(mergeLine)
  const sections = Object.entries({
    'Merged around the gate': merged(({ outcome }) => outcome === 'around'),
    Raced: merged(({ outcome }) => outcome === 'raced'),
    Overridden: merged(({ outcome }) => outcome === 'overridden'),
    'Merged by an administrator over open threads': merged((merge) => merge.admin_over_threads),
    'Direct pushes': direct_pushes.map(
      ({ by, forced, sha, branch }) =>
        `${quoted(by)} ${forced ? 'force-pushed' : 'pushed'} ${short(sha)} to ${quoted(branch)}.`,
    ),
    'Findings after the merge': late_findings.map(
      ({ number, severity, by, title }) =>
        `#${number}, ${severity}, from ${quoted(by)}: ${quoted(title)}`,
    ),
    Incomplete: incomplete.map(inert),
  }).filter(([, lines]) => lines.length > 0)
  if (sections.length === 0) return null

  const total = Object.values(counts).reduce((a, b) => a + b)
  const body = [
    `${count(total, 'merge')}, of which ${counts.cleared} cleared the gate.`,
    ...sections.flatMap(([heading, lines]) => {
      const more = lines.length - MAX_LINES
      const shown = [
        ...lines.slice(0, MAX_LINES),
        ...(more > 0 ? [`And ${more} more, which the API's audit lists.`] : []),
      ]
      return [`### ${heading}`, shown.map((line) => `- ${line}`).join('\n')]
    }),
  ].join('\n\n')
  return { title: `Clearhead audit, ${since.slice(0, 10)} to ${until.slice(0, 10)}`, body }
}

function mergeLine({ number, title, merged_by, failing, open_threads }: AuditedMerge): string {
  const gates = [...new Set(failing.map(({ id }) => `\`${id}\``))]
  return [
    `#${number} ${quoted(title)}, merged by ${quoted(merged_by)}.`,
    ...(gates[0] ? [`Not passing: ${gates.join(', ')}.`] : []),
    ...(open_threads > 0 ? [`${count(open_threads, 'thread')} open.`] : []),
  ].join(' ')
}
