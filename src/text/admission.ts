/**
 * Detects an admission: a line in a description that says that the change itself fails, such as
 * "Tests: failing". A false alarm blocks an honest pull request, so each pattern is narrow, and a
 * line with any sign of a fix passes.
 */
import { withoutCode } from './markdown.ts'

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

export function admits(line: string, aboutThePast: boolean): boolean {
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
