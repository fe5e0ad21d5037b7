/** Who is asking, and which repository they may see. */

import { createMiddleware } from 'hono/factory'
import { timingSafeEqual } from 'hono/utils/buffer'
import { commit } from '../../db/db.ts'
import { findRepo, type Repo, readRepo, saveRepos } from '../../db/repos.ts'
import { isRefusal, onRefusal } from '../../github/client/errors.ts'
import type { Schema } from '../../github/client/schema.ts'
import type { Services } from '../../services/services.ts'
import { isRepoName, type Standing, seenBy } from '../access.ts'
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
  /** Another way to find a repository that Clearhead does not know, or knows as removed. */
  otherwise?: (find: () => Promise<Repo | undefined>) => Promise<Repo | undefined>
}

/** The repository in the path. One refusal covers missing, unknown and unreadable alike. */
export async function repoOf(c: ApiContext, options: Options = {}): Promise<Repo> {
  return (await accessOf(c, options)).repo
}

/** As `repoOf`, with what the caller may do there. `API_TOKEN` has write access. */
export async function accessOf(
  c: ApiContext,
  { write, otherwise }: Options = {},
): Promise<{ repo: Repo } & Standing> {
  const { services, githubToken } = c.var
  const { owner = '', repo: name = '' } = c.req.param()
  const missing = (): never =>
    refuse(404, 'No such repository: Clearhead does not know it, or the token cannot read it.')

  let caller: { id?: number } & Standing = { access: 'write', stranger: false }
  if (githubToken) caller = (await seenBy(services, githubToken, owner, name)) ?? missing()
  const { id, access, stranger } = caller
  const find = (): Promise<Repo | undefined> =>
    id === undefined ? findRepo(services.db, owner, name) : readRepo(services.db, id)
  let repo = await find()
  if (!repo?.active && otherwise) repo = (await otherwise(find)) ?? repo
  if (!repo) return missing()
  if (write && access === 'read') refuse(403, write)
  return { repo, access, stranger }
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
