/**
 * Reads an App that has no parser of its own. Its text is read as a person's would be, and is also
 * searched for the labels that bots often use.
 */
import { prose } from '../../text/markdown.ts'
import type { Reading, Severity, StatedFinding, Text } from '../types.ts'
import { readPerson } from './human-review.ts'
import { found, isThread, isWorse, plain, severityOf, stated } from './reading.ts'

/** With no severity of its own, a label captures the word for one. */
type Label = [pattern: RegExp, severity?: Severity]

const LABELS: Label[] = [
  [/^\W*severity\W{1,6}(critical|high|medium|low)\b/i], // Seer
  [/^(?::\w+:)?\W*(CRITICAL|HIGH|MEDIUM|LOW) RISK\b/], // Codacy
  [/^\W*issue \((?:bug_risk|security)\):/, 'major'], // Sourcery
  [/^\W*security \([^()]{1,120}\):/, 'major'],
]
/** These grade a finding only where they open a thread. Elsewhere they decorate reports. */
const THREAD_LABELS: Label[] = [
  [/^\W*Action required\W*$/, 'major'], // Qodo
  [/^\W*(?:Remediation|Review) recommended\W*$/, 'minor'],
  [/^(?::stop_sign:|🛑|🔴)/u, 'major'], // Amazon Q and Devin
  [/^🟡/u, 'minor'],
  [/^📝 ?Info\b/u, 'nit'],
  [/^\W*suggestion(?: \([a-z_ -]{1,30}\))?:/, 'minor'], // Sourcery
]

export function readApp(text: Text): Reading {
  const reading = readPerson(text)
  if (text.kind === 'check') return reading
  const read = reading.type === 'finding' ? reading.findings : []
  const lines = prose(text.body).map(withAltText).filter(Boolean)
  if (!isThread(text.kind)) {
    const titles = new Set(read.map(({ title }) => title))
    const more = labelled(lines, LABELS).filter(({ title }) => !titles.has(title))
    return more.length > 0 ? found([...read, ...more]) : reading
  }
  const opening = text.kind === 'inline' ? labelled(lines.slice(0, 2), THREAD_LABELS, 1) : []
  // A severity in words outranks a colour, which bots use differently.
  const labels = labelled(lines.slice(0, 5), LABELS)
  let worst = read[0]
  for (const finding of labels[0] || worst?.severity ? labels : opening) {
    if (isWorse(finding.severity, worst?.severity ?? null)) worst = finding
  }
  return worst ? found([worst]) : reading
}

function withAltText(line: string): string {
  return (
    plain(line) ||
    (/\balt="([^"]*)"|!\[([^[\]]*)\]/.exec(line.slice(0, 2000))?.slice(1).join('') ?? '')
  )
}

function labelled(
  lines: readonly string[],
  labels: Label[],
  limit = lines.length,
): StatedFinding[] {
  return lines.slice(0, limit).flatMap((line, at) => {
    const [pattern, severity] = labels.find(([one]) => one.test(line)) ?? []
    const match = pattern?.exec(line)
    if (!match) return []
    const neighbour = /severity/i.test(match[0]) ? (lines[at - 1] ?? lines[at + 1]) : lines[at + 1]
    const title = line.slice(match[0].length).replace(/^[\s:*]+/, '') || neighbour
    return stated(severity ?? severityOf(match[1]), title)
  })
}
