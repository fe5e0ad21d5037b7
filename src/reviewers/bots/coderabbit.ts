/** Reads CodeRabbit's reviews and threads, and the summary comment that it keeps editing. */
import { type Line, scan, textsOf } from '../../text/markdown.ts'
import { checkState, opening, refusal, unavailable } from '../parsing/notice.ts'
import { objectionIn } from '../parsing/objection.ts'
import {
  against,
  CLEAN,
  covering,
  DECLINED,
  found,
  isThread,
  NONE,
  PROGRESS,
  plain,
  severityOf,
  stated,
  threadReading,
  WRAPPER,
} from '../parsing/reading.ts'
import { accountFor, type Section, splitSections } from '../parsing/sections.ts'
import type { Range, Reading, Reviewer, Severity, StatedFinding, Text } from '../types.ts'

const COMMENTS = /^(?!Actionable)[a-z ]{0,60}comments[a-z ]{0,60}(?: \(\d+\)|: \d+)$/i
/** Praise and remarks that ask for nothing, unless they state a severity. */
const HARMLESS = /^Additional comments/i
const ENTRY = /^(?:Line range hint )?`\d+(?:-\d+)?`:|^`([^`\s:]+):\d+(?:-\d+)?`$/
const NOTICE = /^<!-- This is an auto-generated comment: ([a-z ]+) by coderabbit\.ai -->/
const REPLY = '<!-- This is an auto-generated reply by CodeRabbit'
const REFUSAL =
  /^\W*(?:Rate limit exceeded|Reviews? (?:limit reached|rate limited|skipped|paused|failed))/i
const ALREADY_REVIEWED = /^\W*(?:Already reviewed the last commit|No new commits to review)/i
const NO_COMMENTS =
  /^\W*No actionable (?:comments|issues|findings)(?: (?:were )?(?:generated|posted|found))?(?: in (?:the|this) (?:recent |latest |last )?review)?\W*$/i
const SUMMARY = 'summarize'
const REASONS = new Map([
  ['rate limited', 'Review limit reached'],
  ['review paused', 'Reviews are paused'],
  ['failure', 'Review failed'],
  ['skip review', 'Review skipped'],
])

export const coderabbit: Reviewer = {
  title: 'CodeRabbit',
  logins: ['coderabbitai[bot]'],
  handles: ['coderabbitai', 'coderabbit'],
  checks: ['CodeRabbit'],
  request: { comment: '@coderabbitai review' },
  fullRequest: { comment: '@coderabbitai full review' },
  trigger: /@coderabbit(?:ai)?[\s,:]+(?:please\s+)?(?:full\s+)?review\b/i,
  reacts: false,
  rates: 'sometimes',
  vocabulary: {
    words: /^(?:critical|major|minor|trivial|nitpick)$/i,
    markers: [/^<!-- cr-comment:/, /(?:⚠ Potential issue|🛠 Refactor suggestion)\*/u],
  },
  chatter:
    /auto-generated reply by CodeRabbit|<!-- walkthrough_start|^## Walkthrough|auto-generated comment: (?:summarize|release notes) by/m,
  read,
}

function read(text: Text): Reading {
  const { body } = text
  const lines = scan(body)
  const said = textsOf(lines, 'prose')
  const markers = textsOf(lines, 'marker')
  const isReply = markers.some((marker) => marker.startsWith(REPLY))
  if (isThread(text.kind)) {
    const severity = headerSeverity(said[0])
    const title = said.slice(1).find((line) => line.startsWith('**')) ?? said[0]
    return threadReading(isReply ? 'reply' : text.kind, severity, title)
  }
  if (isReply) return readResult(text, lines, lines, true)

  // Findings outside the diff stand in an alert box, which is written as a quote.
  const opened = body.replace(/^> ?|<\/?blockquote>/gm, '')
  const unboxed = opened === body ? lines : scan(opened)
  const risk = mergeRisk(textsOf(unboxed, 'prose'), between(unboxed, 'final_review_risk'), markers)
  return withRisk(readResult(text, lines, unboxed, false), risk, lines)
}

/** The risk block and the rest of the summary are rewritten apart, so their commits may differ. */
function withRisk(result: Reading, risk: MergeRisk, lines: readonly Line[]): Reading {
  const { objection, covered, source } = risk
  const rates = (sha = ''): boolean =>
    !covered || [covered, source].some((one) => one && (sha.startsWith(one) || one.startsWith(sha)))
  if (!objection) {
    const unsure = risk.unknown && result.type === 'clean' && rates(result.sha)
    return unsure ? covering(result, { type: 'none', unrecognised: true }) : result
  }
  if (result.type === 'progress') return result
  if (result.type === 'unavailable') {
    // A notice ends with the commit that it could not review.
    const commits = textsOf(lines, 'quote').flatMap((line) => line.match(/\b[0-9a-f]{40}\b/g) ?? [])
    if (!rates(commits.at(-1))) return result
  }
  if (!rates(result.sha)) return { ...result, objectsTo: covered }
  const sha = covered && !result.sha?.startsWith(covered) ? covered : result.sha
  const others = result.type === 'finding' ? result.findings : []
  return covering({ sha, since: result.since }, found([...others, against(objection)]))
}

/** What a text says apart from its risk block. `unboxed` is the same text with its quotes opened. */
function readResult(text: Text, lines: Line[], unboxed: Line[], isReply: boolean): Reading {
  const { body } = text
  if (text.kind === 'check') {
    const refused = lines.map((line) => refusal([line], REFUSAL, body)).find(Boolean)
    return refused ?? checkState(text)
  }
  const said = textsOf(lines, 'prose')
  const markers = textsOf(lines, 'marker')
  const shown = textsOf(unboxed, 'prose')
  const findings = splitSections(shown, COMMENTS).sections.flatMap(sectionFindings)
  if (findings.length > 0) return covering(rangeIn(shown), found(findings))

  // A notice can stand beside the result for an older commit, so it wins.
  const notices = markers.map((marker) => NOTICE.exec(marker)?.[1] ?? '')
  if (notices.includes('review in progress')) return PROGRESS
  const reason = notices.map((notice) => REASONS.get(notice)).find(Boolean)
  if (reason) return unavailable(reason, body)
  if (
    said.slice(0, 5).some((line) => ALREADY_REVIEWED.test(plain(line))) &&
    !notices.includes(SUMMARY)
  ) {
    return DECLINED
  }
  if (isReply) return readAcknowledgement(said, body)
  if (text.kind === 'review') {
    const count = actionableCount(opening(lines))
    if (count !== null) return covering(rangeIn(shown), count > 0 ? WRAPPER : CLEAN)
  }
  const recent = [...between(lines, 'recent_review_status'), ...between(lines, 'recent_review')]
  if (recent.length > 0) return readRecent(recent)
  const refused = refusal(lines, REFUSAL, body)
  if (refused || !notices.includes(SUMMARY)) return refused ?? NONE
  const afterwards = unboxed.findLastIndex(({ text }) => text.startsWith('<!-- walkthrough_end'))
  const [details] = splitSections(
    textsOf(unboxed.slice(afterwards + 1), 'prose'),
    /^Recent review details$/,
  ).sections
  if (details) return readDetails(details.lines)
  // With no markers around it, the result is whatever comes before the walkthrough.
  const walkthrough = lines.findIndex(({ text }) =>
    /^<!-- walkthrough_start|^#+ Walkthrough/.test(text),
  )
  return readRecent(textsOf(walkthrough < 0 ? lines : lines.slice(0, walkthrough), 'prose'))
}

/** The prose between the markers `<!-- NAME_start -->` and `<!-- NAME_end -->`. */
function between(lines: readonly Line[], name: string): string[] {
  const [start = -1, end = -1] = ['start', 'end'].map((edge) =>
    lines.findIndex(({ kind, text }) => kind === 'marker' && text.includes(`${name}_${edge}`)),
  )
  return start >= 0 && end > start ? textsOf(lines.slice(start, end), 'prose') : []
}

/** Every style of header is a row of emphasised cells, one of which is the level. */
function headerSeverity(line = ''): Severity | null {
  if (!/^[_*]/.test(line)) return null
  const cells = plain(line)
    .split(/[|·]/)
    .map((cell) => cell.replace(/[^a-z]/gi, ''))
  const level = cells.find((cell) => /^(?:critical|major|minor|trivial)$/i.test(cell))
  return severityOf(level) ?? (/^Nitpick(?:assertive)?$/.test(cells[0] ?? '') ? 'nit' : null)
}

function sectionFindings(section: Section): StatedFinding[] {
  const fallback = severityOf(section.title.split(' ')[0])
  const entries: { severity: Severity | null; title: string; path: string | undefined }[] = []
  let path: string | undefined
  for (const line of section.lines) {
    const file =
      /<summary>([^<>]+)(?: \(\d+\)|: \d+)<\/summary>/.exec(line)?.[1] ?? ENTRY.exec(line)?.[1]
    if (file) path = file.replace(/-\d{1,9}-\d{1,9}$/, '')
    const rest = line.replace(ENTRY, '').trim()
    const severity = headerSeverity(rest)
    const last = entries.at(-1)
    if (ENTRY.test(line)) {
      entries.push({ severity, title: severity || !rest.startsWith('**') ? '' : rest, path })
    } else if (last && !last.title && severity) {
      last.severity ??= severity
    } else if (last && !last.title && line.startsWith('**')) {
      last.title = line
    }
  }
  const findings = entries.map((entry) =>
    stated(entry.severity ?? fallback, entry.title || section.title, entry),
  )
  if (HARMLESS.test(section.title)) return findings.filter(({ severity }) => severity)
  return accountFor(section, findings, fallback)
}

function readAcknowledgement(lines: readonly string[], body: string): Reading {
  const top = lines.slice(0, 4).map(plain)
  const refused = top.find((line) => REFUSAL.test(line))
  if (refused) return unavailable(refused, body)
  if (top.some((line) => /^(?:Full r|R)eview triggered/.test(line))) return PROGRESS
  return refusal(scan(body), REFUSAL, body) ?? NONE
}

/** The summary is edited in place, so it clears only a commit that it names. */
function readRecent(lines: readonly string[]): Reading {
  const range = rangeIn(lines)
  const first = plain(lines[0])
  const count = actionableCount(first)
  if (count) return covering(range, WRAPPER)
  return covering(range, range.sha && (count === 0 || NO_COMMENTS.test(first)) ? CLEAN : NONE)
}

/** An older summary states no result. Its details list the remarks, which may all be praise. */
function readDetails(lines: readonly string[]): Reading {
  const range = rangeIn(lines)
  if (lines.some((line) => actionableCount(plain(line)))) return covering(range, WRAPPER)
  const praises = splitSections(lines, HARMLESS).sections.length > 0
  return covering(range, range.sha && praises ? CLEAN : NONE)
}

function actionableCount(line: string): number | null {
  const count = /^Actionable comments posted: (\d+)$/.exec(line)?.[1]
  return count ? Number(count) : null
}

function rangeIn(lines: readonly string[]): Range {
  const range = /^Reviewing files .{0,80}?between `?([0-9a-f]{7,40})`? and `?([0-9a-f]{7,40})\b/
  const [, since, sha] = lines.map((line) => range.exec(line)).findLast(Boolean) ?? []
  return { sha, since }
}

