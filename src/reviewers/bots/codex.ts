/** Reads the reviews and comments of OpenAI's Codex. */
import { scan, textsOf } from '../../text/markdown.ts'
import { foundNothing, hasReservation, nothingFound, ownWords } from '../parsing/all-clear.ts'
import { checkState, opening, refusal, unavailable } from '../parsing/notice.ts'
import {
  CLEAN,
  found,
  isRecord,
  isThread,
  NONE,
  naming,
  PROGRESS,
  parseJson,
  severityOf,
  shaOf,
  stated,
  threadReading,
  WRAPPER,
} from '../parsing/reading.ts'
import type { Reading, Reviewer, StatedFinding, Text } from '../types.ts'

const BADGE = /^(?:#+ )?(?:\*\*|<sub>){0,3}!\[(P[0-3]) Badge\]/
const PERMALINK = /^https:\/\/[^/\s]+\/[^/\s]+\/[^/\s]+\/blob\/([0-9a-f]{40})\/([^#?\s]+)/
const COMMIT = /^\*\*Reviewed commit:\*\* `([0-9a-f]{7,40})`/i
const REFUSAL =
  /^(?:Codex Review: )?(?:You have reached your Codex usage limits|Codex usage limits have been reached|To use Codex here,|This workspace is deactivated|Something went wrong)/
const ALL_CLEAR = new RegExp(
  `^Codex Review: (?:(?:I )?${foundNothing('major')}|${nothingFound('major')})(?:[.!]|[^a-z]*$)`,
  'i',
)
const STATE = '<!-- codex-review-state:v1 '
const FAILED = 'Its review failed'

export const codex: Reviewer = {
  title: 'Codex',
  logins: ['chatgpt-codex-connector[bot]'],
  handles: ['codex', 'chatgpt-codex-connector'],
  checks: [],
  request: { comment: '@codex review' },
  trigger: /@codex[\s,:]+(?:(?:please|can|could|you|security|code)\s+){0,3}(?:re-?)?review\b/i,
  reacts: true,
  vocabulary: { words: /^p[0-3]$/i, markers: [/^<!-- codex-[a-z-]*finding:/] },
  chatter: /<!-- codex-pull-request-review-summary|No security issues were found|\[View task/,
  read,
}

function read(text: Text): Reading {
  if (text.kind === 'check') return checkState(text)
  const lines = scan(text.body)
  const said = textsOf(lines, 'prose')
  if (isThread(text.kind)) {
    // A security finding puts a heading before its badge.
    const header = said.find((line) => BADGE.test(line) || !/^#|^\W*Codex Security/.test(line))
    const severity = severityOf(BADGE.exec(header ?? '')?.[1])
    if (!severity && REFUSAL.test(opening(lines))) return NONE
    return threadReading(text.kind, severity, header ?? said[0])
  }

  const sha = said.map((line) => COMMIT.exec(line)?.[1]).findLast(Boolean)
  const findings = badgedFindings(said)
  if (findings.length > 0) {
    const linked = said.map((line) => PERMALINK.exec(line)?.[1]).find(Boolean)
    return naming(sha ?? (text.kind === 'comment' ? linked : undefined), found(findings))
  }
  const markers = textsOf(lines, 'marker')
  if (markers[0]?.startsWith('<!-- codex-pull-request-review-summary')) {
    const state = markers.find((marker) => marker.startsWith(STATE))
    return state ? readState(state) : readTable(said)
  }
  const first = opening(lines)
  if (ALL_CLEAR.test(first)) {
    return naming(sha, hasReservation(ownWords(said)) ? NONE : CLEAN)
  }
  const wraps = /^💡 Codex Review/u.test(first)
  const refused = refusal(lines, REFUSAL, text.body)
  if (refused?.type === 'unavailable' && first.includes('To use Codex here')) {
    return { ...refused, asker: true }
  }
  return refused ?? naming(sha, wraps ? WRAPPER : NONE)
}

function badgedFindings(lines: readonly string[]): StatedFinding[] {
  const findings: StatedFinding[] = []
  let path: string | undefined
  for (const line of lines) {
    path = PERMALINK.exec(line)?.[2] ?? path
    const level = BADGE.exec(line)?.[1]
    if (!level) continue
    findings.push(stated(severityOf(level), line, { path: path && decodePath(path) }))
    path = undefined
  }
  return findings
}

function decodePath(path: string): string {
  try {
    return decodeURIComponent(path)
  } catch {
    return path
  }
}

function readState(marker: string): Reading {
  const state = parseJson(marker.slice(STATE.length, marker.lastIndexOf('-->')))
  if (!isRecord(state) || !isRecord(state.code_review)) return NONE
  const { code_review: review, security_review: security } = state
  const sha = shaOf(review.commit_sha)
  if (review.status === 'running') return naming(sha, PROGRESS)
  if (review.status === 'failed') return naming(sha, unavailable(FAILED))
  const reviews =
    isRecord(security) && shaOf(security.commit_sha) === sha ? [review, security] : [review]
  if (reviews.some((one) => one.has_any_findings || one.has_unresolved_findings)) {
    return naming(sha, WRAPPER)
  }
  const clean = sha && review.status === 'completed' && review.has_any_findings === false
  return naming(sha, clean ? CLEAN : NONE)
}

/** The table says Completed whether or not there were findings, so it never clears. */
function readTable(lines: readonly string[]): Reading {
  const row = lines.find((line) => line.startsWith('|') && line.includes('**Code Review**')) ?? ''
  const sha = /`([0-9a-f]{7,40})`/.exec(row)?.[1]
  if (row.includes('**Running**')) return naming(sha, PROGRESS)
  return naming(sha, row.includes('**Failed**') ? unavailable(FAILED) : NONE)
}
