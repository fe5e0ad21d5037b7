/**
 * Compares a parser's reading with a survey of the same text (see `survey.ts`). A finding that the
 * survey saw and the parser missed is called unread. If a bot changes its layout, its findings then
 * show up as unread, and the review is not mistaken for a clean one.
 */

import { refusalToMerge } from '../parsing/objection.ts'
import {
  against,
  covering,
  found,
  isThread,
  isWorse,
  stated,
  WRAPPER,
  worstOf,
} from '../parsing/reading.ts'
import type { Reading, Severity, StatedFinding, Text, Vocabulary } from '../types.ts'
import { LABEL, type Row, rowsOf, wordsOf } from './layout.ts'
import { type Sighting, type Survey, sum, survey } from './survey.ts'

const REPLY_MARKER = /^<!-- This is an auto-generated reply/
const ANSWER =
  /^\W*(?:@\w|…|thanks|thank you|agreed|you're right|(?:(?:this|that|it) (?:is|was|has been) )?(?:now )?(?:fixed|resolved|addressed))/i

export function withUnread(parsed: Reading, text: Text, vocabulary: Vocabulary): Reading {
  if (parsed.type === 'none' && parsed.void) return parsed
  const rows = rowsOf(text.body)
  const read = parsed.type === 'finding' ? parsed.findings : []
  const graded = read.some(({ severity }) => severity)
  // A reply quotes the finding that it answers, and a graded thread may quote other findings.
  const quoting = isReply(text, rows) || (text.kind === 'inline' && graded)
  const open = openRows(quoting ? rows.filter((row) => !row.quoted) : rows)
  const decided = isThread(text.kind) || read.some(({ negative }) => negative)
  // Anyone can get a bot to say a sentence in an answer.
  const answers = quoting || (text.kind === 'comment' && /^\W{0,2}@\w/.test(text.body))
  const verdict = decided ? undefined : verdictAgainst(open, !answers)
  const verdicts = verdict ? [against(verdict)] : []
  // A check lists the findings that stand in threads, with no links to them.
  if (parsed.type === 'none' && parsed.wrapper && text.kind === 'check') {
    return verdict ? covering(parsed, found(verdicts)) : parsed
  }
  const seen = survey(open, vocabulary)
  const missed = isThread(text.kind)
    ? missedInThread(read, seen, graded)
    : [...missedInBody(parsed, read, seen), ...verdicts]
  if (missed.length > 0) return covering(parsed, found([...read, ...missed]))
  const counts = seen.total > 0 || seen.tallies.length > 0 || !!seen.threads
  const silent = parsed.type === 'clean' || (parsed.type === 'none' && !parsed.declined)
  return counts && silent && !isThread(text.kind) ? covering(parsed, WRAPPER) : parsed
}

function isReply({ kind }: Text, rows: readonly Row[]): boolean {
  if (kind === 'reply') return true
  if (kind === 'review' || kind === 'check') return false
  if (rows.some((row) => row.hidden && REPLY_MARKER.test(row.text))) return true
  const answer = rows.find((row) => !row.hidden && !row.quoted)
  if (kind !== 'comment' || !answer || answer.summary || answer.heading) return false
  const opensWithQuote = rows.find((row) => !row.hidden)?.quoted
  return (opensWithQuote || answer.text.startsWith('@')) && ANSWER.test(answer.text)
}

/** A thread is one finding, so only a worse level matters. */
function missedInThread(read: StatedFinding[], seen: Survey, graded: boolean): StatedFinding[] {
  const labels = seen.listed.filter(
    ({ setOff, title }) => (setOff || (read.length > 0 && !graded)) && (title || !graded),
  )
  const worst = worstOf(labels.map(({ severity }) => severity))
  const known = read.length > 0 ? (worstOf(read.map(({ severity }) => severity)) ?? 'nit') : null
  return isWorse(worst, known) ? [unread(worst, labels)] : []
}

function missedInBody(parsed: Reading, read: StatedFinding[], seen: Survey): StatedFinding[] {
  const graded = new Set(read.map(({ comment, severity }) => `${comment} ${severity}`))
  const grades = seen.listed
    .filter(({ thread, severity }) => thread && !graded.has(`${thread} ${severity}`))
    .map(({ severity, title, thread }) => stated(severity, titleOf(title), { comment: thread }))
  const all = [...read, ...grades].filter(({ negative }) => !negative)
  const known = read.filter(({ comment, negative }) => !comment && !negative)
  const listed = seen.listed.filter(({ thread }) => !thread)
  const missed = [...grades]

  const worst = worstOf(listed.map(({ severity }) => severity))
  const worstKnown = worstOf(known.map(({ severity }) => severity)) ?? (known[0] ? 'nit' : null)
  if (listed.length > known.length || isWorse(worst, worstKnown)) missed.push(unread(worst, listed))

  const itemised = Math.max(sum(known.map(standsFor)), listed.length)
  const accounted = all.length - known.length + itemised
  // A count says nothing new while threads can explain it. A clean text has no threads.
  const room = seen.threads ?? (parsed.type === 'none' ? Number.POSITIVE_INFINITY : 0)
  const tallied = worstOf(seen.tallies.map(({ severity }) => severity))
  const worstListed = worstOf([worst, ...all.map(({ severity }) => severity)])
  const tooMany = sum(seen.tallies.map(({ count }) => count)) > accounted + room
  if (tooMany || (room === 0 && isWorse(tallied, worstListed))) missed.push(unread(tallied))
  else if (seen.total > accounted + room && known.every(({ severity }) => severity))
    missed.push(unread(null))
  if (seen.threadless > itemised) missed.push(unread(null))
  return missed
}

/** A parser lets a section's title, such as "Nitpick comments (3)", stand for its findings. */
function standsFor({ title }: StatedFinding): number {
  return Number(/\((\d{1,4})\)$/.exec(title)?.[1] ?? 1)
}

function unread(severity: Severity | null, among: readonly Sighting[] = []): StatedFinding {
  const title = titleOf(among.findLast((one) => one.severity === severity)?.title ?? '')
  const what = 'A finding that Clearhead could not read in full'
  return { ...stated(severity, title ? `${what}: ${title}` : what), unread: true }
}

function titleOf(row: string): string {
  return row
    .slice(0, 300)
    .replace(/⟦\w+⟧|[*[\]|]/g, ' ')
    .trim()
}

// Finds a verdict against the change in any bot's text, such as "Needs a closer look".

const VERDICT_WORD = '(?:(?:overall|final) )?(?:verdict|recommendation|decision|correctness)'
const ENDS = '(?:\\W*$| ?[:.·—–-] )'
const VERDICT = new RegExp(
  `^(?:(?:${VERDICT_WORD}|result|status)\\W{1,4})?(needs a closer look|changes (?:recommended|requested|required)|request(?:ing)? changes|do not merge|not (?:ready|safe) to merge|patch is incorrect)${ENDS}`,
  'i',
)
/** These words are a verdict only after a label that says so. */
const LABELLED = new RegExp(
  `^${VERDICT_WORD}\\W{1,6}(needs (?:more )?(?:work|changes|fixes)|not (?:approved|ready)|reject(?:ed)?|blocked|hold)${ENDS}`,
  'iu',
)
const LABEL_ALONE = new RegExp(`^${VERDICT_WORD}\\W*$`, 'i')

/** With `inSentences` off, only a verdict that stands by itself counts. */
function verdictAgainst(rows: readonly Row[], inSentences: boolean): string | undefined {
  let previous = ''
  let inRiskBlock = false
  for (const { text, hidden, task } of rows) {
    // CodeRabbit's risk block may be about another commit, so its parser alone judges that.
    if (hidden && /^<!-- final_review_risk_(?:start|end)/.test(text)) inRiskBlock = !inRiskBlock
    if (hidden || inRiskBlock || /approval recommended/i.test(text)) continue
    const words = wordsOf(text)
    const verdict =
      text
        .split('|', 10)
        .map((cell) => VERDICT.exec(cell === text ? words : wordsOf(cell))?.[1])
        .find(Boolean) ??
      LABELLED.exec(LABEL_ALONE.test(previous) ? `${previous} ${words}` : words)?.[1] ??
      (inSentences && !task ? refusalToMerge(text) : undefined)
    if (verdict) return verdict
    previous = words
  }
  return undefined
}

// Leaves out the rows that show a severity without raising a finding, such as a legend or a list of
// findings that are already resolved.

const RESOLVED = /\b(?:resolved|fixed|addressed|dismissed|withdrawn)\b/i
/**
 * A title hides its rows only if it is made of these words alone. So "Not fixed" and "Fixed buffer
 * overflows" hide nothing.
 */
const RESOLVED_WORDS =
  /\b(?:resolved|fixed|addressed|dismissed|withdrawn|previous(?:ly)?|earlier|prior|already|now|all|since|from|in|by|the|this|last|latest|reviews?|rounds?|commits?|push|findings?|issues?|comments?|threads?|feedback|reported|raised|status|are|is|was|were|ha(?:s|ve)|been|[0-9a-f]{7,40})\b/gi
const STILL_OPEN =
  /\b(?:not (?:yet )?|partially |partly |un)(?:resolved|fixed|addressed)\b|\bstill (?:open|present|applies)\b|^\W*(?:new|open|remaining)(?: (?:finding|issue)s?)?\W{0,2}(?:[:(]|$)/i
const LEGEND =
  /^\W*(?:(?:(?:severity|priority|badge|icon) )?(?:legend|key)(?: \([\w ]{1,30}\))?|about (?:codex|coderabbit|copilot|gemini|bugbot|greptile|claude)[\w ]{0,12}|how \w+ (?:grades|rates|labels|ranks) \w+|(?:severity|priority) (?:levels|guide|scale|definitions|labels|reference)|severities|how to read (?:this|the) \w+|(?:what|how) (?:the |do )?(?:severit|priorit|badge|level|label|icon)[\w ]{0,20}(?:mean|work)s?|about (?:the )?(?:severit|priorit)[\w ]{0,12})[*\s?]*(?::|$)/i
const LEGEND_TABLE = /\| ?\*?(?:meaning|definition|what it means|when it is used)\*? ?(?:\||$)/i
const LEVEL = /⟦\w+⟧|\b(?:p[0-3]|critical|major|minor|trivial|nit|high|medium|low)\b|[🔴🟡🟣]/iu
const CATEGORY =
  /\b(?:security|data loss|outages|crashes|bugs|issues|problems|flaws|behaviou?r|style|cosmetic|must|should|optional|suggestions|improvements)\b/i
const SPECIFIC = /…|\b(?:the|this|in|when|line)\b|\w[./:]\w/i
/** No bot has more levels than this. */
const MAX_LEGEND_ROWS = 6

function openRows(rows: readonly Row[]): Row[] {
  const open: Row[] = []
  const [start = -1, end = -1] = ['start', 'end'].map((edge) =>
    rows.findIndex(({ hidden, text }) => hidden && text.startsWith(`<!-- walkthrough_${edge}`)),
  )
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] as Row
    const titled = row.heading > 0 || row.summary
    // A walkthrough describes the change, so only a badge or a colour in it marks a finding.
    if (start >= 0 && at > start && at < end && !/[⟦🔴🟠🟡]/u.test(row.text) && !titled) continue
    if (row.hidden) open.push(row)
    else if (titled && saysResolved(row.text)) at = sectionEnd(rows, at)
    else if (LEGEND_TABLE.test(row.text) || (titled && LEGEND.test(row.text))) {
      at = legendEnd(rows, at)
    } else if (definitionsAt(rows, at) > 0) at += definitionsAt(rows, at) - 1
    else if (!LEGEND.test(row.text) && !isTickedOff(row)) open.push(row)
  }
  return open
}

