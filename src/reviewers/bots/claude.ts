/** Reads what Claude posts, both as a code review and from its GitHub Action. */
import { scan, textsOf } from '../../text/markdown.ts'
import {
  asserts,
  foundNothing,
  hasReservation,
  LOOKS_GOOD,
  ownWords,
} from '../parsing/all-clear.ts'
import { headerFindings, headerOf } from '../parsing/human-review.ts'
import { checkState, opening, refusal, unavailable } from '../parsing/notice.ts'
import { objectionIn } from '../parsing/objection.ts'
import {
  against,
  CLEAN,
  found,
  isRecord,
  isThread,
  NONE,
  PROGRESS,
  parseJson,
  plain,
  stated,
  threadOf,
  threadReading,
  WRAPPER,
} from '../parsing/reading.ts'
import type { Reading, Reviewer, Severity, StatedFinding, Text } from '../types.ts'

const MARKS: [string, Severity][] = [
  ['🔴', 'major'],
  ['🟣', 'minor'],
  ['🟡', 'nit'],
]
const REFUSAL =
  /^\W*(?:Code review (?:skipped|encountered an error|timed out)|Claude encountered an error)/i
const ACTION_CLEAR = /^No issues found\. Checked for bugs(?: and [\w.]{1,20} compliance)?\.$/
const REVIEW_CLEAR =
  /\b(?:(?:found no|(?:didn't|did not) find any) (?:bugs|issues)|No (?:bugs|issues) (?:were )?found)(?: in this (?:version|PR|pull request|change))?(?:[.!]|$)|^LGTM(?=[.!,]| [—–-] |$)/im
const OTHER_WORDS = new RegExp(`(?<=^|[.!] )(?:I ${foundNothing()}|${LOOKS_GOOD})(?:[.!]|$)`, 'im')
const STILL_OPEN = /\bNo new\b|\b(?:still open|remains? open|unresolved|unaddressed|outstanding)\b/i
const COUNT = /^(?:I |Code review )?found [1-9]\d* (?:\w+ )?(?:issue|bug)/i

export const claude: Reviewer = {
  title: 'Claude',
  logins: ['claude[bot]'],
  handles: ['claude'],
  checks: ['Claude Code Review'],
  request: { comment: '@claude review' },
  trigger: /@claude[\s,:]+(?:(?:please|can|could|you)\s+){0,3}(?:re-?)?review\b/i,
  reacts: false,
  vocabulary: { words: /./, emoji: Object.fromEntries(MARKS) },
  chatter: /^\*\*Claude finished @|^#+ Claude Code Review\s{1,4}This repository is configured/,
  read,
}

function read(text: Text): Reading {
  if (text.kind === 'check') return readCheck(text)
  const lines = scan(text.body)
  const said = textsOf(lines, 'prose')
  if (isThread(text.kind)) {
    // The GitHub Action shares the account, and writes severities as people do.
    const finding = headerOf(said[0] ?? '') ?? marked(said[0] ?? '')[0]
    const severity = markOf(said[0] ?? '') === 'nit' ? 'nit' : (finding?.severity ?? null)
    return threadReading(text.kind, severity, finding?.title || said[0])
  }
  if (/^Claude(?: Code)? is working/.test(opening(lines))) return PROGRESS
  const refused = refusal(lines, REFUSAL, text.body)
  if (refused) return refused

  const findings = [
    ...headerFindings(said),
    ...said.filter((line) => !headerOf(line)).flatMap(marked),
  ]
  if (findings.length > 0) return found(findings)
  const count = said.find((line) => COUNT.test(plain(line)))
  // The Action lists its findings in the comment itself, while a review has threads.
  if (count) return text.kind === 'comment' ? found([stated(null, count)]) : WRAPPER

  const words = ownWords(said)
  const objection = words.startsWith('@') ? undefined : objectionIn(words.split('\n'))
  if (objection) return found([against(objection)])
  if (STILL_OPEN.test(words)) return NONE
  const first = said.find((line) => !/^#|^---|^\*\*Claude finished/.test(line))
  if (ACTION_CLEAR.test(plain(first))) return hasReservation(words) ? NONE : CLEAN
  if (text.kind !== 'review' || hasReservation(words)) return NONE
  return asserts(words, REVIEW_CLEAR) || asserts(words, OTHER_WORDS) ? CLEAN : NONE
}

function markOf(line: string): Severity | undefined {
  const text = plain(line)
  return MARKS.find(([mark]) => text.startsWith(mark))?.[1]
}

function marked(line: string): StatedFinding[] {
  const severity = markOf(line)
  if (!severity) return []
  const title = plain(line).slice(2)
  const path = /^\s*`([^`\s:]+):\d/.exec(title)?.[1]
  return [stated(severity, title, { path, comment: threadOf(line) })]
}

/** The check never fails, so only its markers tell what happened. */
function readCheck(check: Extract<Text, { kind: 'check' }>): Reading {
  const { body, conclusion } = check
  if (conclusion === null) return PROGRESS
  const tally = [...body.matchAll(/bughunter-severity: ?(\{[^{}]*\})/g)].at(-1)?.[1]
  const counts = parseJson(tally ?? '{}')
  if (!isRecord(counts)) return NONE
  if (Object.values(counts).some((count) => count !== 0)) return WRAPPER
  const lines = scan(body)
  const refused = textsOf(lines, 'prose').find((line) => REFUSAL.test(plain(line)))
  if (refused) return unavailable(refused, body)
  const state = checkState(check)
  const clean = textsOf(lines, 'marker').some((line) => line.startsWith('<!-- bughunter-clean -->'))
  return clean && state.type === 'none' ? CLEAN : state
}
