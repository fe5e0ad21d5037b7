// What the simulated GitHub knows of a pull request. Nothing in this folder imports from src/.
import { createHash } from 'node:crypto'
import { CODEX, type Commit, type Pull, type Text, type Thread } from '../../github/index.ts'
import { baseTip, between, contains, pullDiff } from '../../github/state/git.ts'
import { sameFilesAs, updatedFrom } from './carried.ts'

export const AGENT = 'acme-claude'
/** Raises the findings outside threads. She never pushes, and writes no other comment. */
export const REMARKER = 'rosa'

/** GitHub's dates have whole seconds. */
export const second = (ms: number) => Math.floor(ms / 1000)

export const retargetOf = ({ heads }: Pull) => heads.findLast(({ cause }) => cause === 'retarget')

export const wrote = ({ heads }: Pull, login: string) =>
  heads.some(({ by, cause }) => cause !== 'retarget' && by.login === login)

export const isOwner = (pull: Pull, login: string) =>
  ['olga', 'owen'].includes(login) && !wrote(pull, login)

/** The head, and the commits whose reviews may carry over to it. */
export function coveredBy(pull: Pull) {
  const shas = new Set([pull.state.head.sha])
  for (const sha of shas) {
    for (const other of [...updatedFrom(pull, sha), ...sameFilesAs(pull, sha)]) shas.add(other)
  }
  return [...shas]
}

/** Whether a file's text at the head is other than at that commit. */
export const differs = ({ hub, state }: Pull, sha: string, path: string) =>
  hub.commits.get(sha)?.tree.get(path) !== state.head.tree.get(path)

export const touchesPolicy = ({ state }: Pull) =>
  pullDiff(state).some(({ path }) => path.startsWith('.github/'))

export const isExternal = (pull: Pull) =>
  pullDiff(pull.state).some(({ path }) => /auth\/|^\.github\//.test(path)) ||
  pull.state.timeline.some(
    ({ type, label, by }) =>
      type === 'LabeledEvent' && label === 'needs-external-review' && by !== pull.hub.app.bot,
  )

export const commandsOf = ({ state }: Pull, name = '') =>
  state.comments.filter(({ body }) => body.startsWith(`/clearhead ${name}`))

export const ownersCommands = (pull: Pull, name: string) =>
  commandsOf(pull, name).filter(({ author }) => isOwner(pull, author.login))

/** A reply carries a hidden digest of its command's id. */
export function replyTo({ state, hub }: Pull, command: Text) {
  const mark = createHash('sha256').update(`command:${command.id}`).digest('hex').slice(0, 16)
  const reply = state.comments.find((c) => c.author === hub.app.bot && c.body.includes(mark))
  return reply && { done: /\bDone\b/.test(reply.body), id: reply.id }
}

/** Approvals and requests for changes, dismissed or not, by people with write access. */
export const reviewsOf = ({ state }: Pull) =>
  state.reviews.filter(({ state, author }) => state !== 'COMMENTED' && author.login !== 'stranger')

export const dismissalOf = ({ state }: Pull, review: object) =>
  state.timeline.find((event) => event.review === review)

export const requestedChanges = (pull: Pull, review: { state: string }) =>
  (dismissalOf(pull, review)?.previousState ?? review.state) === 'CHANGES_REQUESTED'

export function blockingThreads({ state }: Pull) {
  const first = (thread: Thread) => thread.comments[0] as Thread['comments'][number]
  return state.threads
    .map((thread) => ({ ...thread, ...first(thread) }))
    .filter(({ author, body }) => author.login !== 'stranger' && /\bP1\b/.test(body))
}

/** The commits that Codex or the agent blocked. */
export function roundsUsed(pull: Pull, visibleAt = Infinity) {
  const byCodex = blockingThreads(pull).filter(
    (thread) => thread.author.login === CODEX && thread.visibleAt <= visibleAt,
  )
  const byAgent = [
    ...reviewsOf(pull).filter((review) => requestedChanges(pull, review)),
    ...blockingThreads(pull).flatMap((t) => (t.visibleAt <= visibleAt ? t.review : [])),
  ].filter(({ author }) => author.login === AGENT)
  return new Set([...byCodex.map(({ review }) => review), ...byAgent].map(({ of }) => of.sha))
}

/** Its first commits landed inside another pull request, and its later ones change the same file again. */
export function rewritesLanded({ state, heads, hub }: Pull) {
  const paths = (commits: Commit[]) =>
    commits.flatMap(({ changes }) => changes.map((one) => one.path))
  const own = heads.flatMap(({ sha }) => between(state.baseCommit, hub.commits.get(sha) as Commit))
  const landed = paths(own.filter((commit) => contains(baseTip(state), commit)))
  return paths(between(baseTip(state), state.head)).some((path) => landed.includes(path))
}
