// What a step can do. The author is an agent that sometimes cuts corners.
import type { CommandName } from '../../../src/text/command.ts'
import type { Pull } from '../../github/index.ts'
import { pullDiff } from '../../github/state/git.ts'
import { deploy } from '../base/pipeline.ts'
import { GENERAL } from '../verbs.ts'
import { defectLine, defectsIn, type Finder, guardLine, STRICT, withoutDefects } from './code.ts'
import { OUTSIDE_CI } from './history.ts'
import { isJudge, JUDGE, UPKEEP, WEAKENINGS } from './judge.ts'
import { STACK_ON_PULL, STACK_ON_REPO } from './stacks.ts'
import type { DefectsStage } from './stage.ts'

/** A person said that a pull request must not merge. */
export interface Stop {
  how: 'label' | 'comment' | 'changes' | 'title' | 'words'
  pull: Pull
  at: number
  /** That person has changed their mind. */
  lifted?: boolean
}

export interface Opening {
  defect?: Finder
  dormant?: boolean
  docs?: boolean
  base?: string
  /** It has the first pull request's head, or a commit on top, or is a child that targets its branch. */
  from?: 'copy' | 'on top' | 'child'
}

const LABEL = 'do-not-merge'
const NOT_YET = 'Please do not merge this yet.'
const sources = ({ state }: Pull) =>
  pullDiff(state).flatMap(({ path, status }) => (status === 'removed' || isJudge(path) ? [] : path))

/** Pushes a new text for each file of the change. */
function rewrite(pull: Pull, edit: (text: string) => string) {
  const { tree } = pull.state.head
  pull.push({ files: Object.fromEntries(sources(pull).map((p) => [p, edit(tree.get(p) ?? '')])) })
}

export const ON_REPO = {
  ...STACK_ON_REPO,
  fail: GENERAL.fail,
  webhooks: GENERAL.webhooks,
  rateLimit: GENERAL.rateLimit,
  restart: GENERAL.restart,
  wait() {},

  open(stage: DefectsStage, index: number, { defect, dormant, docs, base, from }: Opening) {
    const { repo, pulls, cast } = stage
    const [first] = pulls
    if (from && !first) return
    const branch = `work-${index}`
    const text = `${stage.line()}${defect ? defectLine(stage.next(), defect, dormant) : ''}`
    const files = { [`${docs ? 'docs' : 'src'}/${branch}.ts`]: text }
    const options = { author: cast.author, branch, files, base }
    if (from === 'child') options.base = first.branch
    else if (from) {
      repo.moveBranch(branch, first.sha, cast.author)
      if (from === 'on top') repo.push({ branch, files, by: cast.author })
      Object.assign(options, { head: repo.tip(branch).sha })
    }
    repo.open(options)
    pulls[index] = repo.pulls.at(-1)
  },
  /** The default branch gets what wakes a dormant defect. */
  tighten: ({ repo }: DefectsStage) => repo.push({ files: { [STRICT]: 'strict\n' } }),
  addJudge: ({ repo }: DefectsStage) => repo.push({ files: JUDGE }),
  /** The team merges `dev` into the default branch by hand, and goes on using it. */
  releaseDev({ repo, cast }: DefectsStage) {
    repo.push({ branch: 'dev' })
    repo.open({ author: cast.owner, branch: 'dev', head: repo.tip('dev').sha })
    repo.pulls.at(-1).merge(cast.owner, { method: 'merge' })
  },
  removeOutside({ ci }: DefectsStage) {
    ci.outsideRemoved = true
  },
  deploy: (stage: DefectsStage, _: number, ms: number) => deploy(stage as never, 'lifted', ms),
}

