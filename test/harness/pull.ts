import { setTimeout as sleep } from 'node:timers/promises'
import { Pull, type PullState, type Repo } from '../github/index.ts'
import type { BaseWorker } from './base-worker.ts'

export interface Status {
  state: string
  lane: string
  head: { sha: string; arrived_at: string; source: string }
  gates: { id: string; status: string; reason: string; next?: string | null }[]
  auto_merge: { eligible: boolean; reason: string }
  decided_at: string
}

const PATIENCE_MS = 30_000
const SETTLING_MS = 60_000
const QUIET_MS = 1000

/** The clock that a test waits by. A test on the virtual clock replaces it while it runs. */
export const time = { now: Date.now, sleep: (ms: number) => sleep(ms) }

/** Polls until `probe` gives something truthy, and returns it. */
export async function eventually<T>(
  probe: () => T | Promise<T>,
  { timeout = PATIENCE_MS, explain = (): string => `Never true: ${probe}` } = {},
) {
  const deadline = time.now() + timeout
  for (let pause = 20; ; pause = Math.min(pause * 1.5, 250)) {
    const value = await probe()
    if (value) return value
    if (time.now() > deadline) throw new Error(explain())
    await time.sleep(pause)
  }
}

/** A simulated pull request that can also ask the Worker what it thinks. */
export class WatchedPull extends Pull {
  #worker: BaseWorker

  constructor(repo: Repo, state: PullState, worker: BaseWorker) {
    super(repo, state)
    this.#worker = worker
  }

  get apiPath() {
    return `/api/repos/${this.repo.fullName}/pulls/${this.number}`
  }

  /** The name of its Durable Object. */
  get objectName() {
    return `${this.repo.id}/${this.number}`
  }

  #awaitsWebhook() {
    const { deliveries, installation } = this.repo
    return deliveries.some(
      (one) => one.status === undefined && !installation.faults.held.includes(one),
    )
  }

  /** Grows whenever the Worker logs or asks GitHub anything about this repository. */
  #activity() {
    const id = String(this.repo.id)
    const answered = this.repo.requests.filter(({ end }) => end)
    return answered.length + this.#worker.logs.filter((line) => line.includes(id)).length
  }

  #clues() {
    const about = this.#worker.logs.filter(
      (line) =>
        line.includes(String(this.repo.id)) ||
        line.includes(this.repo.fullName) ||
        !line.startsWith('{'),
    )
    const requests = this.repo.requests.map(
      (r) => `${r.method} ${r.operation ?? r.path} ${r.status}`,
    )
    return [...new Set(this.hub.problems), ...requests.slice(-8), ...about.slice(-8)].join('\n')
  }

  /** Lets the Worker finish what it has in hand, and gives the stored decision. It wakes nothing. */
  async status(): Promise<Status> {
    const name = `${this.repo.fullName}#${this.number}`
    const settled = async () =>
      !(await this.#worker.isBusy(this.objectName)) && !this.#awaitsWebhook()
    await eventually(settled, {
      timeout: SETTLING_MS,
      explain: () => `The Worker never settled on ${name}.\n${this.#clues()}`,
    })
    const status = await this.stored()
    if (!status) throw new Error(`Nothing made the Worker decide ${name}.\n${this.#clues()}`)
    return status
  }

  /** Forces a pass, as `clearhead status --refresh` does. That hides a missed wake, so prefer `status`. */
  async refresh(): Promise<Status> {
    const response = await this.#worker.api(`${this.apiPath}/refresh`, { method: 'POST' })
    if (response.ok) return response.json()
    throw new Error(
      `Refresh answered ${response.status}: ${await response.text()}\n${this.#clues()}`,
    )
  }

  /** The stored decision, if there is one. It wakes nothing. */
  async stored(): Promise<Status | undefined> {
    const response = await this.#worker.api(this.apiPath)
    const text = await response.text()
    return response.status === 200 ? JSON.parse(text) : undefined
  }

  async gate(id: string) {
    const gate = (await this.status()).gates.find((candidate) => candidate.id === id)
    if (!gate) throw new Error(`The decision has no gate named ${id}`)
    return gate
  }

  /** Waits for the Worker to get there by itself. */
  until(goal: string | ((status: Status) => unknown), { timeout = PATIENCE_MS } = {}) {
    const reached = typeof goal === 'string' ? ({ state }: Status) => state === goal : goal
    let last: Status | undefined
    let asked = { at: 0, activity: -1 }
    const probe = async () => {
      // Asking costs the Worker as much as a webhook, so while nothing moves it is done seldom.
      const activity = this.#activity()
      if (activity === asked.activity && time.now() < asked.at + QUIET_MS) return undefined
      asked = { at: time.now(), activity }
      last = await this.stored()
      return last && reached(last) ? last : undefined
    }
    const explain = () => {
      const open = last?.gates.filter(({ status }) => status === 'wait' || status === 'fail')
      const status = JSON.stringify(last && { ...last, gates: open, evidence: undefined }, null, 2)
      return `${this.repo.fullName}#${this.number} never reached ${goal}. Last status: ${status}\n${this.#clues()}`
    }
    return eventually(probe, { timeout, explain })
  }
}
