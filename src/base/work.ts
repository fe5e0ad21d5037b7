/** One alarm's work on GitHub: read the base, build a batch if one is ready, and delete spare branches. */

import type { Check } from '../core/inputs/checks.ts'
import { trainBranch } from '../github/base/names.ts'
import { completeResults, readBase, withReplaced } from '../github/base/read.ts'
import type { CiReader } from '../github/ci/hidden.ts'
import { GitHubError } from '../github/client/errors.ts'
import { Lookups, type StoredLookup } from '../github/client/lookups.ts'
import { readActivePolicy } from '../github/repo/policy-file.ts'
import { readBranch, readRules, requiredBy, trainPreventedBy } from '../github/repo/rules.ts'
import { takeLease } from '../pull/lease.ts'
import type { Host } from '../services/host.ts'
import type { Services } from '../services/services.ts'
import type { BaseKey } from '../store/bases.ts'
import { selectFreezes } from '../store/freezes.ts'
import { addressOf, type Repo, readRepo } from '../store/repos.ts'
import { allFinished } from '../util/lists.ts'
import { DAY } from '../util/time.ts'
import { build, type Job, OwnBranches, publish } from './build.ts'
import { afterReading, isOverdue } from './plan/advance.ts'
import { afterBuilding, maySkipRun } from './plan/built.ts'
import { endBatch } from './plan/endings.ts'
import type { Reading } from './plan/reading.ts'
import { isAnyonesPass, mayReportOnTrain } from './plan/results.ts'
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

  const stored = (await storage.get<StoredLookup[]>('lookups')) ?? []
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
      endBatch(state, 'interrupted', now)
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
  const { batch } = store.state
  if (batch?.phase !== 'building' || reading.rules.policy.mode !== 'merge') return
  const isWanted = (): boolean => store.state.batch?.id === batch.id
  const job: Job = {
    reader,
    reading,
    batch,
    isWanted,
    sleep: (ms) => new Promise((resolve) => after(ms, resolve)),
    own: new OwnBranches(services, store, reader),
    maySkipRun: maySkipRun(store.state, batch, reading.rules.policy),
  }
  const built = await build(job)
  // Storing first also tells an object that has been replaced to stop.
  await store.set(afterBuilding(store.state, batch.id, built, services.now()))
  if (built.kind !== 'built' || !built.commit || !isWanted()) return
  const published = await publish(job, built.commit)
  await store.set(afterBuilding(store.state, batch.id, published, services.now()))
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
  { known, batch, call, entries }: BaseState,
): Promise<Reading | null> {
  const at = now()
  const { github, lookups, name } = reader
  // Stale rules may keep a train waiting, but may not pass one, or turn the train off.
  if (
    (batch?.id && batch.phase !== 'landing' && batch.phase !== 'testing') ||
    known?.train === 'strict' ||
    known?.train === 'queue'
  )
    lookups.distrust()
  const commit = batch?.commit
  const landed = (call?.expected && call.merged?.commit) || undefined
  const wanted = {
    base,
    landed,
    // The pull request that made the merge call may never report, so GitHub is asked whether it merged.
    landing: call && isOverdue(call, at) ? call.number : undefined,
    train: commit ? { branch: trainBranch(base, batch.id), commit } : undefined,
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

  const [{ required, prevents }, freezes] = await allFinished([
    lookups.get({ key: 'rules' }, async () => {
      const [rules, branch] = await allFinished([
        readRules(github, name, base),
        readBranch(github, name, base),
      ])
      return { required: requiredBy(rules, branch), prevents: trainPreventedBy(rules) }
    }),
    selectFreezes(db, repo.id, at),
  ])
  const members = batch?.members.flatMap(({ number }) => entries.get(number) ?? []) ?? []
  const ci =
    live.train.ci &&
    (await completeResults(reader, live.train.ci, required, (check) =>
      mayReportOnTrain(check, members),
    ))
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
    train: commit ? { commit, at: live.train.at, ci } : null,
    landed: live.landed,
    frozenUntil: ends.length > 0 ? Math.max(...ends) : null,
  }
}
