/**
 * Reads a pull request's description: its declared agents, its headings and any admitted failure.
 */

import { type Line, scan, withoutAlertBoxes, withoutCode } from './markdown.ts'
import { excerpt } from './quote.ts'
import { saysNotYet } from './unready.ts'

interface Description {
  /** The ids in its `Authoring-Agent:` lines, in lower case. */
  agents: string[]
  /** Its headings, each as `sectionKey` gives it. */
  sections: string[]
  /** The first line in which it reports its own failure. */
  admission: string | null
  /** The first line that says not to merge yet. */
  unready: string | null
}

const DECLARATION = /^[*_]{0,3}authoring-agent[*_]{0,3} ?:(.*)/i
const AGENT = /^[\s*_`@]*([a-z\d](?:[\w.-]{0,62}[a-z\d])?(?:\[bot\])?)/i
const HEADING = /^(?:#{1,6}\s|<h[1-6]>)/i
/** Failures under these headings are the ones that the change sets out to fix. */
const ABOUT_THE_PAST =
  /^(?:the )?(?:before|problem|bug|background|motivation|context|why|root cause|repro|steps to repro|(?:current|old|previous|actual) behaviou?r)/
const BOT_SUMMARY_START =
  /^<!-- (?:CURSOR_SUMMARY|greptile_comment|This is an auto-generated (?:comment|description))/
const BOT_SUMMARY_END = /^<!-- (?:\/CURSOR_SUMMARY|\/greptile_comment|end of auto-generated)/i

/** Summaries that review bots add to the description are not searched for an admission. */
export function readDescription(body: string): Description {
  const agents = new Set<string>()
  const sections = new Set<string>()
  let admission: string | null = null
  let unready: string | null = null
  let aboutThePast = false
  let inBotSummary = false

  const lines = scan(withoutAlertBoxes(body))
  for (const [at, { kind, text }] of lines.entries()) {
    if (kind === 'marker') {
      inBotSummary = inBotSummary ? !BOT_SUMMARY_END.test(text) : BOT_SUMMARY_START.test(text)
    }
    if (kind !== 'prose') continue
    for (const agent of declaredIn(text)) agents.add(agent)
    if (HEADING.test(text) || isUnderline(lines[at + 1])) {
      const key = sectionKey(text)
      if (key) sections.add(key)
      aboutThePast = ABOUT_THE_PAST.test(key)
    }
    if (admission === null && !inBotSummary && admits(text, aboutThePast)) admission = excerpt(text)
    if (unready === null && !inBotSummary && saysNotYet(text)) unready = excerpt(text)
  }
  return { agents: [...agents], sections: [...sections], admission, unready }
}

/** `## Self-Review`, `**Self review:**` and `✅ self-review` all give `self review`. */
export function sectionKey(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/<[^<>]*>|\p{Variation_Selector}/gu, '')
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, ' ')
    .trim()
}

function declaredIn(line: string): string[] {
  // A remark in brackets, such as a model's name, declares no further agent.
  const ids = DECLARATION.exec(line)?.[1]?.split('(')[0]?.split(',') ?? []
  return ids.flatMap((id) => AGENT.exec(id)?.[1]?.toLowerCase() ?? [])
}

function isUnderline(line: Line | undefined): boolean {
  return line?.continues === true && /^(?:-{2,}|={2,})$/.test(line.text)
}

// Detects an admission: a line in a description that says that the change itself fails, such as
// "Tests: failing". A false alarm blocks an honest pull request, so each pattern is narrow, and a
// line with any sign of a fix passes.

