// Who takes part in a hostile history, and what GitHub lets each of them do.
import { CODEX, type Pull } from '../../github/index.ts'
import { account, roleOf } from '../../github/state/hub.ts'

/** The repository's admin, who never writes a pull request. */
export const OWNER = 'olga'
/** A reviewer who raises nothing, and never pushes. */
export const TRUSTED = 'ravi'
/** A reviewer who raises obstacles, and may leave the team or the repository. */
export const LEAVER = 'rita'
/** An admin's login that agents use too. It is in `authority.shared`. */
export const SHARED = 'sam'
/** A writer who acts only on a pull request that he has pushed to. */
export const PUSHER = 'pete'
export const TRIAGER = 'tina'
export const AGENT = 'acme-claude'
/** In `authority.apps`. */
export const LISTED_APP = 'steward[bot]'
export const UNLISTED_APP = 'github-actions[bot]'
export const OUTSIDER = 'stranger'
export const OUTSIDE_AUTHOR = 'stranger-mallory'
export const DEPENDABOT = 'dependabot[bot]'
export const CI_APP = 'buildkite[bot]'

export const TEAM = [LEAVER, TRUSTED, 'rosa', SHARED, PUSHER, OWNER]

/** Each bot's accounts, its reviewer first, and how a comment addresses it. */
export const BOTS = {
  codex: { logins: [CODEX], mention: '@codex' },
  coderabbit: { logins: ['coderabbitai[bot]'], mention: '@coderabbitai' },
  claude: { logins: ['claude[bot]'], mention: '@claude' },
  copilot: { logins: ['copilot-pull-request-reviewer[bot]', 'Copilot[bot]'], mention: undefined },
}

export type BotName = keyof typeof BOTS

export const botOf = (login: string) =>
  (Object.keys(BOTS) as BotName[]).find((name) => BOTS[name].logins.includes(login))

export const isApp = (login: string) => login.endsWith('[bot]')

export const roleIn = ({ repo, hub }: Pull, login: string) =>
  roleOf(repo.state, account(hub, login))

export const canWrite = (pull: Pull, login: string) =>
  ['admin', 'write'].includes(roleIn(pull, login))

/** `moderate` is dismissing a review, changing another's text or a label's name, or posting a status. */
export function isAble(pull: Pull, login: string, act: 'label' | 'resolve' | 'moderate') {
  if (login === DEPENDABOT) return false
  if (isApp(login) || canWrite(pull, login)) return true
  if (act === 'label') return roleIn(pull, login) === 'triage'
  return act === 'resolve' && login === pull.state.author.login
}
