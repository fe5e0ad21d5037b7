/** One alarm's work on GitHub: read the base, build a run if one is ready, and delete spare branches. */

import type { Check } from '../core/inputs/checks.ts'
import { trainBranch } from '../github/base/names.ts'
import { completeResults, readBase, withReplaced } from '../github/base/read.ts'
import type { CiReader } from '../github/ci/hidden.ts'
import { GitHubError } from '../github/client/errors.ts'
import { Lookups, type StoredLookup } from '../github/client/lookups.ts'
import { readActivePolicy } from '../github/repo/policy-file.ts'
import { readBranch, readRules, requiredBy, trainPreventedBy } from '../github/repo/rules.ts'
import { matchesBranch } from '../policy/index.ts'
import { takeLease } from '../pull/lease.ts'
import type { Host } from '../services/host.ts'
import type { Services } from '../services/services.ts'
import type { BaseKey } from '../store/bases.ts'
import { selectFreezes } from '../store/freezes.ts'
import { addressOf, type Repo, readRepo } from '../store/repos.ts'
import { allFinished } from '../util/lists.ts'
import { DAY } from '../util/time.ts'
import { build, type Job, OwnBranches, publish } from './build.ts'
import { afterReading } from './plan/advance.ts'
import { afterBuilding, maySkipRun } from './plan/built.ts'
import { endEverything, isOverdue } from './plan/landing.ts'
import { demandsOf } from './plan/line.ts'
import { hasBranch } from './plan/outcomes.ts'
import type { Reading } from './plan/reading.ts'
import { isAnyonesPass, mayReportOnTrain } from './plan/results.ts'
import { membersOf } from './plan/runs.ts'
import { spareBranches } from './plan/schedule.ts'
import { type BaseState, changed } from './plan/state.ts'
import type { Store } from './store.ts'

/** Gives `gone` if the base no longer exists. */
export async function workOnGitHub(
  host: Host,
  store: Store,
  { repoId, name: base }: BaseKey,
): Promise<'gone' | 'done'> {
  const { services, storage } = host
  const { now } = services
  const reads = (store.state.readAt ?? Infinity) <= now()
  if (!reads && !spareBranches(store.state).some(({ doubtUntil }) => doubtUntil <= now()))
    return 'done'
  const repo = await readRepo(services.db, repoId)
  const putOff = async (retryAt: number): Promise<'done'> => {
    await store.set({ ...store.state, retryAt })
    return 'done'
  }
  if (!repo?.active) return suspend(store, now(), now() + DAY)
  if (now() < repo.pausedUntil) return putOff(repo.pausedUntil)
  const address = addressOf(repo)
  const lease = await takeLease(
    services,
    { address, number: 0 },
    { own: 'urgent' },
    `${repoId}:${base}`,
  )
  if ('until' in lease) return putOff(lease.until)

  // What was stored while the clock was ahead would seem fresh for too long.
  const stored = ((await storage.get<StoredLookup[]>('lookups')) ?? []).filter(
    ({ at }) => at <= now(),
  )
  const lookups = new Lookups(now, stored)
  lookups.distrustBefore(store.state.policyDoubtAt)
  const github = services.app.asInstallation(address.installationId, lease.budget)
  const reader = { github, lookups, name: { owner: address.owner, repo: address.name } }
  try {
    const reading = reads ? await readingOf(services, reader, repo, base, store.state) : undefined
    if (reading) {
      await store.set(afterReading(store.state, reading, now()))
      await buildIfReady(host, store, reader, reading)
    } else if (reads) await suspend(store, now(), now())
    await new OwnBranches(services, store, reader).deleteSpare(repoId)
    return reading === null ? 'gone' : 'done'
  } finally {
    const kept = [...stored, ...lookups.learned].filter(({ at }) => now() < at + DAY)
    if (lookups.learned[0])
      await storage.put('lookups', [...new Map(kept.map((one) => [one.key, one])).values()])
    await lease.release()
  }
}

/** The base or the App is gone. Nothing is known any more, and the next report starts the work again. */
async function suspend(store: Store, now: number, cleanUpAt: number): Promise<'done'> {
  await store.set(
    changed(store.state, (state) => {
      endEverything(state, 'interrupted', now)
      Object.assign(state, { known: null, readAt: null, entries: new Map() })
      // A landing from the train is owed its receipt, so the first read afterwards settles that call.
      if (!state.call?.expected) state.call = null
      for (const branch of state.branches)
        branch.doubtUntil = Math.max(branch.doubtUntil, cleanUpAt)
    }),
  )
  return 'done'
}

