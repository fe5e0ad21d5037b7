/** Checks that the people whom the policy names exist, and that there are enough of them. */
import { closest, distance } from 'fastest-levenshtein'
import type { GitHub, RepoName } from '../github/client/client.ts'
import { readCollaborator, readCollaborators } from '../github/repo/rules.ts'
import type { Policy } from '../policy/index.ts'
import { count, list } from '../text/words.ts'
import { error, type People, type Problem, warning } from './setup.ts'

const MAX_PAGES = 2
/** How many logins that the list lacks are asked about one by one. */
const MAX_QUESTIONS = 6

const isPerson = (entry: string): boolean => !entry.startsWith('@') && !entry.endsWith('[bot]')

function namedIn({ authority, review, scopes }: Policy): [key: string, logins: string[]][] {
  return [
    ['authority.owners', authority.owners.filter(isPerson)],
    ['authority.shared', authority.shared.filter(isPerson)],
    ['review.reviewers', (review.reviewers ?? []).filter(isPerson)],
    ['scopes', scopes.flatMap(({ require }) => require?.from ?? []).filter(isPerson)],
  ]
}

export async function readPeople(github: GitHub, name: RepoName, policy: Policy): Promise<People> {
  const listed = await readCollaborators(github, name, 'push', MAX_PAGES)
  const named = new Set(namedIn(policy).flatMap(([, logins]) => logins))
  const doubtful = [...named].filter((login) => !listed?.includes(login)).slice(0, MAX_QUESTIONS)
  const answers = await Promise.all(doubtful.map((login) => readCollaborator(github, name, login)))
  const powerless = doubtful.filter(
    (_, i) => !['admin', 'write'].includes(answers[i]?.permission ?? 'none'),
  )
  const writers = listed && [...listed, ...doubtful.filter((login) => !powerless.includes(login))]
  return { writers, powerless }
}

export function* peopleProblems(
  policy: Policy,
  people: People,
  signIn: boolean,
): Generator<Problem> {
  const { writers, powerless } = people
  const places = namedIn(policy).flatMap(([key, logins]) => {
    const wrong = logins.filter((login) => powerless.includes(login))
    return wrong[0] ? `${list(wrong)} in ${key}` : []
  })
  if (places.length > 0) {
    const guesses = powerless.flatMap((login) => {
      const nearest = writers?.[0] && closest(login, writers)
      return nearest && distance(login, nearest) <= 2 ? `"${nearest}"` : []
    })
    yield error(
      'people',
      `The policy names accounts that do not exist or cannot write to this repository: ${places.join('; ')}.`,
      `Correct the spelling, or give them write access.${guesses.length > 0 ? ` Did you mean ${list(guesses)}?` : ''}`,
    )
  }
  if (writers) yield* reviewerProblems(policy, writers, signIn)
}

function* reviewerProblems(policy: Policy, writers: string[], signIn: boolean): Generator<Problem> {
  const { approvals, reviewers } = policy.review
  const apps = (reviewers ?? []).filter((entry) => entry.endsWith('[bot]')).length
  const [alone] = writers.length === 1 ? writers : []
  if (alone) {
    const missing = approvals - apps
    const cleared = apps > 0 || Object.values(policy.bots).some((bot) => bot?.role === 'clears')
    if (missing <= 0 && cleared) return
    // The Approve button gives an owner's own pull request one approval.
    const byButton = signIn && missing <= 1
    const which = missing > 0 ? 'pull requests' : 'large or protected changes'
    yield (byButton ? warning : error)(
      'solo',
      `Only ${alone} has write access, so nobody can review ${alone}'s own ${which}. ${byButton ? 'Each one waits for the Approve button on its page in Clearhead.' : 'They can never clear.'}`,
      'Set review.approvals to 0 and give a review bot the role "clears", as "clearhead policy init solo" does. Or give a reviewer write access.',
    )
    return
  }
  // A team may hold any of the writers, and an owner can approve without being a reviewer.
  const open = !reviewers || reviewers.some((entry) => entry.startsWith('@'))
  const able = apps + writers.filter((login) => open || reviewers.includes(login)).length
  if (able < approvals) {
    yield error(
      'approvals',
      `review.approvals is ${approvals}, but only ${count(able, 'reviewer')} can approve.`,
      'Lower review.approvals, or add reviewers who have write access.',
    )
  }
}
