/** Joins a decision with the texts behind it, and cuts the result to `MAX_BRIEF`. Pure. */

import type { EvidenceFinding, Gate, Status } from '../core/decision.ts'
import { waitsFor } from '../core/gates/registry.ts'
import { MAX_FINDINGS } from '../core/status/evidence.ts'
import { holdingGates } from '../core/status/status.ts'
import { anchorOf, type CheckText, isCheck, type PullTexts } from '../github/pull/texts.ts'
import { excerpt, plainLines } from '../text/quote.ts'
import { count, list } from '../text/words.ts'
import { type JobLog, logText } from './logs.ts'
import { toMarkdown } from './markdown.ts'
import { type Brief, MAX_BRIEF, NOTICE } from './schema.ts'
import { countingFindings, isOpen, requestsForChanges, sourceText } from './sources.ts'

type Texts = Pick<PullTexts, 'posts' | 'checks' | 'reports'> & { logs?: Map<number, JobLog> }

/** A brief before any cut. */
type Whole = Omit<Brief, 'checks'> & {
  checks: (Omit<Brief['checks'][number], 'log' | 'note'> & { job?: JobLog })[]
}

/** The characters of each text, the entries of each list, and the annotations of each check. */
interface Size {
  characters: number
  entries: number
  annotations: number
}

/** What is missing before any cut. `more`: there may be findings that nothing counts. */
interface Unseen {
  findings: number
  more: boolean
  /** All the changes that the guard found, listed or not. */
  guarded: number
  annotations: number
}

/** Tried in order until the brief fits. Texts shrink first, because each has a link to the rest. */
const SIZES: Size[] = [
  { characters: 12_000, entries: 100, annotations: 50 },
  { characters: 4000, entries: 100, annotations: 20 },
  { characters: 1500, entries: 100, annotations: 10 },
  { characters: 600, entries: 40, annotations: 10 },
  { characters: 600, entries: 20, annotations: 5 },
  { characters: 300, entries: 10, annotations: 3 },
  { characters: 200, entries: 3, annotations: 1 },
  { characters: 0, entries: 0, annotations: 0 },
]

const NOTES = {
  unread: 'Clearhead could not read the full text, which may have been deleted.',
  rewritten: 'Someone else edited this text, and GitHub no longer shows the original.',
  repeated: 'An earlier finding quotes the full text of this post.',
}

export function assembleBrief(status: Status, texts: Texts): Brief {
  const whole = wholeBrief(status, texts)
  const findings = status.gates.find((gate) => waitsFor(gate, 'findings'))?.params?.total
  const listed = status.evidence.findings
  const unseen = {
    // A status lists only so many findings, but its gate counts all the blocking ones.
    findings:
      isOpen(status) && typeof findings === 'number' ? Math.max(0, findings - listed.length) : 0,
    guarded: whole.guard ? (status.evidence.guard?.total ?? 0) : 0,
    more: listed.length >= MAX_FINDINGS && !!listed.at(-1)?.counts,
    annotations: texts.checks.reduce(
      (n, one) => n + one.totalAnnotations - one.annotations.length,
      0,
    ),
  }
  let brief = cut(whole, SIZES[0] as Size, unseen)
  for (const size of SIZES.slice(1)) {
    if (JSON.stringify(brief).length <= MAX_BRIEF && toMarkdown(brief).length <= MAX_BRIEF) break
    brief = cut(whole, size, unseen)
  }
  return brief
}

function reportText({ summary, annotations }: CheckText): string {
  const lines = annotations.map(({ path, line, message }) => `${path}:${line ?? 1}: ${message}`)
  return [summary, ...lines].join('\n\n')
}

function wholeBrief(status: Status, { posts, checks, reports, logs }: Texts): Whole {
  const { number, url, state, actor, head, revision, problem } = status
  const quoted = new Set<string>()
  const textAt = (address: string | null, finding?: EvidenceFinding) => {
    const post = address ? posts.get(anchorOf(address)) : undefined
    const title = finding?.title ?? ''
    // Only a finding in a bot's check has no address.
    const report = !address && finding ? reports.get(finding.by) : undefined
    if (!post && !report) return { body: title, note: NOTES.unread }
    const body = post ? sourceText(post, finding) : reportText(report as CheckText)
    if (body === null) return { body: title, note: NOTES.rewritten }
    // One review can hold many findings.
    const key = `${address} ${body}`
    if (finding && quoted.has(key)) return { body: title, note: NOTES.repeated }
    quoted.add(key)
    return { body, note: null }
  }
  // A parser may read one inline comment as several findings. The most severe comes first.
  const isFirstOfItsComment = ({ url }: EvidenceFinding, index: number, all: EvidenceFinding[]) =>
    !url || !posts.get(anchorOf(url))?.thread || all.findIndex((one) => one.url === url) === index

  return {
    ...{ number, url, state, actor, head, revision, problem, notice: NOTICE },
    steps: stepsOf(status),
    findings: countingFindings(status)
      .filter(isFirstOfItsComment)
      .map((finding) => {
        const { by, severity, blocking, path, sha = null, url } = finding
        const thread = url ? posts.get(anchorOf(url))?.thread : undefined
        const place = { path: path && excerpt(path, 300), line: thread?.line ?? null, sha, url }
        const about = { thread_id: thread?.id ?? null, by, severity, blocking }
        return { ...about, ...place, ...textAt(url, finding) }
      }),
    reviews: requestsForChanges(status).map(({ by, url }) => ({ by, url, ...textAt(url) })),
    checks: (isOpen(status) ? (status.evidence.failed_checks ?? []) : []).map((failed) => {
      const text = checks.find((one) => isCheck(one, failed))
      const isFailure = ({ level }: { level: string }): number => +(level === 'failure')
      return {
        name: excerpt(failed.name),
        conclusion: failed.conclusion,
        url: webAddress(text?.url),
        summary: text?.summary ?? '',
        annotations: (text?.annotations ?? []).toSorted((a, b) => isFailure(b) - isFailure(a)),
        job: logs?.get(failed.id ?? 0),
      }
    }),
    ...(isOpen(status) && status.guard?.[0] && { guard: status.guard }),
    omitted: null,
  }
}

