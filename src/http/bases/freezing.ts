/** Makes and lifts the freezes that belong to no pull request: the API's, and those of a base's page. */

import { sayReply } from '../../clearance/messages/replies.ts'
import {
  type FreezeRow,
  hasRoomFor,
  liftFreezes,
  MAX_FREEZES,
  saveFreeze,
} from '../../db/base/freezes.ts'
import { commit, type Write } from '../../db/db.ts'
import { addReceipt } from '../../db/receipt-writes.ts'
import { NO_PULL } from '../../receipts/format.ts'
import { announceFreeze } from '../../services/freezes.ts'
import type { Services } from '../../services/services.ts'
import { refuse } from '../context.ts'
import { type BaseIndex, shownFreeze } from './status.ts'

/** Who acts: a login on the page, or the key under which the API was called. */
export interface Source {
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
