/**
 * The D1 tables. After a change, `npm run migrations` writes the SQL. Times are epoch ms.
 * D1 bills each index entry as a row, so the SQL makes `lookups`, `work`, `waits`, `receipts`, `rollups` and `blobs`
 * WITHOUT ROWID. Drizzle cannot say that: add it again if a migration rebuilds one of them.
 */
import { sql } from 'drizzle-orm'
import {
  customType,
  index,
  integer,
  primaryKey,
  sqliteTable,
  text,
  uniqueIndex,
} from 'drizzle-orm/sqlite-core'
import type { Status } from '../core/decision.ts'
import type { Actor } from '../core/gates/gate.ts'
import type { Fact, LeftBehind } from '../core/inputs/facts.ts'
import type { State } from '../core/inputs/snapshot.ts'
import type { Basis, ReceiptKind } from '../receipts/format.ts'
import { compressJson } from './packing/compress.ts'
import { type FoldedFacts, loadLeftBehind, loadStatus, storeStatus } from './packing/rows.ts'
import type { Watched } from './watched.ts'

const repoId = () => integer('repo_id').notNull()
const flag = (name: string) => integer(name, { mode: 'boolean' }).notNull()
const json = <T>(name: string) => text(name, { mode: 'json' }).$type<T>()
const status = customType<{ data: Status; driverData: string }>({
  dataType: () => 'text',
  toDriver: storeStatus,
  fromDriver: loadStatus,
})
const leftBehind = customType<{ data: LeftBehind; driverData: string }>({
  dataType: () => 'text',
  toDriver: compressJson,
  fromDriver: loadLeftBehind,
})
/** D1 gives a blob as an array of numbers. */
const bytes = customType<{ data: Uint8Array; driverData: Uint8Array | number[] }>({
  dataType: () => 'blob',
  fromDriver: (value) => new Uint8Array(value),
})

export const repos = sqliteTable(
  'repos',
  {
    id: integer('id').primaryKey(),
    installationId: integer('installation_id').notNull(),
    owner: text('owner').notNull(),
    name: text('name').notNull(),
    /** `owner/name` in lower case. */
    slug: text('slug').notNull(),
    /** False once the App is suspended or removed. */
    active: flag('active').default(true),
    knownSince: integer('known_since').notNull(),
    /** When its installation's rate limit ends. */
    pausedUntil: integer('paused_until').notNull().default(0),
    policyDigest: text('policy_digest'),
    policyParent: text('policy_parent'),
    lastValid: json<{ text: string; parentText?: string }>('last_valid'),
    auditedAt: integer('audited_at'),
    /** The members of each team that a pass has read, and under `@owners` those whom the policy lists. */
    members: json<Record<string, string[]>>('members'),
  },
  (t) => [index('repos_slug').on(t.slug), index('repos_installation').on(t.installationId)],
)

export const pulls = sqliteTable(
  'pulls',
  {
    repoId: repoId(),
    number: integer('number').notNull(),
    headSha: text('head_sha').notNull(),
    state: text('state').$type<State>().notNull(),
    /** When it entered that state. */
    since: integer('since').notNull(),
    status: status('status'),
    /** What its latest decision was made from. Only the first release wrote this. */
    basis: json<Basis>('basis'),
    /** The id of its newest whole pack. */
    pack: integer('pack'),
    /** GitHub's `updatedAt` at the last pass, which the sweep compares. */
    updatedAt: integer('updated_at').notNull().default(0),
    /** What else the sweep compares. Null unless it is open. */
    watched: json<Watched>('watched'),
    /** The time of a recent pass, kept to within some hours. */
    lookedAt: integer('looked_at').notNull().default(0),
    /** Something outside it changed, and it has not been woken yet. */
    due: flag('due').default(false),
    /** Where it waits on other pull requests: `queue:BASE` or `frozen`. The first release also wrote `update:BASE`. */
    line: text('line'),
    /** Whether its author lacks write access. Null until a pass has looked. */
    outsider: integer('outsider', { mode: 'boolean' }),
    /** What a later pull request with the same work inherits, if this one closed unmerged. */
    leftBehind: leftBehind('left_behind'),
    /** Who can move it now, as in `status`. Null once it has merged or closed. */
    actor: text('actor').$type<Actor>(),
    /** Since when it has been that actor's turn. */
    actorSince: integer('actor_since'),
    /** Its rows in `waits`, as the `excluded` of each `key`. */
    waits: json<Record<string, string[]>>('waits'),
  },
  (t) => [
    primaryKey({ columns: [t.repoId, t.number] }),
    index('pulls_head').on(t.repoId, t.headSha),
    index('pulls_state').on(t.state, t.repoId, t.number),
    index('pulls_due').on(t.repoId).where(sql`due = 1`),
  ],
)

