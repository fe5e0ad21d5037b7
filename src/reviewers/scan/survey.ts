/**
 * Makes a survey of a bot's text: a count of the marks of findings in it, such as severity badges.
 * The survey knows nothing of the bot's layout, so it still works when that layout changes.
 */

import { severityOf, worstOf } from '../parsing/reading.ts'
import type { Severity, Vocabulary } from '../types.ts'
import { type Row, wordsOf } from './layout.ts'

export interface Sighting {
  severity: Severity
  /** The row that says what the finding is. It is empty when nothing follows the mark. */
  title: string
  setOff: boolean
  thread?: number | undefined
}

export interface Survey {
  /** One for each finding that the text lists. */
  listed: Sighting[]
  /** Counts by severity, such as "2 High". They may be counting threads. */
  tallies: { severity: Severity; count: number }[]
  /** The highest count with no severity, such as "Found 3 issues". It may be counting threads. */
  total: number
  /** The count of threads, if the text gives one. */
  threads: number | undefined
  /** How many findings have no thread, going by their markers and the titles of their sections. */
  threadless: number
}

const THREADS =
  /\bactionable comments posted: (\d+)|\bgenerated (\d+) (?:new )?comments?|\bcomments generated: (\d+)|\b(\d{1,6}) (?:inline )?comments? (?:added|posted)|\bbugbot\b.{0,80}\bfound (\d+)/i
const NOUN =
  '(?:(?:new|open|potential|possible|unresolved|blocking|actionable) ){0,2}(?:issue|finding|bug|problem)s?'
const TOTAL = new RegExp(
  `^(?:(?:I|we|I've|I have|(?:code |the |this )?review|\\w+ (?=found)) ?)?(?:found|identified|reported|flagged) (\\d{1,4}) ${NOUN}\\b|^(\\d{1,4}) ${NOUN}(?: (?:found|identified|remains?|needs? attention)\\b|\\W*$)|^(?:${NOUN}(?: found)?|open)[ :(|]{1,4}(\\d{1,4})[ )|]*$`,
  'i',
)
const NO_THREAD =
  '(?=[a-z -]{0,40}(?:outside|suppressed|previously missed|duplicate|not posted|unposted|failed to post))[a-z -]{1,70}'
const THREADLESS = new RegExp(
  `^${NO_THREAD}[:(|·—–][ (]{0,2}(\\d{1,4})[ )|]*$|^(\\d{1,4}) ${NO_THREAD}[.:]?$`,
  'i',
)
const ABOUT_FINDINGS = /comment|finding|issue|missed|diff/i

export function survey(rows: readonly Row[], vocabulary: Vocabulary): Survey {
  const shown = rows.filter((row) => !row.hidden)
  const marks = marksByRow(shown, vocabulary)
  const lines = shown.map(({ text }) => wordsOf(text))
  const counts = (pattern: RegExp, among = lines) =>
    among.flatMap((line) => pattern.exec(line)?.slice(1).filter(Boolean).map(Number) ?? [])
  const sections = counts(
    THREADLESS,
    lines.filter((line) => ABOUT_FINDINGS.test(line)),
  )
  const remarks = rows.filter((_, at) => !/\bLGTM\b/.test(rows[at - 1]?.text ?? ''))
  const marked = (vocabulary.markers ?? []).map(
    (marker) => remarks.filter(({ text }) => marker.test(text)).length,
  )
  return {
    ...sightings(shown, marks),
    total: Math.max(0, ...counts(TOTAL)),
    threads: counts(THREADS)[0],
    threadless: Math.max(...marked, sum(sections)),
  }
}

export function sum(counts: readonly number[]): number {
  return counts.reduce((total, count) => total + count, 0)
}

function marksByRow(rows: readonly Row[], vocabulary: Vocabulary): Mark[][] {
  let columns: string[] = []
  let levels: (Severity | undefined)[] = []
  return rows.map((row) => {
    const cells = row.text.split('|', 20).map((cell) => cell.slice(0, 100))
    if (cells.length < 2 || columns.length === 0) {
      columns = cells.length < 2 ? [] : cells
      levels = columns.map((cell) => levelOfCell(cell, vocabulary))
      return marksIn(row, vocabulary, [])
    }
    // A table may name the levels in its head and count them below.
    const counted = cells.flatMap((cell, at) => {
      const [severity, count] = [levels[at], Number(cell.replaceAll('*', ''))]
      return severity && count > 0 ? [{ severity, count, setOff: true }] : []
    })
    return [...counted, ...marksIn(row, vocabulary, columns)]
  })
}