/** Whoever reports a check chooses its address. */
function webAddress(written?: string | null): string | null {
  return written && /^https?:\/\/[!-~]{1,500}$/i.test(written) ? written : null
}

function cut(whole: Whole, size: Size, unseen: Unseen): Brief {
  let shortened = 0
  const short = (text: string): string => {
    if (text.length <= size.characters) return plainLines(text)
    shortened++
    return `${plainLines(text.slice(0, size.characters))}\n[… ${count(text.length - size.characters, 'more character')}]`
  }
  const some = <T>(all: T[]): T[] => all.slice(0, size.entries)
  const findings = some(whole.findings).map((one) => ({ ...one, body: short(one.body) }))
  const reviews = some(whole.reviews).map((one) => ({ ...one, body: short(one.body) }))
  const checks = some(whole.checks).map(({ job, ...check }) => ({
    ...check,
    log: job ? logText(job, size.characters) : null,
    note: job?.note ?? null,
    summary: short(check.summary),
    annotations: check.annotations
      .slice(0, size.annotations)
      .map((one) => ({ ...one, path: excerpt(one.path, 300), message: short(one.message) })),
  }))

  const guard =
    whole.guard && some(whole.guard).map((one) => ({ ...one, path: excerpt(one.path, 300) }))
  const annotations = (all: { annotations: unknown[] }[]): number =>
    all.flatMap((c) => c.annotations).length
  const counted = (n: number, noun: string): string[] => (n > 0 ? [count(n, noun)] : [])
  const left = [
    ...counted(whole.findings.length - findings.length + unseen.findings, 'finding').map((some) =>
      unseen.more ? `at least ${some}` : some,
    ),
    ...counted(whole.reviews.length - reviews.length, 'review'),
    ...counted(whole.checks.length - checks.length, 'failed check'),
    ...counted(annotations(whole.checks) - annotations(checks) + unseen.annotations, 'annotation'),
    ...counted(unseen.guarded - (guard?.length ?? 0), 'guarded change'),
    ...counted(shortened, 'long text').map((texts) => `the end of ${texts}`),
  ]
  const omitted = left[0]
    ? `A brief holds at most ${MAX_BRIEF.toLocaleString('en-US')} characters, so this one leaves out ${list(left)}. The links lead to the full texts. Read the brief again after you push.`
    : null
  return { ...whole, findings, reviews, checks, ...(guard && { guard }), omitted }
}

// The steps of a brief: one for each gate that holds the pull request.

/** The parameters of a reason that hold names which others chose, such as those of checks. */
const FOREIGN = /^(name|title|path|label|branch|base)s?$/

function stepsOf(status: Status): Brief['steps'] {
  if (!isOpen(status)) return []
  const { state, actor, auto_merge: merge } = status
  if (state === 'cleared' && actor) {
    const next =
      actor === 'machine' ? 'Wait for the merge.' : 'Clearhead will not merge it by itself.'
    return [{ code: merge.code, actor, text: `${next}\n> ${merge.reason}` }]
  }
  return holdingGates(status.gates).map((gate) => ({
    code: gate.code,
    actor: gate.actor ?? 'machine',
    text: `${adviceOf(gate)}\n> ${gate.reason}`,
  }))
}

/** The gate's advice, with each foreign name in backticks. */
function adviceOf({ next, params }: Gate): string {
  if (!next) return 'Wait.'
  // Advice that was cut may end inside a name, which could then not be marked.
  if (next.endsWith('…')) return 'Deal with the reason below.'
  const names = namesIn(params, false).sort((a, b) => b.length - a.length)
  if (names.length === 0) return next
  const escaped = names.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'))
  const pattern = new RegExp(`(?<![\\w@/-])(?:${escaped.join('|')})(?![\\w-])`, 'g')
  return next.replace(pattern, (name) => `\`${name.replaceAll('`', "'")}\``)
}

function namesIn(value: unknown, foreign: boolean): string[] {
  if (typeof value === 'string') return foreign ? [excerpt(value, 500)].filter(Boolean) : []
  if (Array.isArray(value)) return value.flatMap((item) => namesIn(item, foreign))
  if (typeof value !== 'object' || !value) return []
  return Object.entries(value).flatMap(([key, inner]) => namesIn(inner, FOREIGN.test(key)))
}