/** Finds the open pull requests that wait for someone. See `waits.ts`. */
export const waits = sqliteTable(
  'waits',
  {
    repoId: repoId(),
    /** `CAPACITY:WHO`, such as `reviewer:rita`, or `shared-cause`. */
    key: text('key').notNull(),
    number: integer('number').notNull(),
    since: integer('since').notNull(),
    /** The members of the team for whom it does not wait. */
    excluded: json<string[]>('excluded').notNull(),
  },
  (t) => [
    primaryKey({ columns: [t.repoId, t.key, t.number] }),
    index('waits_since').on(t.key, t.since),
  ],
)

export const facts = sqliteTable(
  'facts',
  {
    repoId: repoId(),
    number: integer('number').notNull(),
    key: text('key').notNull(),
    fact: json<Fact | FoldedFacts>('fact').notNull(),
  },
  (t) => [primaryKey({ columns: [t.repoId, t.number, t.key] })],
)

/**
 * Finds the pull requests that hold the same work. `key` is a head's SHA, or `OWNER/REPO:BRANCH`.
 * Under `depends:NUMBER` it also lists those that depend on a pull request.
 */
export const work = sqliteTable(
  'work',
  { repoId: repoId(), key: text('key').notNull(), number: integer('number').notNull() },
  (t) => [primaryKey({ columns: [t.repoId, t.key, t.number] })],
)

export const lookups = sqliteTable(
  'lookups',
  {
    repoId: repoId(),
    /** 0 for what the whole repository shares. */
    number: integer('number').notNull(),
    key: text('key').notNull(),
    /** Wrapped, so that null is a value too. */
    value: json<[unknown]>('value').notNull(),
    at: integer('at').notNull(),
  },
  (t) => [primaryKey({ columns: [t.repoId, t.number, t.key] })],
)

export const receipts = sqliteTable(
  'receipts',
  {
    repoId: repoId(),
    seq: integer('seq').notNull(),
    kind: text('kind').$type<ReceiptKind>().notNull(),
    number: integer('number').notNull(),
    at: integer('at').notNull(),
    /** Set on receipts that a retry must not write twice. These never expire. */
    key: text('key'),
    /** The receipt's JSON, exactly as digested. Null if it is in a pack, or has expired. */
    body: text('body'),
    /** The id of the pack that holds its body and inputs, until that expires. */
    pack: integer('pack'),
    digest: text('digest').notNull(),
    /** The link in the chain. Null until it is sealed. */
    hash: text('hash'),
  },
  (t) => [
    primaryKey({ columns: [t.repoId, t.seq] }),
    uniqueIndex('receipts_key').on(t.repoId, t.key).where(sql`key is not null`),
    index('receipts_at').on(t.repoId, t.at),
    index('receipts_news')
      .on(t.repoId, t.at)
      .where(sql`kind in ('outcome', 'late-finding', 'push')`),
    index('receipts_history')
      .on(t.repoId, t.number)
      .where(sql`kind in ('command', 'late-finding')`),
  ],
)

/** What the reports need of a run of receipts. The lists are compressed. See `rollups.ts`. */
export const rollups = sqliteTable(
  'rollups',
  {
    repoId: repoId(),
    /** The latest time in this rollup or any before it. */
    latestAt: integer('latest_at').notNull(),
    /** The run ends with this receipt, and begins after the end of the one before. */
    lastSeq: integer('last_seq').notNull(),
    /** The decision on each pull request that was open when the run began. */
    standing: text('standing').notNull(),
    entries: text('entries').notNull(),
    audit: text('audit').notNull(),
  },
  (t) => [primaryKey({ columns: [t.repoId, t.latestAt, t.lastSeq] })],
)

/** The compressed bodies and inputs of decisions. See `packs.ts`. */
export const packs = sqliteTable('packs', {
  id: integer('id').primaryKey(),
  /** The pack that this one is a difference from. Null if it is whole. */
  base: integer('base'),
  /** How many packs were in its run when it was written, itself included. */
  run: integer('run').notNull(),
  /** It belongs to a merge, and never expires. */
  kept: flag('kept'),
  /** The size of its inputs before compression, in bytes. */
  size: integer('size').notNull(),
  summary: text('summary'),
  body: bytes('body').notNull(),
  inputs: bytes('inputs').notNull(),
})

/** The inputs of the first release's decisions, by digest. Later ones are in `packs`. */
export const blobs = sqliteTable(
  'blobs',
  {
    repoId: repoId(),
    digest: text('digest').notNull(),
    json: text('json').notNull(),
    /** When it was last used, to within a day; null if a merge rests on it, which keeps it. */
    usedAt: integer('used_at'),
  },
  (t) => [primaryKey({ columns: [t.repoId, t.digest] }), index('blobs_used').on(t.usedAt)],
)