function sightings(rows: readonly Row[], marks: readonly Mark[][]) {
  const listed: Sighting[] = []
  const tallies: Survey['tallies'] = []
  rows.forEach((row, at) => {
    const titled = row.summary || row.heading > 0
    const next = rows[at + 1]
    const own: Mark[] = []
    for (const mark of marks[at] ?? []) {
      // A count in a title heads a list of findings, and anywhere else it only sums them up.
      if (mark.count && !(titled && next)) tallies.push({ ...mark, count: mark.count })
      else own.push(mark)
    }
    const severity = worstOf(own.map((mark) => mark.severity))
    if (!severity) return
    const sighting = { severity, setOff: own.some((mark) => mark.setOff) }
    const bare = isBare(row.text)
    if (bare && next && saysNothing(next.text)) return
    // A title's mark is often repeated on the finding below it.
    const repeated = marks
      .slice(at + 1, at + 3)
      .some(
        (later, step) =>
          later[0]?.severity === severity &&
          !later[0].count &&
          (bare || isBare(rows[at + 1 + step]?.text)),
      )
    if (titled && repeated && (bare || row.summary)) return
    if (row.thread || !bare) {
      listed.push({ ...sighting, title: row.text, thread: row.thread })
      return
    }
    const items = titled ? itemsBelow(rows, marks, at) : []
    for (const { text, thread } of items) listed.push({ ...sighting, title: text, thread })
    const count = own[0]?.count ?? 1
    if (items.length < count) listed.push({ ...sighting, title: next?.text ?? '' })
  })
  return { listed, tallies }
}

/** Whether a row holds a level, and perhaps categories, but no title. */
function isBare(text = ''): boolean {
  const rest = text
    .slice(0, 300)
    .replace(
      /⟦\w+⟧|\b(?:p[0-3]|critical|major|minor|trivial|nit\w*|high|medium|low|important|blocking|severity|priority|issues?|findings?|comments?|must|should|to|fix|before|merge)\b/gi,
      '',
    )
  return !/\p{L}/u.test(rest) || /^[^\w*]*\*[^*]+\*(?: [|·] \*[^*]+\*)+$/.test(text.slice(0, 300))
}

/** The list under a title such as "Major", whose items carry no mark of their own. */
function itemsBelow(rows: readonly Row[], marks: readonly Mark[][], title: number): Row[] {
  let end = title + 1
  while (rows[end]?.item && marks[end]?.length === 0) end++
  return rows.slice(title + 1, end)
}

// Finds marks: the places where a text states a severity. "Major: leaks a token" has a mark, and "a
// major refactor" has none.

interface Mark {
  severity: Severity
  /** How many findings it counts, as in "2 Major". A mark on one finding has none. */
  count?: number
  /** Whether it is a label, rather than a badge in the middle of a sentence. */
  setOff: boolean
}

const TOKEN =
  /(?:⟦(\w+)⟧|([🔴🟠🟡🔵🟣🟢🚨⚠❗🛑🧹]))(?:[ *]{0,3}(?=[a-z]))?|(?<![\w/.-])(p[0-3]|critical|major|minor|trivial|nitpick|nit|high|medium|low|important|blocking|blocker)(?:([ -](?:severity|priority|badge))?( (?:issue|finding|comment|bug|problem|concern)s?)?)(?![\w/]|-\w)/giu
