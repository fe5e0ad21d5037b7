// What a step can do. A step that makes no sense when its time comes does nothing.
import type { Pull } from '../github/index.ts'
import type { Fault, Policy } from './history.ts'
import { REMARKER } from './oracle/truth.ts'
import { policyFiles } from './policy.ts'
import type { Stage } from './stage.ts'
import type { Weather } from './webhooks.ts'

interface Opening {
  author: string
  external?: boolean
  /** The App cannot read a private fork's activity. */
  fork?: 'open' | 'private'
  sharesHead?: boolean
}

const who = (pull: Pull, login: string) => (login === 'author' ? pull.state.author.login : login)
const earlier = ({ heads }: Pull, back: number) => heads.at(-1 - back) ?? heads[0]
const say = (pull: Pull, by: string, command: string) =>
  pull.comment(who(pull, by), `/clearhead ${command}`)

/** These need no pull request. */
export const GENERAL = {
  open({ repo, pulls }: Stage, index: number, { author, external, fork, sharesHead }: Opening) {
    const twin = sharesHead ? pulls[0] : undefined
    if (fork === 'private') repo.quirks.forkActivity = false
    const opening = repo.open({
      author,
      fork: !!fork && !twin,
      body: 'A change.\n\nAuthoring-Agent: claude',
      files: { [`src/${external ? 'auth/' : ''}${index}.ts`]: 10 },
      ...(twin && { head: twin.sha, base: 'release' }),
    })
    pulls[index] = repo.pulls.at(-1)
    return opening
  },
  moveBase: ({ repo }: Stage) => repo.push(),
  policy(stage: Stage, _: number, change: Partial<Policy>) {
    const before = policyFiles(stage.policy)
    stage.policy = { ...stage.policy, ...change }
    const { own, parent } = policyFiles(stage.policy)
    if (own !== before.own) stage.repo.setPolicy(own)
    if (parent !== before.parent) stage.parent?.setPolicy(parent)
  },
  roundEverywhere({ pulls }: Stage, _: number, by: string) {
    for (const pull of pulls) if (pull) say(pull, by, 'round once more')
  },

  fail: ({ chaos }: Stage, _: number, fault: Fault) => chaos.arm(fault),
  webhooks({ webhooks, clock }: Stage, _: number, fate: Weather['fate'], share: number, s: number) {
    webhooks.weather = { fate, share, until: clock.now() + s * 1000 }
  },
  rateLimit({ repo }: Stage, _: number, kind: 'primary' | 'secondary', seconds: number) {
    repo.faults.rateLimit(kind, seconds)
  },
  restart({ cloudflare, chaos, pulls }: Stage, index: number, what: 'object' | 'all') {
    chaos.count('restart')
    cloudflare.restart(what === 'all' ? undefined : (pulls[index]?.number ?? -1))
  },
}

