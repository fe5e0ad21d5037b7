import { checkUpdatable, moveBranch, updateBranch } from '../actions/branches.ts'
import { rerequestSuite, tellRun } from '../actions/checks.ts'
import { mergeStack } from '../actions/merge.ts'
import {
  addLabel,
  closePull,
  editBody,
  editTitle,
  openPull,
  removeLabel,
  reopenPull,
  requestReview,
  retarget,
  setDraft,
} from '../actions/pulls.ts'
import { dequeue, enqueue, entryOf } from '../actions/queue.ts'
import { addCommit, baseTip, mergeBase, resolveRef } from '../state/git.ts'
import { found, Refusal } from '../state/hub.ts'
import { replay } from '../state/merging.ts'
import type { Account, Commit, MergeMethod } from '../state/types.ts'
import {
  type CheckOptions,
  type Colour,
  reportAll,
  reportSuite,
  type StatusOptions,
  type SuiteOptions,
} from './ci.ts'
import { Codex } from './codex.ts'
import { type CommitOptions, commitFiles } from './commits.ts'
import { Conversation } from './conversation.ts'

export interface PushOptions extends CommitOptions {
  by?: string
  ci?: Colour
}

interface RebaseOptions extends Pick<PushOptions, 'by' | 'ci'> {
  /** Each is a commit or a branch. */
  after?: string
  start?: string
}

/** A verb changes the state before it returns, and resolves once its webhooks are answered. */
export class Pull extends Conversation {
  readonly codex: Codex = new Codex(this)

  get number() {
    return this.state.number
  }
  get sha() {
    return this.tip.sha
  }
  get head() {
    return this.headOf()
  }
  get heads() {
    return this.state.heads
  }
  get branch() {
    return this.state.branch
  }
  get labels() {
    return [...this.state.labels]
  }
  get verdicts() {
    return this.state.verdicts
  }
  get merges() {
    return this.state.merges
  }
  get mergeCalls() {
    return this.state.mergeCalls
  }
  /** Clearhead's latest run on the current head. */
  get check() {
    return this.repo.ownCheck(this.sha)
  }
  get queued() {
    return Boolean(entryOf(this.hub, this.state))
  }
  /** The commit that the merge queue is testing for it. */
  get groupSha() {
    return entryOf(this.hub, this.state)?.group?.sha
  }

  private get tip() {
    return this.state.headRepo.branches.get(this.branch) ?? this.state.head
  }

  quietly<T>(verbs: () => T) {
    return this.repo.quietly(verbs)
  }