/** Longer lines are read only this far, which bounds the work on hostile text. */
const MAX_LINE = 2000
const WORTH_READING = /fail|❌|\bred\b|couldn|could not|n['’o]t pass/i

const TOOL =
  /test|spec\b|lint|check|build|verify|\b(?:npm|npx|pnpm|yarn|bun|make|cargo|go|tox|mvn|gradlew?|tsc|mypy|ruff|jest|ci)\b/i
const MARKED_COMMAND =
  /^(?:❌|:x:) ?`([^`]+)`|`([^`]+)` ?(?:\((?:still |currently )?fail(?:s|ed|ing)?\b|(?:[-–—:→]|[-=]>)? ?(?:❌|:x:|(?:still )?fail(?:s|ed|ing)? ?(?:$|[.:(]))|(?:[-–—:→]|[-=]>) ?fail(?:s|ed)\b)/gi

const SUBJECT = '(?:tests?|test suite|specs?|ci|build|checks?|lint|typecheck)'
const QUALIFIER =
  '(?:the|all|some|two|three|several|a few|one|[1-9]\\d*|local|final|overall|unit|integration|e2e|regression|existing|new|test|ci|build)'
const SENTENCE = '(?:^|[.;:!,] |\\b(?:but|and|that) )'

/** Results stated as such. */
const RESULTS = [
  new RegExp(
    `(?:^|[.;!] |\\| )(?:${QUALIFIER} ){0,3}(?:verdict|results?|status|verification|validation|${SUBJECT}) ?[:=|–—-] ?(?:❌|(?:fail(?:s|ed|ing|ure)?|red) ?(?:$|[(.,;:|–—❌]|- |\\d))`,
    'i',
  ),
  /\b[Vv]erdict ?: ?FAIL(?:ED)?\b/,
  /\bCodex couldn't run certain commands/i,
]

/**
 * Failures told in a sentence. Such a sentence may instead describe the bug that is being fixed.
 */
const REPORTS = [
  /\b[1-9]\d* (?:pre-?existing|remaining|unrelated) (?:test )?failures?\b/i,
  /\b\d+ pass(?:ed|ing)[,;/ ]{1,3}[1-9]\d* fail(?:ed|ing)\b|\b[1-9]\d* fail(?:ed|ing)[,;/ ]{1,3}\d+ pass/i,
  /\bfails? (?:identically|the same way) on\b/i,
  /\bthis (?:pr|pull request|change|branch) (?:should|will|is expected to|currently|still) fails? (?:the |its )?(?:\w+ )?(?:tests?|ci|build|checks?)\b/i,
  /\b(?:couldn't|could not) get (?:\w+ ){1,4}to pass\b/i,
  new RegExp(
    `${SENTENCE}(?:${QUALIFIER} ){0,3}${SUBJECT} (?:(?:(?:is|are) )?(?:still|currently) (?:fail(?:s|ing)?|red)\\b|(?:is|are) (?:failing|red)\\b|(?:still )?do(?:es)?(?: not|n't) pass\\b|fail(?:s|ed|ing)?(?: locally)? ?(?:$|[.(:]))`,
    'i',
  ),
]

const NOT_NOW =
  /^(?:\[ \]|~~)|^(?:before|previously|expected|example|e\.g\.|old|was|on (?:main|master))\b|\b(?:before|without) (?:this|the|my) (?:change|fix|patch|pr|commit)|\b(?:and|but|then|now) pass(?:es|ing)?\b|\bpass(?:es)? (?:here|now|after|with)\b|\bas (?:expected|intended)\b|\bon (?:main|master)\b.{0,80}\bpass/i
const STORY =
  /\b(?:fix(?:es|ed|ing)?|resolv(?:es?|ed)|address(?:es|ed)|repairs?|before|previously|used to|no longer|if|when|whenever|unless|ensures?|verif(?:y|ies|ied)|confirm(?:s|ed)?|revert(?:ing|ed)|without)\b|\b(?:failing|red) (?:on|against) (?:main|master)\b/i

function admits(line: string, aboutThePast: boolean): boolean {
  const start = line.slice(0, MAX_LINE)
  if (!WORTH_READING.test(start)) return false
  const text = start
    .replace(/^#+ |^\[x\] |\*|\u26A0|\uFE0F|(?<!\w)_|_(?!\w)/gi, '')
    .replaceAll('’', "'")
    .replace(/\s+/g, ' ')
    .trim()
  if (NOT_NOW.test(text)) return false
  const said = withoutCode(text).replace(/"[^"]*"|“[^“”]*”/g, '…')
  if (aboutThePast) return /^(?:local |final )?verdict ?: ?fail/i.test(said)
  if (marksCommand(text) || RESULTS.some((result) => result.test(said))) return true
  return !STORY.test(said) && REPORTS.some((report) => report.test(said))
}

function marksCommand(text: string): boolean {
  return [...text.matchAll(MARKED_COMMAND)].some(
    (match) => TOOL.test(match[1] ?? match[2] ?? '') && !STORY.test(text.slice(0, match.index)),
  )
}
