// Each commit that Clearhead publishes on a train branch, and what it was made of.
import type { Commit, Pull, Push } from '../../../github/index.ts'
import { between } from '../../../github/state/git.ts'
import { mergedTree } from '../../../github/state/merging.ts'
import { treeId } from '../../../github/state/trees.ts'
import type { CiRun } from '../../../github/tester/runner.ts'
import { isSound, WORKFLOW } from '../../base/ci.ts'
import { BASE, PRIORITY } from '../../base/history.ts'
import type { BaseStage } from '../../base/stage.ts'
import { ownObjections } from './clearance.ts'

export interface Member {
  pull: Pull
  head: Commit
}

export interface Batch {
  /** Its place among GitHub's records. */
  id: number
  branch: string
  commit: Commit
  members: Member[]
  /** The id of the base's tree before each member lands, and after the last. */
  trees: string[]
  /** Whether each of those trees really passes. */
  sound: boolean[]
  landed: number
  /** The batches whose branches stood when this one was published. */
  beside: Batch[]
  /** The members that have been out of order at every look since CI ended. */
  spoiled: Set<Member>
  /** Someone had moved or deleted the branch before CI ended. */
  tampered?: boolean
  /** CI's own runs on that commit and branch. */
  runs(): CiRun[]
}

export const hasPassed = (batch: Batch) => batch.runs().some(({ result }) => result === 'success')

export class Batches {
  readonly all: Batch[] = []
  overlaps = 0
  #stage: BaseStage

  constructor(stage: BaseStage) {
    this.#stage = stage
  }

  isInOrder({ pull, head }: Member) {
    return pull.state.head === head && ownObjections(this.#stage, pull, true).length === 0
  }

  /** `headsOf` gives the heads at which a pull request has been cleared. Gives what is wrong. */
  published({ id, branch, after }: Push, headsOf: (pull: Pull) => Commit[]) {
    const { repo, world } = this.#stage
    const commit = world.hub.commits.get(after) as Commit
    const earlier = this.all.find((batch) => batch.branch === branch)
    if (earlier) return earlier.commit === commit ? undefined : `${branch} was used twice`
    const [tip, ...others] = commit.parents
    const wasTip = repo.state.pushes.some((push) => push.branch === BASE && push.after === tip?.sha)
    if (!wasTip || others[0]) return `${branch} is not one commit on the base`

    const numbers = new Set([...commit.message.matchAll(/#(\d+)/g)].map(([, n]) => Number(n)))
    const pulls = [...numbers].map((number) => repo.pulls[number - 1])
    const parts = this.#explain(commit, tip, pulls, headsOf)
    if (!parts) return `${branch} is not a merge of cleared heads of #${[...numbers].join(', #')}`
    const runs = () => repo.ciRuns.filter((run) => run.branch === branch && run.sha === after)
    const beside = this.all.filter(
      (other) => repo.state.branches.get(other.branch) === other.commit,
    )
    if (beside.some((other) => other.runs().some(({ result }) => !result))) this.overlaps++
    const bad = this.#badCompany(parts.members, tip)
    this.all.push({ id, branch, commit, ...parts, beside, landed: 0, spoiled: new Set(), runs })
    return bad
  }

  /** Called as a run on a train branch ends. */
  tested({ branch, sha }: CiRun) {
    const batch = this.all.find((one) => one.branch === branch && one.commit.sha === sha)
    if (!batch) return
    const waiting = batch.members.filter(({ pull }) => !pull.merges[0])
    batch.spoiled = new Set(waiting.filter((member) => !this.isInOrder(member)))
    batch.tampered = this.#stage.repo.state.branches.get(branch) !== batch.commit
  }

  /** Called whenever Clearhead reads a pull request. */
  looked() {
    for (const { spoiled } of this.all) {
      for (const member of spoiled) if (this.isInOrder(member)) spoiled.delete(member)
    }
  }

  /** Finds heads of these pull requests whose merges onto `tip`, in order, give the commit's tree. */
  #explain(
    commit: Commit,
    tip: Commit,
    [pull, ...rest]: Pull[],
    headsOf: (pull: Pull) => Commit[],
  ): Pick<Batch, 'members' | 'trees' | 'sound'> | undefined {
    const before = treeId(tip.tree)
    if (!pull)
      return before === treeId(commit.tree)
        ? { members: [], trees: [before], sound: [isSound(tip.tree)] }
        : undefined
    for (const head of headsOf(pull).toReversed()) {
      const tree = mergedTree(this.#stage.repo.state, tip, head)
      const after =
        tree && this.#explain(commit, { ...tip, parents: [tip, head], tree }, rest, headsOf)
      if (after)
        return {
          members: [{ pull, head }, ...after.members],
          trees: [before, ...after.trees],
          sound: [isSound(tip.tree), ...after.sound],
        }
    }
  }

  #badCompany(members: Member[], tip: Commit) {
    const names = members.map(({ pull }) => `#${pull.number}`).join(', ')
    const earlier = ({ head }: Member) =>
      this.all.filter((batch) => batch.members.some((member) => member.head === head))
    if (members.filter((member) => !earlier(member)[0]).length > Number(this.#stage.policy.train))
      return `${names} are too many`
    const commits = members.flatMap(({ head }) => between(tip, head))
    if (new Set(commits).size < commits.length) return `${names} share commits`
    const workflow = commits.some(({ changes }) => changes.some(({ path }) => path === WORKFLOW))
    if (workflow && members[1]) return `one of ${names} changes a workflow`
    // One that has failed on a failing base goes behind the others.
    const mayBeLate = (member: Member) =>
      this.all.some((batch) => batch.members.length === 0 && !hasPassed(batch)) &&
      earlier(member)[0]
    const urgent = members
      .filter((one) => !mayBeLate(one))
      .map(({ pull }) => pull.labels.includes(PRIORITY))
    if (urgent.join().includes('false,true')) return `${names} are not in order of priority`
  }
}
