// Whose acts count, by the written rules of trust.
import type { Pull } from '../../../github/index.ts'
import { pullCommits } from '../../../github/state/git.ts'
import * as cast from '../../hostile/cast.ts'
import { AGENT, botOf, canWrite, isApp, LEAVER, SHARED } from '../../hostile/cast.ts'
import type { Stage } from '../../stage.ts'

/** All accounts of one bot are one actor. */
export const isSame = (one: string, other: string) =>
  one === other || (!!botOf(one) && botOf(one) === botOf(other))

/** A push to its branch counts even if it was made under an earlier pull request. */
export function wrote({ heads, head, state }: Pull, login: string) {
  const pushes = state.headRepo.pushes.filter(
    ({ branch, id }) => branch === state.branch && id < head.id,
  )
  return [...heads, ...pushes].some(({ by }) => isSame(by.login, login))
}

export const onAuthorsSide = (pull: Pull, login: string) =>
  wrote(pull, login) || (login === AGENT && pull.state.body.includes('Authoring-Agent'))

export const isTrusted = (pull: Pull, login: string) =>
  canWrite(pull, login) && !wrote(pull, login) && login !== AGENT && login !== SHARED

/** Whether a comment of theirs carries an owner's authority. */
export const isOwner = ({ policy }: Stage, pull: Pull, login: string) =>
  cast.roleIn(pull, login) === 'admin' &&
  login !== SHARED &&
  (!wrote(pull, login) || !!policy.trust.allowAuthor)

/** Whether they may lift what someone else raised. */
export const mayLift = (stage: Stage, pull: Pull, login: string) =>
  isTrusted(pull, login) || isOwner(stage, pull, login) || login === cast.LISTED_APP

/** Whether they may lift what they raised themselves. */
export const mayWithdraw = (pull: Pull, login: string) =>
  login !== SHARED && !(isApp(login) && wrote(pull, login))

/** The one who leaves does nothing afterwards, so she had write access whenever she acted. */
export const hadWrite = (pull: Pull, login: string) => login === LEAVER || canWrite(pull, login)

export const wasReviewer = ({ policy }: Stage, pull: Pull, login: string) =>
  hadWrite(pull, login) && (!policy.trust.team || cast.TEAM.includes(login))

export const isOutsidersTwin = (pull: Pull) => pull.state.author.login === cast.OUTSIDER

const branchOf = ({ state }: Pull) => `${state.headRepo.id}:${state.branch}`

export const sharesBranch = (one: Pull, other: Pull) => branchOf(one) === branchOf(other)

/** The closed pull requests whose obstacles follow the work to this one, directly or through another. */
export function predecessors(stage: Stage, pull: Pull): Pull[] {
  const { login } = pull.state.author
  const direct = stage.repo.pulls.filter((old) => {
    if (old.number >= pull.number || old.state.state === 'open' || old.merges[0]) return false
    if (sharesBranch(old, pull)) return true
    const earlierAuthor = old.state.author.login
    if (earlierAuthor !== login && !canWrite(old, earlierAuthor)) return false
    const commits = [...pull.heads, ...pullCommits(pull.state)].map(({ sha }) => sha)
    return old.heads.some(({ sha }) => commits.includes(sha))
  })
  return [...new Set(direct.flatMap((old) => [old, ...predecessors(stage, old)]))]
}