/** A delegate's latest row is the grant in force. A revocation is a row with no rounds. */
export const grants = sqliteTable(
  'grants',
  {
    id: integer('id').primaryKey(),
    repoId: repoId(),
    /** The command that made it. */
    key: text('key').notNull(),
    delegateId: integer('delegate_id').notNull(),
    delegate: text('delegate').notNull(),
    grantor: text('grantor').notNull(),
    rounds: integer('rounds').notNull(),
    at: integer('at').notNull(),
    expiresAt: integer('expires_at').notNull(),
  },
  (t) => [
    uniqueIndex('grants_key').on(t.repoId, t.key),
    index('grants_delegate').on(t.repoId, t.delegateId, t.at),
  ],
)

export const spends = sqliteTable(
  'spends',
  {
    repoId: repoId(),
    /** The command that spent a round. */
    key: text('key').notNull(),
    grantId: integer('grant_id').notNull(),
  },
  (t) => [primaryKey({ columns: [t.repoId, t.key] }), index('spends_grant').on(t.grantId)],
)

/** An owner's own call on one head, beside what the rules and the model said. */
export const judgements = sqliteTable(
  'judgements',
  {
    repoId: repoId(),
    number: integer('number').notNull(),
    sha: text('sha').notNull(),
    call: text('call').$type<'merge' | 'changes' | 'close' | 'revert'>().notNull(),
    by: text('by').notNull(),
    at: integer('at').notNull(),
    /** Whether every gate but the second read would have merged it. */
    rulesMerge: flag('rules_merge'),
    /** Null when there was no second read. */
    modelMerge: integer('model_merge', { mode: 'boolean' }),
    /** Counts the repository's judgements from 1. Null if the previous release wrote it during an upgrade. */
    nth: integer('nth'),
  },
  (t) => [
    primaryKey({ columns: [t.repoId, t.number, t.sha] }),
    index('judgements_nth').on(t.repoId, t.nth),
  ],
)

export const claims = sqliteTable(
  'claims',
  {
    repoId: repoId(),
    /** `api` for users' claims, `turn` for work that only one may do at a time. */
    scope: text('scope').$type<'api' | 'turn'>().notNull(),
    key: text('key').notNull(),
    holder: text('holder').notNull(),
    expiresAt: integer('expires_at').notNull(),
  },
  (t) => [primaryKey({ columns: [t.repoId, t.scope, t.key] })],
)

/** Where each scheduled job goes on. */
export const cursors = sqliteTable('cursors', {
  job: text('job').primaryKey(),
  cursor: json<unknown>('cursor').notNull(),
})

/** Sessions that were signed out of, but whose token GitHub did not revoke. */
export const endedSessions = sqliteTable('ended_sessions', {
  digest: text('digest').primaryKey(),
  expiresAt: integer('expires_at').notNull(),
})

/** The base branches that have an object. */
export const bases = sqliteTable(
  'bases',
  { repoId: repoId(), name: text('name').notNull() },
  (t) => [primaryKey({ columns: [t.repoId, t.name] })],
)

export const freezes = sqliteTable(
  'freezes',
  {
    repoId: repoId(),
    /** `api:KEY`, or for a person's freeze `VIA:ACCOUNT_ID:BASE`. */
    key: text('key').notNull(),
    base: text('base').notNull(),
    via: text('via').$type<'comment' | 'page' | 'api'>().notNull(),
    /** A login, or the key under which the API made it. */
    by: text('by').notNull(),
    /** Null if the API made it. */
    byId: integer('by_id'),
    reason: text('reason').notNull(),
    at: integer('at').notNull(),
    expiresAt: integer('expires_at'),
  },
  (t) => [primaryKey({ columns: [t.repoId, t.key] })],
)

/** The checks that failed and then passed on the same tree. */
export const flakes = sqliteTable(
  'flakes',
  {
    repoId: repoId(),
    /** What was tested: a pull request's head, or the tree of a run on the train. */
    sha: text('sha').notNull(),
    name: text('name').notNull(),
    /** The pull request with that head. Null on the train. */
    number: integer('number'),
    /** It is a job of GitHub Actions, so `ci.retry` can run it again. */
    actions: flag('actions'),
    /** When it passed. */
    at: integer('at').notNull(),
  },
  (t) => [
    primaryKey({ columns: [t.repoId, t.sha, t.name] }),
    index('flakes_at').on(t.repoId, t.at),
  ],
)