// Reads the block in which CodeRabbit rates the whole change: "Merge Risk: High · up to `5e1f0`",
// and a few sentences in the team's language.

interface MergeRisk {
  /** What it holds against the change. */
  objection?: string | undefined
  /** Its level is not one that Clearhead knows. */
  unknown: boolean
  /** The commit that it covers. The heading gives only five digits, and a hidden marker gives all. */
  covered?: string | undefined
  /** The commit that was reviewed. CodeRabbit carries a rating over a merge from the base. */
  source?: string | undefined
}

const HEADING =
  /^[^a-z]{0,12}((?:overall )?merge risk|security architecture risk)(?: level)?[_* ]{0,4}[:|][^a-z]{0,12}((?:very )?[a-z]+)(?=[^a-z]*$|[^a-z]{0,4}[·|(—–-])/i
const COMMIT = /\b(?:up to|previous review) `?([0-9a-f]{5,40})\b/
const HIGH = /^(?:(?:very )?high|critical|severe)$/i
const MODERATE = /^(?:moderate|medium)$/i
const LOW = /^(?:(?:very )?low|minimal|none)$/i
const MAY_MERGE =
  /\b(?:is|looks|appears|seems) (?:(?:ready|safe) to merge|merge-ready|mergeable)\.?$|\bno (?:actionable )?merge-blocking \w+ remains?\b/i

/** `lines` is the prose of the whole text, and `words` is the prose between the block's markers. */
function mergeRisk(
  lines: readonly string[],
  words: readonly string[],
  markers: readonly string[],
): MergeRisk {
  const headings = lines.flatMap((line) => {
    const [, scale, level = ''] = (/risk/i.test(line) && HEADING.exec(plain(line))) || []
    return scale ? { scale, level, sha: COMMIT.exec(plain(line))?.[1] } : []
  })
  const overall = headings.find(({ scale }) => /merge/i.test(scale))
  // At Moderate, CodeRabbit nearly always asks for a fix first, and perhaps not in English.
  const moderate =
    MODERATE.test(overall?.level ?? '') && !words.some((line) => MAY_MERGE.test(line))
  const against = headings.find(({ level }) => HIGH.test(level)) ?? (moderate ? overall : undefined)

  const named = against?.sha ?? overall?.sha
  const coverage = markers.find((marker) => marker.includes('final_review_risk_coverage')) ?? ''
  const [covered, source] = [
    /coveredCommitId.{1,16}?([0-9a-f]{40})/.exec(coverage)?.[1],
    /sourceCommitId.{1,16}?([0-9a-f]{40})/.exec(coverage)?.[1],
  ]
  return {
    objection: against ? `${against.scale}: ${against.level}` : objectionIn(words),
    unknown: !!overall && ![HIGH, MODERATE, LOW].some((known) => known.test(overall.level)),
    ...(covered?.startsWith(named ?? '') ? { covered, source } : { covered: named }),
  }
}