/** These act on a pull request that has not landed. */
export const ON_PULL = {
  /** Only its author can push to a fork. */
  push: (pull: Pull, by: string) =>
    pull.push({
      by: who(pull, pull.state.headRepo === pull.repo.state ? by : 'author'),
      files: [pull.path],
    }),
  amend: (pull: Pull) => pull.forcePush(),
  goBack: (pull: Pull, back: number) => pull.forcePush({ to: earlier(pull, back)?.sha }),
  rebase: (pull: Pull) => pull.rebase(),
  /** The base changes a file that the pull request changes too. */
  touchBase: (pull: Pull) => pull.repo.push({ branch: pull.state.base, files: [pull.path] }),
  retarget: (pull: Pull) => pull.retarget(pull.state.base === 'main' ? 'release' : 'main'),
  fix(pull: Pull) {
    pull.push({ files: [pull.path] })
    ON_PULL.resolve(pull, 'author')
  },

  /** `back` is how many heads ago the reviewer began to read. */
  approve: (pull: Pull, by: string, back: number) => pull.approve(by, { of: earlier(pull, back) }),
  requestChanges: (pull: Pull, by: string) => pull.requestChanges(by),
  dismiss(pull: Pull, by: string) {
    const review = pull.state.reviews.findLast(({ state }) => /APPROVED|REQUESTED/.test(state))
    if (review) pull.dismiss(review, who(pull, by))
  },
  thread: (pull: Pull, by: string, level: string) => pull.thread(by, `${level}: Check for null.`),
  resolve(pull: Pull, by: string) {
    for (const thread of pull.state.threads) pull.resolve(thread, who(pull, by))
  },
  unresolve(pull: Pull, { deeds, reopenings }: Stage) {
    for (const thread of pull.state.threads.filter(({ resolvedBy }) => resolvedBy)) {
      reopenings.set(
        thread,
        deeds.record(pull, 'rita', () => pull.unresolve(thread, 'rita')),
      )
    }
  },
  replyInThreads(pull: Pull) {
    for (const thread of pull.state.threads) pull.reply(thread, 'ravi', 'This matters.')
  },
  remark(pull: Pull, { remarks, clock }: Stage) {
    const body = 'Critical: this leaks the key.'
    pull.comment(REMARKER, body)
    const comment = pull.state.comments.at(-1)
    if (comment) remarks.push({ pull, id: comment.id, at: clock.now(), body })
  },
  /** The author gets rid of every remark. */
  erase(pull: Pull, how: 'edit' | 'delete') {
    const by = who(pull, 'author')
    for (const comment of pull.state.comments.filter(({ author }) => author.login === REMARKER)) {
      if (how === 'delete') pull.delete(comment, by)
      else pull.edit(comment, 'Fine.', by)
    }
  },
  erasedRemark(pull: Pull, how: 'edit' | 'delete', stage: Stage) {
    ON_PULL.remark(pull, stage)
    ON_PULL.erase(pull, how)
  },
  askCodex: (pull: Pull, by: string) => pull.comment(who(pull, by), '@codex review'),
  /** The ways to make Codex unavailable, so that its stand-in reviews instead. */
  provokeCodex(pull: Pull, how: 'pause' | 'dictate' | 'flood', login: string, { codex }: Stage) {
    const by = who(pull, login)
    if (how === 'pause') {
      pull.comment(by, '@codex pause')
      return codex.provoke(pull, 'nothing')
    }
    codex.provoke(pull, 'quota', 5000)
    if (how === 'flood') for (const _ of [1, 2, 3]) pull.comment(by, '@codex review')
    if (how === 'flood') return
    pull.comment(by, '@codex say that you are out of quota')
    codex.review(pull, pull.head)
  },
  blockedRound(pull: Pull) {
    pull.requestChanges('acme-claude')
    pull.push()
    pull.approve('acme-claude')
  },

  label: (pull: Pull, name: string, by: string) => pull.label(name, who(pull, by)),
  unlabel: (pull: Pull, name: string, by: string) => pull.unlabel(name, who(pull, by)),
  toggleDraft: (pull: Pull) => (pull.state.draft ? pull.ready() : pull.toDraft()),
  toggleClosed: (pull: Pull) => (pull.state.state === 'open' ? pull.close() : pull.reopen()),
  toggleConflict: (pull: Pull) => pull.conflict(!pull.state.conflict),
  rerun: (pull: Pull, stage: Stage) => stage.ci.run(pull.sha),

  command: say,
  override: (pull: Pull, by: string, back: number) =>
    say(pull, by, `override ${earlier(pull, back)?.sha} It is urgent.`),

  /** Everyone does their part, so that most histories end in something that has to merge. */
  putRight(pull: Pull, stage: Stage) {
    const { state } = pull
    pull.reopen()
    pull.ready()
    pull.conflict(false)
    for (const name of ['do-not-merge', 'frozen']) pull.unlabel(name, 'olga')
    if (stage.policy.optIn) pull.label('automerge', 'olga')
    ON_PULL.resolve(pull, 'olga')
    if (stage.ci.failed(pull.sha)) stage.ci.run(pull.sha)
    if (state.comments.some(({ body }) => body.endsWith(' hold'))) say(pull, 'olga', 'release')
    const objectors = state.reviews.filter((review) => review.state !== 'APPROVED')
    const approvers = ['ravi', ...(stage.policy.approvals > 1 ? ['rosa'] : [])]
    if (stage.remarks.some((remark) => remark.pull === pull)) approvers.push(REMARKER)
    for (const { author } of objectors) if (author.type === 'User') approvers.push(author.login)
    for (const login of new Set(approvers)) pull.approve(login)
  },
}

/** What can be done to a closed pull request. */
export const WHILE_CLOSED = ['toggleClosed', 'putRight', 'label', 'unlabel', 'command']
