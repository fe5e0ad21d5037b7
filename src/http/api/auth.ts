/** Who is asking, and which repository they may see. */

import { createMiddleware } from 'hono/factory'
import { timingSafeEqual } from 'hono/utils/buffer'
import { isRefusal, onRefusal } from '../../github/client/errors.ts'
import type { Schema } from '../../github/client/schema.ts'
import type { Services } from '../../services/services.ts'
import { commit } from '../../store/db.ts'
import { type Repo, saveRepos } from '../../store/repos.ts'
import { isRepoName, type Otherwise, readableRepo, type Visitor } from '../access.ts'
import { refuse } from '../context.ts'
import type { ApiContext, ApiEnv } from './route.ts'

/** How GitHub's tokens look. Anything else, such as a former `API_TOKEN`, is not sent to GitHub. */
const GITHUB_TOKEN = /^(?:gh[opsu]_|github_pat_|[0-9a-f]{40}$)/

export const authenticate = createMiddleware<ApiEnv>(async (c, next) => {
  const token = /^bearer +([!-~]+)$/i.exec(c.req.header('authorization') ?? '')?.[1]
  if (!token) refuse(401, 'Send "Authorization: Bearer TOKEN", with API_TOKEN or a GitHub token.')
  const secret = c.env.API_TOKEN?.trim()
  const ours = !!secret && (await timingSafeEqual(secret, token))
  if (!ours && !GITHUB_TOKEN.test(token)) {
    const why = secret ? 'The token is not API_TOKEN' : 'API_TOKEN is not set'
    refuse(401, `${why}, and this is not a GitHub token.`)
  }
  c.set('githubToken', ours ? null : token)
  await next()
})

interface Options {
  /** Requires write access, and is what a reader is told. */
  write?: string
  otherwise?: Otherwise
}

/** The repository in the path. One refusal covers missing, unknown and unreadable alike. */
export async function repoOf(c: ApiContext, options: Options = {}): Promise<Repo> {
  return (await accessOf(c, options)).repo
}

/** As `repoOf`, with what the caller may do there. `API_TOKEN` has write access. */
export async function accessOf(
  c: ApiContext,
  { write, otherwise }: Options = {},
): Promise<Visitor> {
  const { services, githubToken } = c.var
  const { owner = '', repo = '' } = c.req.param()
  const visitor = await readableRepo(services, githubToken, owner, repo, otherwise)
  if (!visitor)
    refuse(404, 'No such repository: Clearhead does not know it, or the token cannot read it.')
  if (write && visitor.access === 'read') refuse(403, write)
  return visitor
}

/** Stores the repository, if GitHub says that the App is installed on it. */
export async function adopt(services: Services, owner: string, repo: string): Promise<void> {
  const { app, db, now } = services
  if (!isRepoName(owner, repo)) return
  const installation = await app
    .asApp()
    .rest<Schema<'installation'>>('GET /repos/{owner}/{repo}/installation', {
      owner,
      repo,
    })
    .catch(onRefusal(null, 404))
  if (!installation || installation.suspended_at) return
  // A cached token may be older than the App's access to this repository.
  app.forget(installation.id)
  try {
    const { id, name, ...shown } = await app
      .asInstallation(installation.id)
      .rest<Schema<'full-repository'>>('GET /repos/{owner}/{repo}', {
        owner,
        repo,
      })
    const address = { id, installationId: installation.id, owner: shown.owner.login, name }
    await commit(db, saveRepos(db, [address], now()))
  } catch (error) {
    if (!isRefusal(error, 404)) throw error
  }
}
