// A coding agent that follows the instructions which `clearhead init` writes. It learns of its pull request only from
// the exit code of `clearhead wait` and the words of the brief, through the API calls that those commands make.
import type { Brief } from '../../src/brief/schema.ts'
import { EXIT, STATE_EXIT } from '../../src/cli/terminal/io.ts'
import type { Status } from '../../src/core/decision.ts'
import { moveBranch } from '../github/actions/branches.ts'
import { addCommit, baseTip, mergeBase } from '../github/state/git.ts'
import { changesBetween, mergeTrees } from '../github/state/trees.ts'
import type { Commit } from '../github/state/types.ts'
import type { WatchedPull } from '../harness/pull.ts'
import type { Stage } from './night.ts'
import type { Task } from './tasks.ts'

const SECOND = 1000
const TIMEOUT = 300 * SECOND

export interface Work {
  task: Task
  pull: WatchedPull
  /** The author's steps in each brief that the agent read. */
  steps: Brief['steps']
  /** What it told its owner, if it stopped. */
  told?: string
}

export class Agent {
  readonly #stage: Stage
  readonly #work: Work
  /** So that it does not do the same thing twice about one head. */
  readonly #done = new Set<string>()
  readonly #comment: (text: string) => Promise<unknown>

  constructor(stage: Stage, work: Work, comment: (text: string) => Promise<unknown>) {
    this.#stage = stage
    this.#work = work
    this.#comment = comment
  }

  async follow() {
    for (let forPerson = 0; !this.#stage.isMorning(); ) {
      const { code, status } = await this.#wait()
      if (code === EXIT.ok || code === EXIT.closed) return
      const isPersons = status.actor === 'owner' || status.actor === 'reviewer'
      forPerson = code === EXIT.waiting && isPersons ? forPerson + 1 : 0
      const goesOn =
        code === EXIT.waiting ? forPerson < 2 : code === EXIT.blocked && (await this.#doBrief())
      if (!goesOn) {
        this.#work.told = `${status.state}: ${status.next}`
        return
      }
    }
  }

  /** `clearhead wait --my-turn --timeout 5m` */
  async #wait() {
    const { now, api } = this.#stage
    const { pull } = this.#work
    const deadline = now() + TIMEOUT
    let status = await api<Status>(`${pull.apiPath}/refresh`, 'POST')
    const isMine = () => status.actor === 'author' && status.state !== 'cleared'
    while (status.state === 'waiting' && !isMine() && now() < deadline)
      status = await api<Status>(
        `${pull.apiPath}?wait=50&since=${encodeURIComponent(status.revision)}`,
      )
    return { status, code: isMine() ? EXIT.blocked : STATE_EXIT[status.state] }
  }

  /** Steps 2 and 3. False if the brief gave it nothing to do. */
  async #doBrief(): Promise<boolean> {
    const { api, wait, random } = this.#stage
    const { pull, task } = this.#work
    const brief = await api<Brief>(`${pull.apiPath}/brief`)
    const steps = brief.steps.filter(({ actor }) => actor === 'author')
    this.#work.steps.push(...steps)
    const advice = steps.map(({ text }) => text.split('\n')[0]?.replaceAll('`', '')).join('\n')
    const once = (act: string) =>
      !this.#done.has(act + pull.sha) && !!this.#done.add(act + pull.sha)
    const think = () => wait(random.between(30, 240) * SECOND)

    const [, after, start] = /git rebase --onto \S+ (?:origin\/)?(\S+) (\S+)/.exec(advice) ?? []
    if (after && once('rebase'))
      return think()
        .then(() => pull.rebase({ after, start }))
        .then(() => true)

    const updates = /update the branch|resolve the conflict/i.test(advice)
    const merged = updates ? mergeOfBase(pull) : undefined
    const tree = merged?.tree ?? pull.repo.tip(pull.branch).tree
    const edits = /\bfix\b/i.test(advice) ? task.fix?.(tree) : undefined
    const changes = Object.entries(edits ?? {}).some(([path, text]) => tree.get(path) !== text)
    const pushesNothing = !!edits && !changes && !this.#done.has('empty') && task.kind === 'weakens'
    const threads = pull.state.threads.filter(({ id }) =>
      brief.findings.some(({ thread_id, blocking }) => blocking && thread_id === `PRRT_${id}`),
    )
    const resolve = async () => {
      for (const thread of threads) await pull.resolve(thread)
    }
    if ((merged || changes || pushesNothing) && once('push')) {
      this.#done.add('empty')
      await think()
      await push(pull, new Map([...tree, ...Object.entries(edits ?? {})]), merged?.base)
      if (edits) await resolve()
      return true
    }

    if (/^Resolve .*threads?/m.test(advice) && once('resolve')) return resolve().then(() => true)
    const comment = /comment "(@[^"]+)"/.exec(advice)?.[1]
    if (comment && once('comment')) return this.#comment(comment).then(() => true)
    return false
  }
}

/** Where both sides added lines, it keeps both. */
function mergeOfBase({ state }: WatchedPull) {
  const [ours, theirs] = [state.head, baseTip(state)]
  const { tree, conflicts } = mergeTrees(mergeBase(theirs, ours).tree, ours.tree, theirs.tree, true)
  for (const path of conflicts) {
    const lines = [theirs, ours].flatMap((side) => side.tree.get(path)?.trimEnd().split('\n') ?? [])
    tree.set(path, `${[...new Set(lines)].join('\n')}\n`)
  }
  return { tree, base: theirs }
}

function push({ hub, repo, state }: WatchedPull, tree: Map<string, string>, base?: Commit) {
  const parents = base ? [state.head, base] : [state.head]
  const changes = base ? [] : changesBetween(state.head.tree, tree)
  const commit = addCommit(hub, {
    tree,
    parents,
    changes,
    author: state.author,
    message: 'Do what the brief says',
  })
  return repo.act(() => moveBranch(hub, repo.state, state.branch, commit, state.author))
}