  #move({ by, ci }: PushOptions, next: (pusher: Account) => Commit) {
    return this.repo.act(() => {
      const commit = next(this.who(by))
      moveBranch(this.hub, this.state.headRepo, this.branch, commit, this.who(by))
      if (ci) reportAll(this.hub, this.repo.state, commit.sha, ci)
      return commit.sha
    })
  }

  #commit(parent: Commit | undefined, by: Account, options: PushOptions) {
    return commitFiles(this.hub, parent, by, { files: [`src/${this.branch}.ts`], ...options })
  }

  push(options: PushOptions = {}) {
    return this.#move(options, (by) => this.#commit(this.tip, by, options))
  }

  /** Replaces the last commit, or goes to the commit `to`. */
  forcePush({ to, ...options }: PushOptions & { to?: string } = {}) {
    return this.#move(options, (by) =>
      to ? found(this.hub.commits.get(to)) : this.#commit(this.tip.parents[0], by, options),
    )
  }

  /**
   * New commits with the same diff, on the base's tip. In a conflict, their own text wins.
   * With `after`, it is `git rebase --onto BASE AFTER START`.
   */
  rebase({ after, start, ...options }: RebaseOptions = {}) {
    const onto = baseTip(this.state)
    const commit = (ref: string) => found(resolveRef(this.hub, this.repo.state, ref))
    const head = start ? commit(start) : this.tip
    const range = {
      base: after ? commit(after) : mergeBase(this.state.baseCommit, head),
      head,
      onto,
    }
    return this.#move(options, (by) => replay(this.hub, this.repo.state, range, by).tip)
  }

  /** Someone presses "Update branch". */
  updateBranch({ by, ci }: Pick<PushOptions, 'by' | 'ci'> = {}) {
    return this.repo.act(() => {
      checkUpdatable(this.state)
      updateBranch(this.hub, this.state, this.who(by))
      if (ci) reportAll(this.hub, this.repo.state, this.sha, ci)
      return this.sha
    })
  }

  /** A branch that does not exist yet starts from the default one. */
  retarget(base: string, by?: string) {
    return this.repo.act(() => {
      this.repo.ensureBranch(base)
      retarget(this.hub, this.state, base, this.who(by))
    })
  }

  /** `reviewer` is a login or an `@org/team`. */
  requestReview(reviewer: string, by?: string) {
    return this.repo.act(() => requestReview(this.hub, this.state, reviewer, this.who(by)))
  }

  /** Gives the SHA of a new test merge commit, on which some CI services report. */
  makeTestMerge() {
    const { hub, state } = this
    const parents = [baseTip(state), state.head]
    state.testMerge = addCommit(hub, { parents, message: 'Test merge', author: state.author })
    return state.testMerge.sha
  }

  /** GitHub sends no webhook when a conflict comes or goes. */
  conflict(conflicting = true) {
    return this.repo.act(() => {
      this.state.conflict = conflicting
    })
  }

  label(name: string, by = 'owen') {
    return this.repo.act(() => addLabel(this.hub, this.state, name, this.who(by)))
  }

  unlabel(name: string, by = 'owen') {
    return this.repo.act(() => removeLabel(this.hub, this.state, name, this.who(by)))
  }

  editBody(body: string, by?: string) {
    return this.repo.act(() => editBody(this.hub, this.state, body, this.who(by)))
  }

  editTitle(title: string, by?: string) {
    return this.repo.act(() => editTitle(this.hub, this.state, title, this.who(by)))
  }

  ready(by?: string) {
    return this.repo.act(() => setDraft(this.hub, this.state, false, this.who(by)))
  }

  toDraft(by?: string) {
    return this.repo.act(() => setDraft(this.hub, this.state, true, this.who(by)))
  }

  close(by?: string) {
    return this.repo.act(() => closePull(this.hub, this.state, this.who(by)))
  }

  reopen(by?: string) {
    return this.repo.act(() => reopenPull(this.hub, this.state, this.who(by)))
  }

  /** Opens a new pull request from this one's branch, which must have been closed. Pushes nothing. */
  async openAgain(by?: string) {
    if (this.state.state === 'open') throw new Refusal(422, 'A pull request already exists.')
    const { headRepo, branch, base, title, body } = this.state
    const fields = { headRepo, branch, base, title, body, author: this.who(by), draft: false }
    const state = await this.repo.act(() => openPull(this.hub, this.repo.state, fields))
    return found(this.repo.pulls.find((pull) => pull.state === state)) as this
  }

  ci(colour: Colour, sha = this.sha) {
    return this.repo.act(() => reportAll(this.hub, this.repo.state, sha, colour))
  }

  checkRun(name: string, result: string, options?: CheckOptions) {
    return this.repo.checkRun(this.sha, name, result, options)
  }

  checkSuite(result: string, options?: SuiteOptions, sha = this.sha) {
    return this.repo.act(() => reportSuite(this.hub, this.repo.state, sha, result, options))
  }

  commitStatus(context: string, result: string, options?: StatusOptions) {
    return this.repo.commitStatus(this.sha, context, result, options)
  }

  rerun(name = 'ci', options?: CheckOptions) {
    return this.checkRun(name, 'queued', options)
  }

  /** Someone presses "Re-run" on Clearhead's own check. */
  rerequest(by?: string) {
    return this.repo.act(() =>
      tellRun(this.hub, this.repo.state, found(this.check), 'rerequested', this.who(by)),
    )
  }

  /** Someone presses "Re-run all checks" on Clearhead's suite. */
  rerequestSuite(by?: string) {
    return this.repo.act(() =>
      rerequestSuite(this.hub, this.repo.state, found(this.check).suite, this.who(by)),
    )
  }

  /** By hand. An administrator gets past the branch's rules, unless `bypass` is false. */
  merge(login = 'owen', { method = 'squash' as MergeMethod, bypass = true } = {}) {
    const request = { by: this.who(login), via: 'hand', method } as const
    return this.repo.act(() => mergeStack(this.hub, this.state, request, bypass))
  }

  enqueue(by = 'owen') {
    return this.repo.act(() => void enqueue(this.hub, this.state, this.who(by)))
  }

  dequeue(by = 'owen') {
    return this.repo.act(() =>
      dequeue(this.hub, found(entryOf(this.hub, this.state)), this.who(by)),
    )
  }

  groupCi(colour: Colour) {
    return this.ci(colour, found(this.groupSha))
  }
}
