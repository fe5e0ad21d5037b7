/**
 * Converts a Mergepath policy file into a Clearhead one. Where the two tools differ, the result is
 * the stricter choice or comes with a warning.
 */
import { stringify } from 'yaml'
import { z } from 'zod'
import type { Severity } from '../reviewers/types.ts'
import { DEFAULT_POLICY } from './index.ts'
import { MAX_GLOB_LENGTH } from './matching/globs.ts'
import { describeIssues, parsePolicy } from './parse.ts'
import { type Failure, readYaml } from './parsing/document.ts'
import { choice, count, flag, isMap, list, login, text } from './parsing/fields.ts'

interface Imported {
  ok: true
  /** The new policy file. */
  text: string
  unmapped: string[]
  /** Where Mergepath asks for something that this policy cannot. */
  warnings: string[]
  cutover: readonly string[]
}

const CUTOVER = [
  'Commit the file as .github/clearhead.yml and install the App. In observe mode it changes nothing.',
  'Once you agree with its decisions, set "mode: check" and require the "clearhead" check.',
  "Un-require Mergepath's checks: Label Gate, Self-Review Required, Codex P1 unresolved threads, CodeRabbit unresolved blocking findings, Merge clearance gate.",
  "Delete Mergepath's workflows. While they run, merge mode would give you two mergers.",
  'Set "mode: merge".',
]

// Mergepath's files are mostly comments, and outgrow the limit on our own.
const MAX_BYTES = 1024 * 1024

export function importMergepath(source: string): Imported | Failure {
  const yaml = readYaml(source, MAX_BYTES)
  if (!yaml.ok) return yaml
  const parsed = mergepathSchema.safeParse(yaml.value ?? {})
  if (!parsed.success) return { ok: false, problem: describeIssues(parsed.error.issues, yaml) }
  const file = parsed.data
  if (Object.keys(file).length === 0) {
    return { ok: false, problem: "The file has none of Mergepath's keys." }
  }
  if (reviewers(file)?.length === 0) {
    return { ok: false, problem: 'available_reviewers leaves nobody who may review.' }
  }

  const text = stringify(convert(file), { singleQuote: true })
  const result = parsePolicy(text)
  if (!result.ok) return { ok: false, problem: `The result would be invalid. ${result.problem}` }
  const unmapped = droppedKeys(yaml.value, file)
  return { ok: true, text, unmapped, warnings: warnings(file), cutover: CUTOVER }
}

function convert(file: MergepathFile) {
  const { codex, author_identity: author } = file
  const paths = file.external_review_paths?.flatMap(globsForShellPattern)
  return {
    mode: 'observe',
    body: { require_agent: true, require_sections: ['Self-Review'] },
    agents: Object.fromEntries((reviewers(file) ?? []).map((login) => [agentOf(login), login])),
    review: {
      reviewers: reviewers(file),
      block_at: blockAt(file),
      max_rounds: Math.min(codex?.max_review_rounds ?? 2, codex?.max_blocking_reviews ?? 10),
    },
    bots: bots(file),
    external_review: {
      lines: file.external_review_threshold ?? DEFAULT_POLICY.external_review.lines,
      paths: paths && [...new Set(paths)],
    },
    authority: author && { shared: [author] },
  }
}

const agentOf = (login: string) => login.replace(/^.*-|\[bot\]$/g, '')

const reviewers = (file: MergepathFile) =>
  file.available_reviewers?.filter((login) => !file.non_reviewer_identities?.includes(login))

function blockAt({ feedback_policy: feedback }: MergepathFile): Severity {
  const { p1 = 'required', p2, p3, nitpick } = feedback?.priorities ?? {}
  if (feedback?.mode === 'address-all' || p3 === 'required' || nitpick === 'required') return 'nit'
  if (p2 === 'required') return 'minor'
  return p1 === 'required' ? 'major' : 'critical'
}

function bots({ codex, coderabbit }: MergepathFile) {
  // Our timeout also says when an old review can no longer answer, so a shorter one is less safe.
  const timeout = (seconds = 0) => Math.max(seconds, 1800)
  return {
    ...(codex?.enabled !== false && {
      codex: {
        role: hasOtherCodex(codex) ? 'blocks' : 'clears',
        timeout_seconds: timeout(codex?.review_timeout_seconds),
        request: codex?.request_by_default,
      },
    }),
    ...((coderabbit?.enabled || coderabbit?.severity_gate?.enabled) && {
      coderabbit: {
        role: coderabbit.severity_gate?.enabled ? 'blocks' : 'advises',
        timeout_seconds: timeout(coderabbit.max_wait_seconds),
      },
    }),
  }
}

const hasOtherCodex = (codex: MergepathFile['codex']) =>
  codex?.bot_login !== undefined && !/^chatgpt-codex-connector(\[bot\])?$/.test(codex.bot_login)