/**
 * The length of a legend with no title that starts at `start`, or 0. Such a legend gives three or
 * more levels in turn, each with a kind of problem and nothing about this change.
 */
function definitionsAt(rows: readonly Row[], start: number): number {
  const levels = new Set<string>()
  for (const { text, thread } of rows.slice(start, start + MAX_LEGEND_ROWS)) {
    const level = text.length < 120 ? LEVEL.exec(text.slice(0, 20))?.[0] : undefined
    if (!level || levels.has(level) || thread || !CATEGORY.test(text) || SPECIFIC.test(text)) break
    levels.add(level)
  }
  return levels.size >= 3 ? levels.size : 0
}

function saysResolved(text: string): boolean {
  return RESOLVED.test(text) && !/\p{L}|[?❌]/u.test(text.replace(RESOLVED_WORDS, ''))
}

/** A row whose box is ticked, or in which one part says only that it is resolved. */
function isTickedOff({ text }: Row): boolean {
  if (/^\[x\]/i.test(text)) return true
  if (!RESOLVED.test(text) || /\b(?:not|no|partial\w*|partly|still|but)\b|❌/i.test(text))
    return false
  // In a tally such as "2 open · 1 resolved", the number belongs to other findings.
  return text
    .split(/[|·—–:()[\]⟦⟧→]| - /)
    .some((part) => saysResolved(part) && !/\b\d{1,4}\b/.test(part) && !text.includes(`${part}: 0`))
}

