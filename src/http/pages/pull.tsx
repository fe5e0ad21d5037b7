import { Hono } from 'hono'
import { HTTPException } from 'hono/http-exception'
import type { ContentfulStatusCode } from 'hono/utils/http-status'
import { offersFor } from '../../core/commands/table.ts'
import { readGuardedLines } from '../../github/pull/guarded.ts'
import { listGrants } from '../../store/authority.ts'
import type { PullKey } from '../../store/db.ts'
import { readStatus } from '../../store/pulls.ts'
import { readHistory } from '../../store/receipts/of-pull.ts'
import { DAY } from '../../util/time.ts'
import { asCaller } from '../access.ts'
import {
  type AppEnv,
  type PageContext,
  randomToken,
  readCookie,
  refuse,
  writeCookie,
} from '../context.ts'
import { inForce, visit } from './auth/visit.ts'
import { draftOf, press, type Reply, replyTo } from './buttons.ts'
import { formOf, show } from './frame.tsx'
import { presserOf } from './presser.ts'
import { Decide } from './views/pull/button-forms.tsx'
import { Guarded } from './views/pull/guarded.tsx'
import { PullView } from './views/pull/pull.tsx'
import { pullPath } from './views/shared/format.ts'

async function open(c: PageContext) {
  const { db, now } = c.var.services
  const at = await visit(c)
  const key = { repoId: at.repo.id, number: Number(c.req.param('number')) }
  const [status, all] = await Promise.all([readStatus(db, key), listGrants(db, key.repoId)])
  if (!status) refuse(404, 'Clearhead has no decision on this pull request.')
  const grants = all.filter((grant) => inForce(grant, now()))
  const delegate = grants.some(({ delegateId }) => delegateId === at.viewer.id)
  return { at, key, status, grants, delegate, writes: at.access !== 'read' }
}

/** Holds the names of the latest presses whose replies this browser has shown. */
const SEEN = 'clearhead-seen'
const MAX_SEEN = 10

/** The reply to the press that the address names, unless it was shown before. */
async function unseenReply(c: PageContext, key: PullKey): Promise<Reply | null> {
  const [pressed = '', seen] = [c.req.query('pressed'), readCookie(c, SEEN)?.split('.') ?? []]
  if (!/^[0-9a-f]{24}$/.test(pressed) || seen.includes(pressed)) return null
  const reply = await replyTo(c.var.services.db, key, pressed)
  if (reply.accepted !== null)
    writeCookie(c, SEEN, [...seen, pressed].slice(-MAX_SEEN).join('.'), (30 * DAY) / 1000)
  return reply
}

async function showPull(
  c: PageContext,
  { at, key, status, grants }: Awaited<ReturnType<typeof open>>,
  reply: Reply | null,
  code: ContentfulStatusCode = 200,
): Promise<Response> {
  const { services } = c.var
  const [history, lines] = await Promise.all([
    readHistory(services.db, key),
    // The visitor's own token pays for this. Without an answer, the page still links to the diff.
    readGuardedLines(
      asCaller(services, at.viewer.token),
      { owner: at.repo.owner, repo: at.repo.name },
      status,
    ).catch(() => status.evidence.guard?.lines ?? []),
  ])
  const who = await presserOf(services, at, { grants, history })
  const offers = at.repo.active ? offersFor(status, who) : []
  const wanted = c.req.query('open')
  const draft = reply?.draft ?? (wanted ? { command: wanted } : {})
  return show(
    c,
    `#${status.number} ${status.title}`,
    <PullView repo={at.repo} status={status} reply={reply} history={history} now={services.now()}>
      <Guarded status={status} lines={lines} />
      <Decide
        status={status}
        offers={offers}
        grants={grants}
        owner={who.owner}
        draft={draft}
        nonce={randomToken()}
        action={pullPath(at.repo, status.number)}
      />
    </PullView>,
    code,
  )
}

export const pullPage = new Hono<AppEnv>()
  .get('/', async (c) => {
    const page = await open(c)
    return showPull(c, page, await unseenReply(c, page.key))
  })
  .post('/', async (c) => {
    const page = await open(c)
    const { at, status, delegate, writes } = page
    // Every press is kept for good, and anyone at all can read a public repository.
    if (!writes && !delegate) refuse(403, 'The buttons need write access to the repository.')
    const form = await formOf(c)
    try {
      const name = await press(c.var.services, at, status, form)
      // A repeated press has the same name, and its reply is wanted again.
      const seen = readCookie(c, SEEN)
      if (seen?.includes(name)) writeCookie(c, SEEN, seen.replace(name, ''), (30 * DAY) / 1000)
      return c.redirect(`${pullPath(at.repo, status.number)}?pressed=${name}`, 303)
    } catch (error) {
      if (!(error instanceof HTTPException)) throw error
      const reply = { accepted: false, text: error.message, draft: draftOf(form) }
      return showPull(c, page, reply, error.status)
    }
  })