function warnings(file: MergepathFile): string[] {
  const logins = reviewers(file)
  return [
    !logins &&
      'There is no available_reviewers, so any person with write access may approve, non_reviewer_identities included. Set review.reviewers.',
    logins &&
      new Set(logins.map(agentOf)).size < new Set(logins).size &&
      'Two reviewers end in the same agent name, and only the last became that agent. Check "agents".',
    file.codex?.allow_phase_4b_substitute === false &&
      'codex.allow_phase_4b_substitute is false, but Clearhead always lets an independent approval pass external-review. Use "role: blocks" to await Codex on every head.',
    bots(file).coderabbit?.role === 'advises' &&
      'CodeRabbit only advises, so Clearhead will not wait for it as Mergepath did. "role: blocks" waits, and also makes its findings count.',
    hasOtherCodex(file.codex) &&
      'codex.bot_login is not the Codex App, which is the only account that Clearhead knows as Codex. It was given "role: blocks", which never clears.',
  ].filter((warning) => typeof warning === 'string')
}

// Describes the Mergepath policy file that the import takes as input.

const pattern = text.max(
  MAX_GLOB_LENGTH,
  `has a pattern of more than ${MAX_GLOB_LENGTH} characters.`,
)

const group = <T extends z.ZodRawShape>(shape: T) =>
  z.object(shape, 'must be a map of keys.').partial().nullish()

const priority = choice(['required', 'discretionary', 'ignore'])

/** The keys of Mergepath's `.github/review-policy.yml` that the import reads. */
const mergepathSchema = z
  .object(
    {
      external_review_threshold: count(0),
      external_review_paths: list(pattern).nullable(),
      available_reviewers: list(login).nullable(),
      non_reviewer_identities: list(login).nullable(),
      author_identity: login,
      feedback_policy: group({
        mode: choice(['by-priority', 'address-all']),
        priorities: group({
          p0: priority,
          p1: priority,
          p2: priority,
          p3: priority,
          nitpick: priority,
        }),
      }),
      codex: group({
        enabled: flag,
        bot_login: login,
        max_review_rounds: count(1),
        max_blocking_reviews: count(1),
        review_timeout_seconds: count(0),
        request_by_default: flag,
        allow_phase_4b_substitute: flag,
      }),
      coderabbit: group({
        enabled: flag,
        severity_gate: group({ enabled: flag }),
        max_wait_seconds: count(0),
      }),
    },
    'must be a map of keys.',
  )
  .partial()

type MergepathFile = z.output<typeof mergepathSchema>

/** The dotted names of the keys in `written` that parsing left behind. */
function droppedKeys(written: unknown, parsed: unknown): string[] {
  if (!isMap(written) || !isMap(parsed)) return []
  return Object.keys(written).flatMap((key) =>
    Object.hasOwn(parsed, key)
      ? droppedKeys(written[key], parsed[key]).map((inner) => `${key}.${inner}`)
      : [key],
  )
}

// Converts the shell patterns that Mergepath uses for paths into globs.

const MAX_STARS = 5

/**
 * Globs that together match every path that a shell pattern does. In a shell pattern `*` also
 * crosses `/`. Whatever else is special becomes a `*`, which can only match more.
 */
export function globsForShellPattern(pattern: string): string[] {
  const pieces = onlyStars(pattern).split('*')
  // Each star can double the globs, so a pattern with many keeps only its two ends.
  const [first = '', ...rest] =
    pieces.length > MAX_STARS + 1 ? [...pieces.slice(0, 1), ...pieces.slice(-1)] : pieces

  let globs = [first]
  for (const [index, piece] of rest.entries()) {
    const last = index === rest.length - 1
    const endsName = piece.startsWith('/') || (last && piece === '')
    globs = globs.flatMap((glob) => {
      const startsName = glob === '' || glob.endsWith('/')
      if (startsName) return [`${glob}${endsName ? '**' : '**/*'}${piece}`]
      return [`${glob}*${piece}`, `${glob}${endsName ? '*/**' : '*/**/*'}${piece}`]
    })
  }
  return [...new Set(globs.map(tidy))]
}

// In picomatch `.*` needs a character after the dot, and `[.]*` does not.
const tidy = (glob: string) => glob.replace(/(\*\*\/)+(?=\*\*)/g, '').replaceAll('.*', '[.]*')

function onlyStars(pattern: string): string {
  return pattern
    .replace(/[?*+@!]?[[({].*[\])}]/s, '*')
    .replace(/\\.?|[^\p{L}\p{N}_./*-]/gsu, '*')
    .replace(/\.{2,}/g, '*')
    .replace(/\/+/g, '/')
    .replace(/^(\.?\/)+/, '')
    .replace(/\/$|^$/, '/*')
    .replace(/^\//, '')
    .replace(/\*+/g, '*')
}