async function buildIfReady(
  { services, after }: Host,
  store: Store,
  reader: CiReader,
  reading: Reading,
): Promise<void> {
  const { train } = store.state
  const run = train.runs.find(({ phase }) => phase === 'building')
  if (!run || reading.rules.policy.mode !== 'merge') return
  const isWanted = (): boolean => store.state.train.runs.some(({ id }) => id === run.id)
  const job: Job = {
    reader,
    reading,
    id: run.id,
    members: membersOf(train, run),
    isWanted,
    sleep: (ms) => new Promise((resolve) => after(ms, resolve)),
    own: new OwnBranches(services, store, reader),
    maySkipRun: maySkipRun(store.state, reading.rules.policy),
  }
  const built = await build(job)
  // Storing first also tells an object that has been replaced to stop.
  await store.set(afterBuilding(store.state, run.id, built, services.now()))
  if (built.kind !== 'built' || !built.commit || !isWanted()) return
  const published = await publish(job, built.commit)
  await store.set(afterBuilding(store.state, run.id, published, services.now()))
}

// Gathers one reading of the base from GitHub and D1.

/** How many of the base's commits are searched for a finished result. */
const DEPTH = 20
/** On so many of them, Clearhead looks for a failure under a person's passing status. */
const UNCOVERED = 2

/** Null if the branch is gone. */
async function readingOf(
  { db, now, settings }: Services,
  reader: CiReader,
  repo: Repo,
  base: string,
  state: BaseState,
): Promise<Reading | null> {
  const { known, boarding, landing, call } = state
  const at = now()
  const { github, lookups, name } = reader
  // Stale rules may keep a train waiting, but may not pass one, or turn the train off.
  if (
    boarding ||
    landing?.phase === 'rereading' ||
    known?.train === 'strict' ||
    known?.train === 'queue'
  )
    lookups.distrust()
  const runs = state.train.runs.filter(hasBranch)
  const landed = (call?.expected && call.merged?.commit) || undefined
  const wanted = {
    base,
    landed,
    // The pull request that made the merge call may never report, so GitHub is asked whether it merged.
    landing: call && isOverdue(call, at) ? call.number : undefined,
    runs: runs.map(({ id, commit }) => ({ branch: trainBranch(base, id), commit })),
  }
  let live = await readBase(reader, { ...wanted, depth: known?.pauses ? DEPTH : 1 })
  if (live.repoId !== repo.id)
    throw new GitHubError('GraphQL', 404, `${name.owner}/${name.repo} is now another repository`)
  const { policy, digest } = await readActivePolicy(
    github,
    lookups,
    name,
    live.policyFile,
    repo.lastValid,
  )
  if (policy.merge.pause_on_red && !known?.pauses)
    live = await readBase(reader, { ...wanted, depth: DEPTH })
  const isDoubted = (check: Check): boolean =>
    policy.merge.pause_on_red && isAnyonesPass(check, policy)
  const [tip, ...older] = await allFinished(
    live.commits.map((one, index) =>
      index < UNCOVERED ? withReplaced(reader, one, isDoubted) : one,
    ),
  )
  if (!tip) return null

  const [{ required, prevents, needsPulls }, freezes] = await allFinished([
    lookups.get({ key: 'base-rules' }, async () => {
      const [rules, branch] = await allFinished([
        readRules(github, name, base),
        readBranch(github, name, base),
      ])
      const needsPulls = !!rules?.some(({ type }) => type === 'pull_request')
      return { required: requiredBy(rules, branch), prevents: trainPreventedBy(rules), needsPulls }
    }),
    selectFreezes(db, repo.id, at),
  ])
  const results = await allFinished(
    runs.map(async (run, index) => {
      const { at = null, ci = null } = live.runs[index] ?? {}
      const demands = demandsOf(state, run)
      const isTrusted = (check: Check): boolean => mayReportOnTrain(check, demands)
      return {
        commit: run.commit,
        at,
        ci: ci && (await completeResults(reader, ci, required, isTrusted)),
      }
    }),
  )
  const ends = freezes
    .filter((freeze) => freeze.base === base)
    .map(({ expiresAt }) => expiresAt ?? Number.MAX_SAFE_INTEGER)
  return {
    at,
    base,
    url: live.url,
    policy: digest,
    rules: { policy, required, appId: Number(settings.GITHUB_APP_ID) },
    prevents,
    tip,
    older,
    longLived: live.lasts || needsPulls || matchesBranch(policy.merge.long_lived, base),
    runs: results,
    landed: live.landed,
    frozenUntil: ends.length > 0 ? Math.max(...ends) : null,
  }
}
