/** The daily digest, which is sent at `NOTIFY_DIGEST_AT`. */

import type { Settings } from '../env.ts'
import { MAX_TEXT, type Notification, notificationOf } from '../notify/notification.ts'
import { hasReceiver } from '../notify/send.ts'
import type { Services } from '../services/services.ts'
import { readCursor, saveCursor } from '../store/cursors.ts'
import { activeRepos, storedPolicy } from '../store/repos.ts'
import { DAY, HOUR, MINUTE } from '../util/time.ts'
import { readDigest, readOwnersTurns } from './read.ts'
import { digestText, isEmpty } from './words.ts'

/** The milliseconds after midnight at which it is sent. Null if it is off, and NaN if the setting is malformed. */
export function digestTime({ NOTIFY_DIGEST_AT: setting }: Settings): number | null {
  if (!setting?.trim()) return null
  const [, hours, minutes] = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(setting.trim()) ?? []
  return Number(hours) * HOUR + Number(minutes) * MINUTE
}

/** The latest time at which a digest was due. Null if none is ever sent. */
export function lastDue(settings: Settings, now: number): number | null {
  const time = digestTime(settings)
  if (time === null || Number.isNaN(time) || !hasReceiver(settings)) return null
  return Math.floor((now - time) / DAY) * DAY + time
}

/** Null if there is nothing to tell. */
export async function dailyDigest(
  services: Services,
  period: { since: number; until: number },
): Promise<Notification | null> {
  const { db, settings } = services
  const repos = (await activeRepos(db)).filter((repo) => storedPolicy(repo).mode !== 'observe')
  const waiting = await readOwnersTurns(db, repos)
  const digest = await readDigest(services, { repos, ...period, waiting })
  if (isEmpty(digest)) return null
  const origin = settings.PUBLIC_URL ?? (await readCursor<{ origin: string }>(db, 'origin'))?.origin
  return notificationOf(`${period.until}`, {
    event: 'digest',
    repo: null,
    number: null,
    title: '',
    text: digestText(digest, MAX_TEXT),
    url: origin ? `${origin.replace(/\/+$/, '')}/digest?since=${digest.since}` : null,
  })
}

const noted = new WeakMap<Services, string>()

/** The cron has no request to learn the Worker's address from, so a webhook leaves it in D1. */
export async function noteOrigin(services: Services, origin: string): Promise<void> {
  const { settings, db } = services
  if (settings.PUBLIC_URL || digestTime(settings) === null || noted.get(services) === origin) return
  await saveCursor(db, 'origin', { origin })
  noted.set(services, origin)
}
