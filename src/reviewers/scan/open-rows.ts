/**
 * Leaves out the rows that show a severity without raising a finding, such as a legend or a list of
 * findings that are already resolved.
 */
import { LABEL, type Row } from './layout.ts'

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

export function openRows(rows: readonly Row[]): Row[] {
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
