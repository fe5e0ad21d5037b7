/** Finds the branch that a freeze is for. Only those with write access may reach the requests here. */
import type { Repo } from '../../db/repos.ts'
import { onRefusal } from '../../github/client/errors.ts'
import type { Schema } from '../../github/client/schema.ts'
import type { Services } from '../../services/services.ts'
import { refuse } from '../context.ts'
import { type BaseIndex, namesIn } from './status.ts'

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
