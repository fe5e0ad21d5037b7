import { Hono } from 'hono'
import { HTTPException } from 'hono/http-exception'
import type { ContentfulStatusCode } from 'hono/utils/http-status'
import { webUrlOf } from '../../github/setup/oauth.ts'
import { FROZEN } from '../../store/freezes.ts'
import { openInLine } from '../../store/pulls.ts'
import { storedPolicy } from '../../store/repos.ts'
import { isBranchName } from '../bases/freezing.ts'
import { readBaseIndex, readBaseStatus } from '../bases/status.ts'
import { type AppEnv, type PageContext, refuse } from '../context.ts'
import { seemsOwner, visit } from './auth/visit.ts'
import { type BaseVisit, pressOnBase, replyAfter } from './base-buttons.ts'
import { draftOf, type Reply } from './buttons.ts'
import { formOf, show } from './frame.tsx'
import { BaseView } from './views/base/base.tsx'
import { Freezes } from './views/base/freezes.tsx'
import { basePath } from './views/shared/format.ts'

async function open(c: PageContext): Promise<BaseVisit> {
  const at = await visit(c)
  const base = c.req.param('name') ?? ''
  if (!isBranchName(base)) refuse(404, 'No branch can have this name.')
  const index = await readBaseIndex(c.var.services, at.repo.id)
  return { ...at, base, index, freezes: index.freezes.filter((one) => one.base === base) }
}

async function showBase(
  c: PageContext,
  at: BaseVisit,
  reply: Reply | null,
  code: ContentfulStatusCode = 200,
): Promise<Response> {
  const { services } = c.var
  const { repo, base, index, freezes } = at
  const [status, owner, frozen] = await Promise.all([
    readBaseStatus(services, index, base),
    freezes.length > 0 && seemsOwner(services, at),
    freezes.length > 0 ? openInLine(services.db, repo.id, FROZEN) : [],
  ])
  const fullName = `${repo.owner}/${repo.name}`
  const now = services.now()
  return show(
    c,
    `${base} in ${fullName}`,
    <BaseView
      repo={repo}
      repoUrl={`${webUrlOf(services.app.connection.apiUrl)}/${fullName}`}
      status={status}
      policy={repo.lastValid && storedPolicy(repo)}
      reply={reply}
      frozenOut={frozen.flatMap((pull) => (pull.status?.base === base ? pull.number : []))}
      now={now}
    >
      <Freezes at={at} owner={owner} draft={reply?.draft?.reason} now={now} />
    </BaseView>,
    code,
  )
}

export const basePage = new Hono<AppEnv>()
  .get('/:name{.+}', async (c) => {
    const at = await open(c)
    return showBase(c, at, replyAfter(c.req.query('pressed'), at))
  })
  .post('/:name{.+}', async (c) => {
    const at = await open(c)
    if (at.access === 'read') refuse(403, 'The buttons need write access to the repository.')
    if (!at.repo.active) refuse(409, 'The App no longer runs on this repository.')
    const form = await formOf(c)
    try {
      const pressed = await pressOnBase(c.var.services, at, form)
      return c.redirect(`${basePath(at.repo, at.base)}?pressed=${pressed}`, 303)
    } catch (error) {
      if (!(error instanceof HTTPException)) throw error
      const reply = { accepted: false, text: error.message, draft: draftOf(form) }
      return showBase(c, at, reply, error.status)
    }
  })
