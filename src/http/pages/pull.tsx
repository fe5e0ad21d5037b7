import { Hono } from 'hono'
import { listGrants } from '../../db/authority.ts'
import { readStatus } from '../../db/pulls.ts'
import { type AppEnv, type PageContext, refuse } from '../context.ts'
import { randomToken } from '../cookies.ts'
import { inForce, seemsOwner, visit } from './auth/visit.ts'
import { buttonsFor, press, replyTo } from './buttons.ts'
import { formOf, show } from './frame.tsx'
import { Decide } from './views/pull/button-forms.tsx'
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

export const pullPage = new Hono<AppEnv>()
  .get('/', async (c) => {
    const { services } = c.var
    const { at, key, status, grants, delegate, writes } = await open(c)
    const pressed = c.req.query('pressed')
    const [owner, reply] = await Promise.all([
      seemsOwner(services, at),
      pressed ? replyTo(services.db, key, pressed) : null,
    ])
    const buttons = at.repo.active
      ? buttonsFor(status, { owner, writes, delegate }, grants.length > 0)
      : []
    return show(
      c,
      `#${status.number} ${status.title}`,
      <PullView repo={at.repo} status={status} reply={reply} now={services.now()}>
        <Decide
          status={status}
          buttons={buttons}
          grants={grants}
          owner={owner}
          nonce={randomToken()}
          action={pullPath(at.repo, status.number)}
        />
      </PullView>,
    )
  })
  .post('/', async (c) => {
    const { at, status, delegate, writes } = await open(c)
    // Every press is kept for good, and anyone at all can read a public repository.
    if (!writes && !delegate) refuse(403, 'The buttons need write access to the repository.')
    const name = await press(c.var.services, at, status, await formOf(c))
    return c.redirect(`${pullPath(at.repo, status.number)}?pressed=${name}`, 303)
  })
