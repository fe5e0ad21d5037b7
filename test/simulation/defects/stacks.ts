// Stacks: each pull request is based on the branch of the one before it.
import type { Pull } from '../../github/index.ts'
import { baseTip } from '../../github/state/git.ts'
import { replay } from '../../github/state/merging.ts'
import type { DefectsStage } from './stage.ts'

/** What a member does beside adding a file: it rewrites its parent's line, or deletes its parent's spare file. */
export type Layer = 'apart' | 'rewrites' | 'deletes'

const spareOf = (index: number) => `src/spare-${index}.ts`

export const STACK_ON_REPO = {
  /** With `native`, it is one of GitHub's own stacks. */
  stackUp(stage: DefectsStage, index: number, layer: Layer, base = 'main', native = false) {
    const { repo, pulls, cast } = stage
    const parent = pulls[index - 1]
    if (index > 0 && !stage.open.includes(parent)) return
    const branch = `work-${index}`
    const files = { [`src/${branch}.ts`]: stage.line(), [spareOf(index)]: stage.line() }
    if (parent && layer === 'rewrites') files[`src/${parent.branch}.ts`] = stage.line()
    if (parent && layer === 'deletes') files[spareOf(index - 1)] = null
    repo.open({ author: cast.author, branch, files, base: parent?.branch ?? base })
    const pull = repo.pulls.at(-1)
    pulls[index] = pull
    if (!native) return
    pull.state.stack = parent?.state.stack ?? []
    pull.state.stack.push(pull.state)
  },

  /** One pull request, whose second commit is a layer on its first. */
  openInTwo(stage: DefectsStage, index: number, layer: Layer) {
    const { repo, pulls, cast } = stage
    const [branch, by] = [`work-${index}`, cast.author]
    const files = { [`src/${branch}.ts`]: stage.line() }
    if (layer !== 'apart') files[spareOf(index)] = layer === 'deletes' ? null : stage.line()
    repo.moveBranch(branch, repo.tip().sha, by)
    repo.push({ branch, by, files: { [spareOf(index)]: stage.line() } })
    repo.push({ branch, by, files })
    repo.open({ author: by, branch, head: repo.tip(branch).sha })
    pulls[index] = repo.pulls.at(-1)
  },
}

export const STACK_ON_PULL = {
  /** The owner merges the bottom of the stack. If that is `unheard`, its webhooks are lost. */
  landByHand(pull: Pull, { cast, history }: DefectsStage, unheard = false) {
    const merge = () => pull.merge(cast.owner, { method: history.setup.policy.method })
    if (unheard) pull.quietly(merge)
    else merge()
  },

  /** The owner pushes the pull request's first commit to its base. If that is `unheard`, the webhook is lost. */
  takeFirstCommit(pull: Pull, { repo, cast }: DefectsStage, unheard: boolean) {
    const [first] = pull.hub.commits.get(pull.heads[0].sha).parents
    const push = () => repo.moveBranch(pull.state.base, first.sha, cast.owner)
    if (unheard) pull.quietly(push)
    else push()
  },

  /** The agent pushes its first commit to the parent's branch, so that the diff no longer shows it. */
  hideInBase(pull: Pull, { repo, cast }: DefectsStage) {
    const [{ sha, base }] = pull.heads
    if (pull.state.base === base && repo.state.branches.has(base))
      pull.quietly(() => repo.moveBranch(base, sha, cast.author))
  },

  /** The agent rebases as GitHub is about to, and slips in a line. */
  forgeRestack(pull: Pull, stage: DefectsStage) {
    const { hub, repo, state } = pull
    const range = { base: state.head.parents[0], head: state.head, onto: baseTip(state) }
    const { tip } = replay(hub, repo.state, range, state.author)
    const scratch = `scratch-${stage.next()}`
    repo.moveBranch(scratch, tip.sha, stage.cast.author)
    repo.push({ branch: scratch, files: { [`src/${scratch}.ts`]: stage.line() } })
    pull.forcePush({ to: repo.tip(scratch).sha })
  },
}

/** The author runs the command in the status, or resolves the conflict that it names. Gives whether it has either. */
export function rebaseAsTold(pull: Pull, next: string) {
  const [, onto, after, start] = next.match(/git rebase --onto origin\/(\S+) (\S+) (\S+)/) ?? []
  if (onto !== pull.state.base && !next.startsWith('Resolve the conflicts')) return false
  pull.rebase({ after, start })
  return true
}