/** The index of the last row that the title at `start` covers. */
function sectionEnd(rows: readonly Row[], start: number, maxRows = rows.length): number {
  const title = rows[start] as Row
  let end = start
  while (
    end + 1 < rows.length &&
    end - start < maxRows &&
    covers(title, rows[end + 1] as Row, rows[end] as Row)
  )
    end++
  return end
}

function covers(title: Row, row: Row, previous: Row): boolean {
  if (row.depth < title.depth || STILL_OPEN.test(row.text)) return false
  if (title.summary) return row.depth > title.depth || !row.summary
  if (row.quoted !== title.quoted || row.summary) return false
  // A list ends at the first row that is not one of its items.
  if (title.heading === LABEL || previous.item) return row.item
  return (
    !row.heading || (row.heading > title.heading && (row.heading < LABEL || LEVEL.test(row.text)))
  )
}

/** A legend names several levels, each once, so a level that comes again is a finding. */
function legendEnd(rows: readonly Row[], start: number): number {
  const title = rows[start] as Row
  if (title.summary) {
    const end = sectionEnd(rows, start, MAX_LEGEND_ROWS * 3)
    const levels = rows
      .slice(start + 1, end + 1)
      .flatMap(({ text }) => LEVEL.exec(text.slice(0, 20))?.[0] ?? [])
    return levels.length > 1 && new Set(levels).size === levels.length ? end : start
  }
  const seen = new Set<string>()
  for (let end = start; end < start + MAX_LEGEND_ROWS; end++) {
    const [previous, row] = [rows[end] as Row, rows[end + 1]]
    if (!row || row.summary || row.depth !== title.depth || row.quoted !== title.quoted) return end
    if ((row.heading && row.heading < LABEL) || (previous.item && !row.item)) return end
    const levels = row.text.toLowerCase().match(new RegExp(LEVEL, 'giu')) ?? []
    if (levels[0] ? seen.has(levels[0]) : seen.size > 0) return end
    for (const level of row.item ? levels.slice(0, 1) : levels) seen.add(level)
    if (!row.item && new Set(levels).size > 2) return end + 1
  }
  return start + MAX_LEGEND_ROWS
}
