/** Builds the readings (see `Reading`) that every parser returns. */
import { excerpt } from '../../text/quote.ts'
import {
  type Range,
  type Reading,
  SEVERITIES,
  type Severity,
  type StatedFinding,
} from '../types.ts'

export const NONE: Reading = { type: 'none' }
export const WRAPPER: Reading = { type: 'none', wrapper: true }
export const DECLINED: Reading = { type: 'none', declined: true }
export const CLEAN: Reading = { type: 'clean' }
export const PROGRESS: Reading = { type: 'progress' }

const MAX_PATH = 300

const LEVELS: Record<string, Severity> = {
  p0: 'critical',
  critical: 'critical',
  p1: 'major',
  major: 'major',
  high: 'major',
  p2: 'minor',
  minor: 'minor',
  medium: 'minor',
  p3: 'nit',
  nit: 'nit',
  nitpick: 'nit',
  trivial: 'nit',
  low: 'nit',
}

export function severityOf(level = ''): Severity | null {
  const key = level.toLowerCase()
  return Object.hasOwn(LEVELS, key) ? (LEVELS[key] ?? null) : null
}

export function worstOf(severities: readonly (Severity | null)[]): Severity | null {
  return SEVERITIES.find((severity) => severities.includes(severity)) ?? null
}

/** Any severity is worse than none. */
export function isWorse(severity: Severity | null, than: Severity | null): boolean {
  return severity !== than && worstOf([severity, than]) === severity
}

/** A line without its tags, images, link targets and emphasis. */
export function plain(line = ''): string {
  return line
    .slice(0, 2000)
    .replace(/(`[^`]*`)|<\/?[a-z][^<>]*>|!\[[^[\]]*\]\([^()]*\)|\*\*|^#+ /gi, '$1')
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, '$1')
    .replaceAll('&nbsp;', ' ')
    .replaceAll('’', "'")
    .trim()
}

export function stated(
  severity: Severity | null,
  title: string | undefined,
  where: { path?: string | undefined; comment?: number | undefined } = {},
): StatedFinding {
  const path = where.path && excerpt(where.path, MAX_PATH)
  return {
    severity,
    title: excerpt(plain(title)) || 'Untitled finding',
    ...(path ? { path } : {}),
    ...(where.comment ? { comment: where.comment } : {}),
  }
}

/** A verdict against the change. */
export function against(title: string | undefined): StatedFinding {
  return { ...stated(null, title), negative: true }
}

export function found(findings: StatedFinding[]): Reading {
  return { type: 'finding', findings }
}

export function naming(sha: string | undefined, reading: Reading): Reading {
  return sha ? { ...reading, sha: sha.toLowerCase() } : reading
}

export function covering({ sha, since }: Range, reading: Reading): Reading {
  return naming(sha, since ? { ...reading, since } : reading)
}

/** The id of the comment that a line of an overview links to. */
export function threadOf(line: string): number | undefined {
  const id = /#discussion_r(\d{1,15})\b/.exec(line)?.[1]
  return id ? Number(id) : undefined
}

export function isThread(kind: string): kind is 'inline' | 'reply' {
  return kind === 'inline' || kind === 'reply'
}

/** Whatever opens a thread is a finding, but a reply is one only if it states a severity. */
export function threadReading(
  kind: 'inline' | 'reply',
  severity: Severity | null,
  title: string | undefined,
): Reading {
  return kind === 'inline' || severity ? found([stated(severity, title)]) : NONE
}

// Helps to read the JSON that a reviewer embeds in a text, which may be malformed.

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export function shaOf(value: unknown): string | undefined {
  if (typeof value !== 'string') return undefined
  return /^[0-9a-f]{7,40}$/i.test(value) ? value.toLowerCase() : undefined
}

// Limits how many findings one text can make Clearhead store, without making the text any milder.

export const MAX_BOT_FINDINGS = 30
export const MAX_PERSON_FINDINGS = 5

/** The policy may give an unlabelled finding any severity, so it is kept before the mild ones. */
const ORDER = ['critical', 'major', null, 'minor', 'nit']

export function bounded(reading: Reading, max: number): Reading {
  if (reading.type !== 'finding' || reading.findings.length <= max) return reading
  const rank = ({ negative, severity }: StatedFinding) => (negative ? -1 : ORDER.indexOf(severity))
  const sorted = [...reading.findings].sort((a, b) => rank(a) - rank(b))
  const kept = max - standIns(sorted.slice(max - 2)).length
  return { ...reading, findings: [...sorted.slice(0, kept), ...standIns(sorted.slice(kept))] }
}

/**
 * Sums up the dropped findings in at most two stand-ins. A stand-in belongs to no thread, so a
 * thread whose severity was dropped still counts at that severity.
 */
function standIns(dropped: readonly StatedFinding[]): StatedFinding[] {
  const worst = worstOf(dropped.map(({ severity }) => severity))
  const unlabelled = dropped.filter(({ severity }) => !severity).length
  const graded = dropped.length - unlabelled
  return [
    ...(graded ? [stated(worst, `More findings in the same text (${graded})`)] : []),
    ...(unlabelled ? [stated(null, `More findings with no severity (${unlabelled})`)] : []),
  ]
}