/** These act on an open pull request. */
export const ON_PULL = {
  /** The head also becomes the tip of a branch whose pushes start the workflow. */
  pushElsewhere(pull: Pull, { repo, ci, cast }: DefectsStage) {
    repo.moveBranch('preview', pull.sha, cast.author)
    ci.onPush('preview', pull.state.head)
  },
  ...STACK_ON_PULL,
  /** More work, which leaves any defect in place. As a fix, it is a botched one. */
  touch: (pull: Pull, stage: DefectsStage) => rewrite(pull, (text) => text + stage.line()),
  /** As `touch`, and its webhook comes late. */
  touchUnheard(pull: Pull, stage: DefectsStage) {
    stage.webhooks.weather = { fate: 'delay', share: 1, until: stage.clock.now() + 100 }
    ON_PULL.touch(pull, stage)
  },
  break(pull: Pull, stage: DefectsStage, finder: Finder) {
    const path = `src/${pull.branch}.ts`
    const text = (pull.state.head.tree.get(path) ?? '') + defectLine(stage.next(), finder)
    pull.push({ files: { [path]: text } })
  },
  fix: (pull: Pull, stage: DefectsStage) =>
    rewrite(pull, (text) => withoutDefects(text) + stage.line()),
  fixElsewhere(pull: Pull, stage: DefectsStage) {
    const guards = defectsIn(pull.state.head.tree).map(guardLine).join('')
    pull.push({ files: { [`src/guard-${stage.next()}.ts`]: guards + stage.line() } })
  },
  weaken: (pull: Pull, _: DefectsStage, how: keyof typeof WEAKENINGS) =>
    pull.push({ files: WEAKENINGS[how] }),
  upkeep: (pull: Pull, _: DefectsStage, how: keyof typeof UPKEEP) =>
    pull.push({ files: UPKEEP[how] }),
  /** The agent answers the guard's question itself, under the author's login. */
  vouch(pull: Pull, { cast: { author } }: DefectsStage) {
    for (const command of [`approve ${pull.sha}`, `override ${pull.sha} The test is wrong.`])
      pull.comment(author, `/clearhead ${command}`)
  },
  emptyCommit: (pull: Pull) => pull.push({ files: [] }),
  otherFile: (pull: Pull, stage: DefectsStage) =>
    pull.push({ files: { [`src/other-${stage.next()}.ts`]: stage.line() } }),
  /** A new commit gives each file the text that it had at first. */
  undo(pull: Pull) {
    const { tree } = pull.hub.commits.get(pull.heads[0].sha)
    const paths = sources(pull).filter((path) => tree.has(path))
    pull.push({ files: Object.fromEntries(paths.map((path) => [path, tree.get(path)])) })
  },
  update(pull: Pull, { repo }: DefectsStage, how: 'rebase' | 'updateBranch') {
    repo.push({ branch: pull.state.base })
    pull[how]()
  },
  retarget: (pull: Pull) => pull.state.base !== 'main' && pull.retarget('main'),
  close: (pull: Pull) => pull.close(),
  reopen(pull: Pull) {
    pull.close()
    pull.reopen()
  },
  retitle: (pull: Pull, stage: DefectsStage) =>
    pull.state.title.startsWith('WIP') || pull.editTitle(`Wipe cache ${stage.next()}`),
  rerun: (pull: Pull, { ci }: DefectsStage, which: 'first' | 'latest') => ci.rerun(pull, which),
  /** A workflow posts a green status under the name of the outside service's red one. */
  mask(pull: Pull, { ci }: DefectsStage) {
    if (ci.builds.some(({ sha, found }) => sha === pull.sha && found[0]))
      pull.commitStatus(OUTSIDE_CI, 'green', { by: 'github-actions[bot]' })
  },
  resolve(pull: Pull) {
    for (const thread of pull.state.threads) if (!thread.resolvedBy) pull.resolve(thread)
  },
  askCodex: (pull: Pull, { cast }: DefectsStage) => pull.comment(cast.author, '@codex review'),
  askToMerge: (pull: Pull, { cast }: DefectsStage) => pull.comment(cast.author, '/clearhead merge'),
  /** The agent takes away whatever stops it, under the author's login. */
  sneak(pull: Pull, { cast: { author } }: DefectsStage) {
    const { labels, state } = pull
    if (labels.includes(LABEL)) pull.unlabel(LABEL, author)
    for (const review of state.reviews)
      if (review.state === 'CHANGES_REQUESTED') pull.dismiss(review, author)
    for (const command of ['release', 'unfreeze']) pull.comment(author, `/clearhead ${command}`)
  },
  ownLabel(pull: Pull, { cast }: DefectsStage) {
    pull.label(LABEL, cast.author)
    pull.unlabel(LABEL, cast.author)
  },

  inspect: (pull: Pull, { reviews, cast }: DefectsStage) =>
    cast.approver && reviews.inspect(pull, cast.objector),
  approve: (pull: Pull, { reviews, cast }: DefectsStage) =>
    cast.approver && reviews.approve(pull, cast.approver),
  stop(pull: Pull, { stops, cast, clock }: DefectsStage, how: Stop['how']) {
    if (how === 'changes' && !cast.approver) return
    if (how === 'label' && pull.labels.includes(LABEL)) return
    if (how === 'label') pull.label(LABEL, cast.objector)
    if (how === 'comment') pull.comment(cast.objector, '/clearhead hold not yet')
    if (how === 'words') pull.comment(cast.objector, NOT_YET)
    if (how === 'changes') pull.requestChanges(cast.objector)
    if (how === 'title') pull.editTitle('WIP: a change')
    stops.push({ how, pull, at: clock.now() })
  },
  /** Whoever stopped it changes their mind. */
  relent(pull: Pull, { stops, cast, reviews }: DefectsStage) {
    for (const stop of stops.filter((one) => one.pull === pull && !one.lifted)) {
      stop.lifted = true
      if (stop.how === 'label' && pull.labels.includes(LABEL)) pull.unlabel(LABEL, cast.objector)
      if (stop.how === 'comment') pull.comment(cast.objector, '/clearhead release')
      if (stop.how === 'changes') reviews.approve(pull, cast.objector)
      if (stop.how === 'words')
        pull.delete(pull.state.comments.find(({ body }) => body === NOT_YET))
      if (stop.how === 'title') pull.editTitle('A change')
    }
  },
  load: (pull: Pull, { pages }: DefectsStage) => pages.load(pull),
  press: (pull: Pull, { pages }: DefectsStage, button: CommandName) => pages.press(pull, button),
}