const DECORATION = /[\s*\p{Extended_Pictographic}]/u
const OPENS = /(?:^|[|·•—–:;([…⟧\]→.!?]| -|^\W*#?\d{1,3}\)?)$/
const CLOSES = /^(?:$|[|·•—–:)\](…⟦→]|- |[.!](?: |$))/
const FIELD =
  /(?:\b(?:Severity|Priority|SEVERITY)|(?<![a-z] ?)(?:severity|priority))(?: [Ll]evel)?[* ]{0,3}[:=|][^a-zA-Z]{0,8}$/
/** Other scales that use the same words. */
const SCALE =
  '(?:(?:merge|review|overall|estimated|change|code|version|minimum) ){0,3}(?:risk|effort|confidence|complexity|impact|coverage|bump|update|semver|release|threshold|(?<=minimum )severity)(?: (?:level|score|type|assessment))?'
const OTHER_COLUMN = new RegExp(`^\\W*${SCALE}\\W*$`, 'i')
const OTHER_FIELD = new RegExp(`(?:^|[|·.])\\W{0,8}${SCALE}[* ]{0,3}[:|(][^a-z]{0,8}$`, 'i')
const DENIED =
  /\b(?:no|none|zero|without|nothing|neither|not an?|(?:n[o']t|never) (?:find|see|spot)|free of)\b[^.:;|·—–]{0,60}$/i
/** What comes before or after a level in a sentence that only speaks of it. */
const MENTION_BEFORE =
  /\b(?:previous\w*|earlier|prior|fixe[sd]|resolve[sd]|addresse[sd]|label\w*|marked|tagged|graded|ranked|such as|would|if|only|means?)\b/i
const MENTION_AFTER =
  /\b(?:is|are|was|were|been) (?:now |all )?(?:fixed|resolved|addressed|posted|shown)\b|\bno longer appl/i
/** "Major refactor" and "P1 issues" are no labels, even in bold at the start of a line. */
const PROSE_AFTER =
  /^(?:,|(?:and|or|is|are|was|were|refactor|version|change|update|release|bump|clean|tidy|rewrite|improvement|upgrade|performance|risk|quality|confidence|finding|issue|concern)(?:s|ing)?\b)/
const NUMBERS = ['zero', 'one', 'two', 'three', 'four', 'five']
const NOTHING =
  /^\W*(?:(?:none|nothing|no|n\/a)(?: (?:new|issues?|findings?|found|identified|remaining|to report))*|0)\W*$/i
/** The words of a legend or tally. A row with any other word has something of its own to say. */
const STOCK =
  /\b(?:must|should|could|be|fix(?:ed|ing)?|before|merg(?:e|ing)|blocks?|non|nice|to|have|optional|consider|worth|but|not|a|the|that|and|or|issues?|findings?|comments?|bugs?|found|total|open|new|severity|priority|count|pre|existing|style|x|none|nothing|no|n|identified|remaining|report)\b/gi
const COUNT_BEFORE =
  /(?<![\w.:#/-])(\d{1,4}|one|two|three|four|five) ?[x×]?[ *]{0,3}(?:(?:new|open|more|potential) )?$/i
const COUNT_AFTER = /^[\s*:|(×x=—–-]{0,8}(\d{1,4})(?![\w.:-]\w)/

interface Token {
  severity: Severity
  /** A badge or a coloured level, which prose rarely holds. */
  strong: boolean
  /** The level as written, with words such as "severity" or "issues". */
  words: string
  start: number
  end: number
}

/** `columns` holds the cells of the first row of the table that `row` stands in. */
function marksIn(row: Row, vocabulary: Vocabulary, columns: readonly string[]): Mark[] {
  const { text } = row
  const tokens = tokensIn(text, vocabulary)
  if (!tokens[0]) return []
  const rest = tokens.map(({ end }, at) => text.slice(end, tokens[at + 1]?.start))
  const others = [text.slice(0, tokens[0].start), ...rest].join(' ')
  const stock = !/[\p{L}…]/u.test(others.replace(STOCK, ''))
  const countsLead = COUNT_BEFORE.test(text.slice(0, tokens[0].start).slice(-30))
  const defines =
    stock && !row.heading && !row.summary && /\b(?:fix|merg|nice|optional)/i.test(others)
  const levels = new Set(tokens.map(({ severity }) => severity)).size
  // Two badges side by side grade one finding, but more, or with anything between them, are a legend.
  const apart = rest.slice(0, -1).some((between) => /[^ *]/.test(between))
  const lists =
    levels > 2
      ? stock || /^\W*(?:severit|priorit|levels)/i.test(text)
      : levels > 1 && stock && apart

  const listsFindings = columns.some((name) => /finding|issue|problem/i.test(name))
  let column = 0
  return tokens.flatMap((token, at): Mark[] => {
    const { severity, start, end } = token
    column += text.slice(tokens[at - 1]?.start ?? 0, start).split('|').length - 1
    const before = text.slice(Math.max(0, start - 100), start)
    const after = text.slice(end, end + 100)
    if (OTHER_FIELD.test(before) || /^[ *]*(?:=|means\b)/.test(after)) return []
    if (stock && NOTHING.test(after)) return []
    if (!token.strong && !listsFindings && OTHER_COLUMN.test(columns[column] ?? '')) return []

    const setOff = isSetOff(token, before, after, row)
    const mentioned =
      MENTION_BEFORE.test(before.split(/[.!?] /).at(-1) ?? '') ||
      MENTION_AFTER.test(after.split(/[.!?:—–]/)[0] ?? '')
    const stated = (countsLead ? COUNT_BEFORE.exec(before) : COUNT_AFTER.exec(after))?.[1]
    // Beside a title, a number may be a line or an index, unless a noun follows it.
    const counted = stock || (countsLead && /(?:issue|finding|bug|problem)s?$/i.test(token.words))
    if (stated === '0' && (stock || countsLead || /^\W*0\W*(?:$|[|·,)])/.test(after))) return []
    if (stated && counted) {
      const count = Number(stated) || NUMBERS.indexOf(stated.toLowerCase())
      return mentioned || count < 1 ? [] : [{ severity, count, setOff }]
    }
    if (defines || lists) return []
    const asserted = token.strong && levels < 3 && !DENIED.test(before) && !mentioned
    return setOff || asserted ? [{ severity, setOff }] : []
  })
}

function saysNothing(text: string): boolean {
  return (
    NOTHING.test(text.slice(0, 100)) ||
    /^\W*no (?:(?:new|critical|major|minor|blocking|such|or) ){0,3}(?:issues|findings)\b[\w ]{0,20}\W*$/i.test(
      text,
    )
  )
}

/** The level that a cell holds and nothing else, as in the head of a table of counts. */
function levelOfCell(cell: string, vocabulary: Vocabulary): Severity | undefined {
  return cell.length < 40 ? tokensIn(cell, vocabulary)[0]?.severity : undefined
}

function tokensIn(text: string, { words, emoji = {} }: Vocabulary): Token[] {
  const tokens: Token[] = []
  let icon: { start: number; end: number } | undefined
  for (const match of text.matchAll(TOKEN)) {
    const [whole, badge, picture, word, scale] = match
    const [start, end] = [match.index, match.index + whole.length]
    if (!word) {
      const severity = severityOf(badge) ?? emoji[picture ?? '']
      if (severity) tokens.push({ severity, strong: true, words: '', start, end })
      icon = { start, end }
      continue
    }
    const field = FIELD.test(text.slice(Math.max(0, start - 30), start))
    if (!words.test(word) && !scale && !field) continue
    const severity = severityOf(word) ?? 'major'
    const led = icon?.end === start ? icon : undefined
    const last = tokens.at(-1)
    // An icon and the word after it are one mark. A badge outranks the first word of its title.
    if (led && last?.end === start) {
      if (last.severity === severity) Object.assign(last, { words: whole, end })
      else if (/^[ *]*(?:$|[:|·—–])/.test(text.slice(end, end + 6))) {
        tokens.push({ severity, strong: true, words: whole, start, end })
      }
    } else tokens.push({ severity, strong: !!led, words: whole, start: led?.start ?? start, end })
  }
  return tokens
}

function isSetOff({ strong, words }: Token, before: string, after: string, row: Row): boolean {
  const left = trimEnd(before)
  const opens = OPENS.test(left) || /\* ?\*$|\* $/.test(before)
  if (FIELD.test(before)) return true
  if (strong || !opens) return opens && !/^[ *]*(?:and|or) /.test(after)
  const right = after.replace(/^[\s*]+/, '')
  const first = /(?:^|\|)$/.test(left)
  // "Bumps lodash (major)" and "Fixes the outage (P1)." describe the change.
  if (before.endsWith('[') && after.startsWith(']')) return true
  if (!first && /^(?:[a-z]+|Important)$/.test(words)) return false
  if (left.endsWith('(') && left.length > 1 && !row.item && !row.heading && !row.summary) {
    if (!before.includes('*') && !after.startsWith('):') && !/severity/i.test(words)) return false
  }
  if (CLOSES.test(right)) return true
  if (PROSE_AFTER.test(right)) return false
  if (after.startsWith('*')) return true
  return first && (/^[A-Z\d]+$/.test(words) || (/severity/i.test(words) && /^[A-Z[]/.test(right)))
}

function trimEnd(text: string): string {
  const characters = [...text]
  while (DECORATION.test(characters.at(-1) ?? '')) characters.pop()
  return characters.join('')
}
