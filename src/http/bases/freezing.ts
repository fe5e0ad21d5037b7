/** Makes and lifts the freezes that belong to no pull request: the API's, and those of a base's page. */

import { sayReply } from '../../core/messages/replies.ts'
import { onRefusal } from '../../github/client/errors.ts'
import type { Schema } from '../../github/client/schema.ts'
import { NO_PULL } from '../../receipts/format.ts'
import { announceFreeze } from '../../services/fan-out.ts'
import type { Services } from '../../services/services.ts'
import { commit, type Write } from '../../store/db.ts'
import {
  type FreezeRow,
  hasRoomFor,
  liftFreezes,
  MAX_FREEZES,
  saveFreeze,
} from '../../store/freezes.ts'
import { addReceipt } from '../../store/receipts/write.ts'
import type { Repo } from '../../store/repos.ts'
import { refuse } from '../context.ts'
import { type BaseIndex, namesIn, shownFreeze } from './status.ts'

/** Who acts: a login on the page, or the key under which the API was called. */
interface Source {
  via: 'api' | 'page'
  by: string
}

type Terms = Source & Pick<FreezeRow, 'key' | 'base' | 'byId' | 'reason' | 'expiresAt'>

/** Replaces the freeze with the same key. One that stays on its base keeps the time when it began. */
export async function freeze(
  services: Services,
  { repoId, freezes }: BaseIndex,
  terms: Terms,
): Promise<FreezeRow> {
  const { db, now } = services
  const before = freezes.find(({ key }) => key === terms.key)
  if (!hasRoomFor(terms.key, freezes))
    refuse(409, `${sayReply({ code: 'too-many-freezes', max: MAX_FREEZES })} Lift one first.`)
  const stays = before?.base === terms.base
  const row = { ...terms, repoId, at: stays ? before.at : now() }
  const left = before && !stays ? [before] : []
  if (!stays || before.reason !== row.reason || before.expiresAt !== row.expiresAt) {
    await commit(db, [
      ...saveFreeze(db, row),
      ...left.map((old) => receiptOf(services, old, terms, false)),
      receiptOf(services, row, terms, true),
    ])
  }
  await announceFreeze(services, repoId, [row.base, ...left.map(({ base }) => base)])
  return row
}

export async function unfreeze(
  services: Services,
  repoId: number,
  rows: FreezeRow[],
  source: Source,
): Promise<void> {
  const { db } = services
  const keys = rows.map(({ key }) => key)
  await commit(db, [
    ...liftFreezes(db, repoId, keys, services.now()),
    ...rows.map((row) => receiptOf(services, row, source, false)),
  ])
  await announceFreeze(services, repoId, [...new Set(rows.map(({ base }) => base))])
}

function receiptOf(
  { db, now }: Services,
  row: FreezeRow,
  { via, by }: Source,
  frozen: boolean,
): Write {
  const { base, reason, expires_at } = shownFreeze(row)
  const body = { key: row.key, base, via, by, frozen, reason, expires_at }
  return addReceipt(db, { repoId: row.repoId, number: NO_PULL }, now(), { kind: 'freeze', ...body })
}

// Finds the branch that a freeze is for. Only those with write access may reach the requests here.

const MAX_NAME = 255
/** Most of what git forbids. Dots alone would be path segments of the request to GitHub. */
const FORBIDDEN = /[\p{Cc}\p{Cs} ~^:?*[\\]|\.\.|(?:^|\/)(?:[./]|$)/u

export function isBranchName(name: string): boolean {
  return name.length <= MAX_NAME && !FORBIDDEN.test(name)
}

export async function defaultBranchOf({ app }: Services, repo: Repo): Promise<string> {
  const shown = await app
    .asInstallation(repo.installationId)
    .rest<Schema<'full-repository'>>('GET /repos/{owner}/{repo}', {
      owner: repo.owner,
      repo: repo.name,
    })
  if (shown.id !== repo.id) refuse(404, `${repo.owner}/${repo.name} is now another repository.`)
  return shown.default_branch
}

/** A base that Clearhead knows is taken on trust, so that it can be frozen while GitHub is down. */
export async function requireBranch(
  { app }: Services,
  repo: Repo,
  index: BaseIndex,
  branch: string,
): Promise<void> {
  if (namesIn(index).includes(branch)) return
  const shown = await app
    .asInstallation(repo.installationId)
    .rest<{ name: string }>('GET /repos/{owner}/{repo}/branches/{branch}', {
      owner: repo.owner,
      repo: repo.name,
      branch,
    })
    .catch(onRefusal(null, 404))
  // GitHub answers for a branch's former name too, and no pull request has that as its base.
  if (shown?.name !== branch) refuse(400, `${repo.owner}/${repo.name} has no branch ${branch}.`)
}
