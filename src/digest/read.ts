/** Reads the digest from D1 and the bases' objects. It asks GitHub nothing. */

import { OWNERS } from '../core/status/people.ts'
import { holdingGates, leadingGate } from '../core/status/status.ts'
import { webUrlOf } from '../github/setup/oauth.ts'
import { describeBase } from '../services/describe-base.ts'
import type { Services } from '../services/services.ts'
import type { Db } from '../store/db.ts'
import {
  type KnownBase,
  type NewsRow,
  readKnownBases,
  readLeftToAuthors,
  readNews,
  type Waiting,
} from '../store/news.ts'
import type { Address } from '../store/repos.ts'
import { listWaits } from '../store/waits.ts'
import { iso } from '../text/words.ts'
import { HOUR } from '../util/time.ts'
import type { BaseItem, Digest, OpenItem } from './schema.ts'
import { isTroubled, lookOf } from './words.ts'

/** The most items in each list. */
export const MAX_LISTED = 100
const MAX_BASES = 50
export const MAX_DAYS = 31
const ABANDONED_AFTER = HOUR

type Named = Pick<Address, 'id' | 'owner' | 'name'>

interface Request {
  repos: Named[]
  since: number
  until?: number
  /** What waits for the reader. One more than `MAX_LISTED` says that it is cut. */
  waiting: Waiting[]
}

export async function readDigest(services: Services, request: Request): Promise<Digest> {
  const { db, app, now } = services
  // The end is exclusive, and what was stored in this very millisecond belongs to the past.
  const { repos, since, until = now() + 1, waiting } = request
  const ids = repos.map(({ id }) => id)
  const names = new Map(repos.map(({ id, owner, name }) => [id, `${owner}/${name}`]))
  const [news, left, known] = await Promise.all([
    readNews(db, ids, { since, until }, MAX_LISTED),
    readLeftToAuthors(db, ids, now() - ABANDONED_AFTER, MAX_LISTED + 1),
    readKnownBases(db, ids, now()),
  ])
  const repoOf = ({ repoId }: { repoId: number }): string => names.get(repoId) ?? ''
  const web = webUrlOf(app.connection.apiUrl)

  const about = (row: NewsRow) => {
    const [{ receipt }, repo] = [row, repoOf(row)]
    return { repo, number: receipt.number, url: `${web}/${repo}/pull/${receipt.number}` }
  }
  const merged = news.flatMap((row) => {
    if (row.receipt.kind !== 'outcome') return []
    const { title, merged_by, merged_at, outcome } = row.receipt
    return { ...about(row), title, merged_by, merged_at, outcome }
  })
  const notable = news.filter((row) => row.notable)
  const look_at = notable.map((row) => {
    const { receipt } = row
    const item = { ...about(row), ...lookOf(receipt), at: receipt.at }
    if (receipt.kind !== 'push') return { ...item, title: receipt.title }
    const url = `${web}/${item.repo}/commit/${receipt.sha}`
    return { ...item, number: null, title: receipt.branch, url }
  })
  const bases = await Promise.all(
    known.slice(0, MAX_BASES).map((base) => readBase(services, repoOf(base), base)),
  )
  const open = (rows: Waiting[]): OpenItem[] =>
    rows.slice(0, MAX_LISTED).map((row) => openItem(repoOf(row), row))
  const cut = (total: number, most: number, what: string): string | false =>
    total > most && `Only ${most} of the ${total} ${what} are listed.`

  return {
    since: iso(since),
    until: iso(until),
    needs_you: open(waiting),
    merged: merged.slice(0, MAX_LISTED),
    look_at,
    abandoned: open(left),
    bases: bases.sort((a, b) => +isTroubled(b) - +isTroubled(a)),
    left_out: [
      waiting.length > MAX_LISTED &&
        `More than ${MAX_LISTED} wait for you. The inbox has them all.`,
      cut(notable[0]?.alike ?? 0, MAX_LISTED, 'changes that deserve a look'),
      left.length > MAX_LISTED && `More than ${MAX_LISTED} are abandoned. The inbox has them all.`,
      cut(news[0]?.merges ?? 0, MAX_LISTED, 'merges'),
      cut(known.length, MAX_BASES, 'bases'),
    ].filter((line) => line !== false),
  }
}

function openItem(repo: string, { status, since }: Waiting): OpenItem {
  const { number, title, url, author, gates, actor, auto_merge, problem, next } = status
  const holding = holdingGates(gates)
  const gate = holding.find((one) => one.next === next) ?? leadingGate(gates, actor) ?? holding[0]
  const reason = problem ?? gate?.reason ?? `Every gate passes. ${auto_merge.reason}`
  return { repo, number, title, url, author, since: iso(since), reason, next }
}

async function readBase(services: Services, repo: string, base: KnownBase): Promise<BaseItem> {
  const { name, tracked, frozen } = base
  const { health, problem } = await describeBase(services, base)
  const state = tracked ? health.state : 'unwatched'
  return { repo, name, health: state, failing: health.failing, frozen, problem }
}

/** For a reader who is nobody in particular: what waits for any owner. */
export async function readOwnersTurns(db: Db, repos: Named[]): Promise<Waiting[]> {
  const asked = repos.map(({ id }) => ({ repoId: id, as: 'owner', who: OWNERS }) as const)
  return (await listWaits(db, { login: '', asked, offset: 0, limit: MAX_LISTED + 1 })).waits
}
