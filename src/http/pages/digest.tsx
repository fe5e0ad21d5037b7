import { Hono, type MiddlewareHandler } from 'hono'
import { MAX_DAYS } from '../../digest/read.ts'
import { DAY, HOUR, SECOND } from '../../util/time.ts'
import { type AppEnv, type PageContext, readCookie, writeCookie } from '../context.ts'
import { digestFor } from '../digest.ts'
import { viewerOf } from './auth/session.ts'
import { signedIn } from './auth/visit.ts'
import { show } from './frame.tsx'
import { DigestView } from './views/digest.tsx'
import { digestPath } from './views/shared/format.ts'

/** The cookie that holds the time of this browser's last look at the inbox or the digest. */
const VISITED = 'clearhead-visited'
const AWAY_AFTER = 4 * HOUR

function noteVisit(c: PageContext): void {
  writeCookie(c, VISITED, `${c.var.services.now()}`, (365 * DAY) / SECOND)
}

/** After time away, the first page is the digest of that time. */
const welcomeBack: MiddlewareHandler<AppEnv> = async (c, next) => {
  if (!viewerOf(c)) return next()
  const [seen, now] = [Number(readCookie(c, VISITED)), c.var.services.now()]
  noteVisit(c)
  if (!(seen < now - AWAY_AFTER) || new URL(c.req.url).search) return next()
  return c.redirect(digestPath(Math.max(seen, now - (MAX_DAYS - 1) * DAY)))
}

export const digestPage = new Hono<AppEnv>().get('/', welcomeBack).get('/digest', async (c) => {
  const { services } = c.var
  const digest = await digestFor(services, await signedIn(c), c.req.query('since'))
  noteVisit(c)
  return show(c, 'Digest', <DigestView digest={digest} now={services.now()} />)
})
