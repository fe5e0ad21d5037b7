/** Makes a brief from the stored decision and one live read of the texts. */

import type { Status } from '../core/decision.ts'
import { anyWaitsFor } from '../core/gates/registry.ts'
import { CHECK_NAME, passed } from '../core/inputs/checks.ts'
import type { GitHub } from '../github/client/client.ts'
import { type PullTexts, TextReader } from '../github/pull/texts.ts'
import type { Services } from '../services/services.ts'
import { readUpdatedAt } from '../store/pulls.ts'
import type { Repo } from '../store/repos.ts'
import { when } from '../text/words.ts'
import { assembleBrief } from './assemble.ts'
import { readLogs } from './logs.ts'
import type { Brief } from './schema.ts'
import { countingFindings, wantedBy } from './sources.ts'

const NO_TEXTS = { posts: new Map(), checks: [], reports: new Map() }
const JUST_NOW = 5000
const SHARED_FOR = 60_000
const MAX_SHARED = 100

/** The texts of this isolate's recent briefs. Values, since on workerd a promise belongs to one request. */
const shared = new WeakMap<Services, Map<string, { texts: PullTexts; at: number }>>()

function readerOf(github: GitHub, { id, owner, name }: Repo, number: number): TextReader {
  return new TextReader(github, id, { owner, repo: name, number })
}

/** Logs are read with the caller's own token and never shared, because a token may lack access to Actions. */
async function withLogs(
  caller: GitHub,
  repo: Repo,
  status: Status,
  texts: PullTexts,
): Promise<Brief> {
  const logs = await readLogs(caller, { owner: repo.owner, repo: repo.name }, texts.checks)
  return assembleBrief(status, { ...texts, logs })
}

/**
 * For a caller with write access. If GitHub is ahead of the stored decision, `refresh` decides again.
 * `caller` is null for `API_TOKEN`, which stands for the App.
 */
export async function liveBrief(
  { app, db, now }: Services,
  caller: GitHub | null,
  repo: Repo,
  stored: Status,
  refresh: () => Promise<Status>,
): Promise<Brief> {
  if (stored.state === 'merged' || !repo.active) return assembleBrief(stored, NO_TEXTS)
  if (now() < repo.pausedUntil)
    throw new Error(`GitHub's rate limit has paused work until ${when(repo.pausedUntil)}.`)
  const github = app.asInstallation(repo.installationId)
  const reader = readerOf(github, repo, stored.number)
  const [live, updatedAt] = await Promise.all([
    reader.begin(),
    readUpdatedAt(db, { repoId: repo.id, number: stored.number }),
  ])
  const status =
    live.updatedAt > updatedAt || isBehind(stored, live, now()) ? await refresh() : stored
  return withLogs(caller ?? github, repo, status, await reader.read(wantedBy(status)))
}

/**
 * For a caller without write access. Such callers share a brief while the decision stays the same.
 * When there is none, it is read with the caller's own token, so it never costs the App a request.
 */
export async function sharedBrief(
  services: Services,
  caller: GitHub,
  repo: Repo,
  status: Status,
): Promise<Brief> {
  const wanted = wantedBy(status)
  if (wanted.urls.length === 0 && wanted.checks.length === 0 && !countingFindings(status)[0])
    return assembleBrief(status, NO_TEXTS)
  const briefs = shared.get(services) ?? new Map<string, { texts: PullTexts; at: number }>()
  shared.set(services, briefs)
  const key = JSON.stringify([repo.id, status.number, status.revision, wanted])
  const cached = briefs.get(key)
  if (cached && services.now() < cached.at + SHARED_FOR)
    return withLogs(caller, repo, status, cached.texts)

  const texts = await readerOf(caller, repo, status.number).read(wanted)
  const brief = await withLogs(caller, repo, status, texts)
  // This token may be unable to read checks, and the next caller's may not be.
  if (texts.checks.length < wanted.checks.length) return brief
  briefs.delete(key)
  briefs.set(key, { texts, at: services.now() })
  for (const old of [...briefs.keys()].slice(0, -MAX_SHARED)) briefs.delete(old)
  return brief
}

/** Whether GitHub shows a change that the decision lacks, of those that leave `updatedAt` alone. */
function isBehind({ head, state, gates, evidence }: Status, live: PullTexts, now: number): boolean {
  if (live.head !== head.sha || live.open === (state === 'closed')) return true
  if (!live.open) return false
  if (live.unresolved !== null && live.unresolved !== evidence.open_threads) return true
  // `updatedAt` has whole seconds, so it can hide a post whose webhook is still being handled.
  const seen = new Set(evidence.signals.map(({ url }) => url))
  if (live.dated.some(({ url, at }) => now < at + JUST_NOW && !seen.has(url))) return true
  // The first release stored neither whether a finding counts nor which checks failed.
  if (evidence.findings.some(({ counts }) => counts === undefined)) return true
  const checks = live.checks.filter(({ name }) => name !== CHECK_NAME)
  const failed = checks.filter((check) => check.conclusion && !passed(check))
  const known = evidence.failed_checks ?? []
  const startedAgain = checks.some((one) =>
    known.some(({ id, name }) => one.name === name && (one.id ?? 0) > (id ?? 0)),
  )
  const waiting = anyWaitsFor(gates, 'checks')
  const finished = checks.length > 0 && checks.every(({ conclusion }) => conclusion)
  return failed.length !== known.length || startedAgain || (waiting && finished)
}
