/** The words about stacks, for the `base` and `mergeable` gates. */
import { list, sentence } from '../../../text/words.ts'
import { PRESS_RELEASE } from '../coded.ts'

type Base = { base: string }
type Parent = Base & { number: number }
type Into = { into: string }
type Restack = Parent & { fork: string; branch: string }

/** A branch's name may hold `$`, `;` or a backtick, and an agent will run this command as it stands. */
function shellWord(text: string): string {
  return /^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`
}

/** `start` is the branch, or the commit that it had before Clearhead's update. */
function rebase(onto: string, fork: string, branch: string, start = branch): string {
  const range = [`origin/${onto}`, fork, start].map(shellWord).join(' ')
  const push = `git push --force-with-lease origin ${shellWord(`HEAD:${branch}`)}`
  return `git fetch origin && git rebase --onto ${range} && ${push}`
}

const squashed = ({ number, base }: Parent): string =>
  `#${number} reached ${base} as new commits, and this branch still has the old ones.`

export const STACK_MESSAGES = {
  'parent-open': ({ base, number }: Parent) => ({
    reason: `It is stacked on #${number}, which has not merged.`,
    next: `Wait for #${number} to merge. To merge into ${base} instead, make #${number} a draft.`,
  }),
  'parent-closed': ({ base, number, into }: Parent & Into) => ({
    reason: `It is stacked on #${number}, which closed without merging, so a merge into ${base} would go nowhere.`,
    next: `Reopen #${number}, or change the base to ${into}. If ${base} is still in use, add it to merge.long_lived, or an owner can ${PRESS_RELEASE}.`,
  }),
  'parent-merged': ({ base, number, into, branch }: Parent & Into & { branch: string }) => ({
    reason: `It is stacked on #${number}, which has merged, so a merge into ${base} would go nowhere. If ${base} is still in use, add it to merge.long_lived, or an owner can ${PRESS_RELEASE}.`,
    next: `Change the base to ${into}. Then run: ${rebase(into, `origin/${base}`, branch)}`,
  }),
  'stack-loop': ({ numbers }: { numbers: number[] }) => ({
    reason: `The bases of ${list(numbers.map((number) => `#${number}`))} form a loop, so none of them leads to a long-lived branch.`,
    next: 'Change the base of the one that should merge first.',
  }),
  'stack-too-deep': ({ max }: { max: number }) => ({
    reason: `More than ${max} pull requests lie below it in its stack, which is more than Clearhead follows.`,
    next: 'Wait for those at the bottom to merge, or change the base.',
  }),
  'awaiting-retarget': ({ number, into }: { number: number } & Into) => ({
    reason: `It is stacked on #${number}, which has merged.`,
    next: `Wait for Clearhead to change the base to ${into}.`,
  }),
  'awaiting-restack': ({ base }: Base) => ({
    reason: `Its parent has merged, and CI has not tested it on ${base}.`,
    next: `Wait for Clearhead to update the branch from ${base}.`,
  }),
  'awaiting-github-restack': ({ base }: Base) => ({
    reason: 'The pull request below it in its stack has merged.',
    next: `Wait for GitHub to rebase the branch onto ${base}.`,
  }),
  'after-restack': () => ({
    reason: 'Judged once the branch has followed its stack to the new base.',
    next: 'Wait for the branch to be updated or rebased.',
  }),
  'restack-conflict': (p: Restack) => ({
    reason: `${squashed(p)} The two conflict.`,
    next: `Run: ${rebase(p.base, p.fork, p.branch)}`,
  }),
  'restack-needed': (p: Restack) => ({
    reason: `${squashed(p)} A merge could undo part of this change with no conflict.`,
    next: `Run: ${rebase(p.base, p.fork, p.branch)}`,
  }),
  'restack-differs': (p: Restack & { sha: string }) => ({
    reason: `${squashed(p)} After Clearhead's update from ${p.base}, the changed files are not known to be the same. For example, a file that it deleted may be back.`,
    next: `Run: ${rebase(p.base, p.fork, p.branch, p.sha)}`,
  }),
  'restack-over-update': (p: Restack & { sha: string; head: string }) => ({
    reason: `${squashed(p)} It is built on Clearhead's update from ${p.base}, which may have undone part of the change.`,
    // The first rebase takes the update out. Without it, the second would replay the squash commit too.
    next: `Run: git rebase --onto ${p.sha} ${p.head} ${shellWord(p.branch)} && ${rebase(p.base, p.fork, p.branch)}`,
  }),
  'restack-refused': ({ message }: { message: string }) => ({
    reason: `Clearhead tried to do it, and GitHub refused: ${sentence(message)}`,
  }),
  'stack-behind': ({ base }: Base) => ({
    reason: `GitHub requires the branch to be up to date with ${base}, and lets nobody update a member of one of its stacks by a merge.`,
    next: 'Press "Rebase stack" on GitHub, or run: gh stack rebase && gh stack push',
  }),
}
