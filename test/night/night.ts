// One night on the virtual clock: a developer on GitHub's free plan sleeps, while three agents work under that login.
import { parseWorkflow, runsOnPush } from '../../src/doctor/train/workflow.ts'
import { withCron } from '../e2e/scale/support.ts'
import type { World } from '../github/index.ts'
import type { BaseWorker } from '../harness/base-worker.ts'
import type { WatchedPull } from '../harness/pull.ts'
import { Random } from '../simulation/random.ts'
import { Agent, type Work } from './agent.ts'
import { ciPasses, WORKFLOW } from './project.ts'
import { Reviewer } from './reviewer.ts'
import { JOBS, type Job } from './tasks.ts'

const MINUTE = 60_000
const NIGHT_MINUTES = 8 * 60
const AGENTS = 3
export const OWNER = 'owen'

/** A deployment on the virtual clock. */
export interface Site {
  world: World<WatchedPull>
  worker: BaseWorker
  wait(ms: number): Promise<void>
  now(): number
}

export interface Stage extends Pick<Site, 'wait' | 'now'> {
  random: Random
  /** Calls Clearhead with the developer's GitHub token. */
  api<T>(path: string, method?: string): Promise<T>
  isMorning(): boolean
}

export interface NightOptions {
  /** From `preparedFiles`. */
  files: Record<string, string>
  seed: number
  /** The bot's clean answer is a bare 👍, and names no commit. */
  thumbs?: boolean
}

export type Night = Awaited<ReturnType<typeof playNight>>

/** Returns in the morning. The deployment is still running then, so its pages can be opened as `OWNER`. */
export async function playNight(site: Site, { files, seed, thumbs = false }: NightOptions) {
  const { world, worker, wait, now } = site
  const random = new Random(seed)
  const quirks = {
    freePlan: true,
    conflicts: true,
    unknownMs: 2000,
    deleteMergedBranches: random.chance(0.5),
  }
  const repo = await world.repo({ name: 'shop', private: true, files, quirks })
  repo.installation.permissions.actions = 'write'
  const began = now()
  const headers = { authorization: `Bearer ${world.userToken(OWNER)}` }
  const stage: Stage = {
    wait,
    now,
    random,
    isMorning: () => now() >= began + NIGHT_MINUTES * MINUTE,
    async api(path, method) {
      const response = await worker.fetch(path, { method, headers })
      if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`)
      return response.json()
    },
  }

  const workflow = parseWorkflow(WORKFLOW, files[WORKFLOW])
  const flaky = new Set<string>()
  repo.runCi({
    takesMs: 6 * MINUTE,
    branches: (branch) => runsOnPush(workflow, branch),
    passes: (tree, { branch }) => !flaky.delete(branch) && ciPasses(tree),
  })
  const reviewer = new Reviewer(stage, thumbs)
  const reviews: Promise<void>[] = []
  const { onHead } = repo.state.ci
  repo.state.ci.onHead = (state) => {
    onHead(state)
    reviews.push(
      wait(0).then(() => reviewer.review(repo.pulls.find((pull) => pull.state === state))),
    )
  }

  const works: Work[] = []
  function follow(work: Work) {
    const comment = async (text: string) => {
      await work.pull.comment(OWNER, text)
      if (text === '@codex review') reviews.push(reviewer.review(work.pull))
    }
    return work.task.kind === 'unfinished' ? undefined : new Agent(stage, work, comment).follow()
  }

  /** A stack is opened whole, and then followed from the bottom. */
  async function doJob(job: Job) {
    let opened: Work[] = []
    for (const [index, task] of job.entries()) {
      const { title, draft } = task
      const base = task.stacked ? opened.at(-1).pull.branch : undefined
      const branch = title.toLowerCase().replace(/\W+/g, '-')
      if (task.flaky) flaky.add(branch)
      const files = task.write(repo.tip(base).tree)
      const pull = await repo.open({
        author: OWNER,
        title,
        message: title,
        draft,
        base,
        branch,
        files,
      })
      const work = { task, pull, steps: [] }
      works.push(work)
      opened.push(work)
      if (job[index + 1]?.stacked) {
        await wait(random.between(1, 3) * MINUTE)
        continue
      }
      for (const one of opened) await follow(one)
      opened = []
      // `wait` ends when a pull request is cleared, and the next task needs this one's code.
      while (job[index + 1] && !pull.merges[0] && !stage.isMorning()) await wait(MINUTE)
    }
  }

  const queue = JOBS.map((jobs) => ({ jobs, order: random.next() }))
    .sort((a, b) => a.order - b.order)
    .flatMap(({ jobs }) => {
      const meet = meeting(jobs.length)
      return jobs.map((job, place) => ({ job, place, meet }))
    })
    .values()
  async function agent() {
    for (const { job, place, meet } of queue) {
      await wait(random.between(3, 15) * MINUTE)
      await meet()
      await wait(place * random.between(1, 4) * MINUTE)
      await doJob(job)
    }
  }

  await Promise.all([withCron(site, NIGHT_MINUTES), ...Array.from({ length: AGENTS }, agent)])
  await Promise.all(reviews)
  return { repo, works, began, api: stage.api }
}

/** Each caller waits until all have called. */
function meeting(size: number) {
  const waiting: (() => void)[] = []
  return () =>
    new Promise<void>((resolve) => {
      if (waiting.push(resolve) === size) for (const go of waiting) go()
    })
}
