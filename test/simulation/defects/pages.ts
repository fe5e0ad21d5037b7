// The owner's browser. It offers and presses buttons through the code behind a pull request's page.

import { offersFor } from '../../../src/core/commands/table.ts'
import type { Status } from '../../../src/core/decision.ts'
import { press } from '../../../src/http/pages/buttons.ts'
import { readRepo } from '../../../src/store/repos.ts'
import type { CommandName } from '../../../src/text/command.ts'
import { digest } from '../../../src/util/digest.ts'
import type { Pull } from '../../github/index.ts'
import { account } from '../../github/state/hub.ts'
import { query } from '../platform/database.ts'
import type { DefectsStage } from './stage.ts'

export interface Press {
  button: Button
  pull: Pull
  /** The head and base that the page showed, and when it was loaded. */
  sha: string
  base: string
  seenAt: number
  at: number
  /** When it reached the pull request's object. Unset if the page answered with an error. */
  takenAt?: number
}

/** The longest that a call to an object takes. */
const TRAVEL_MS = 25

export function statusOf({ number }: Pull): Status | undefined {
  const [row] = query('select status from pulls where number = ?', [number])
  return JSON.parse(row?.status ?? 'null') ?? undefined
}

export class Pages {
  readonly presses: Press[] = []
  #stage: DefectsStage
  #tabs = new Map<Pull, { status: Status; at: number }>()

  constructor(stage: DefectsStage) {
    this.#stage = stage
  }

  /** Leaves the page open in a tab, where it grows old. */
  load(pull: Pull) {
    const status = statusOf(pull)
    if (status) this.#tabs.set(pull, { status, at: this.#stage.clock.now() })
  }

  /** Presses the first of these buttons that the page offers, in the open tab if there is one. */
  press(pull: Pull, ...wanted: CommandName[]) {
    const { clock, chaos } = this.#stage
    if (!this.#tabs.has(pull)) this.load(pull)
    const { status, at: seenAt } = this.#tabs.get(pull) ?? {}
    this.#tabs.delete(pull)
    const owner = { owner: true, writes: true, names: [this.#stage.cast.owner] }
    const offers = status ? offersFor(status, owner).filter(({ first }) => !first) : []
    const button = wanted.find((one) => offers.some(({ name }) => name === one))
    // The page refuses a press on a pull request whose head it has never read.
    if (!button || !status.head.sha) return undefined
    const { head, base } = status
    const record: Press = { button, pull, sha: head.sha, base, seenAt, at: clock.now() }
    this.presses.push(record)
    chaos.count(`pressed ${button}`)
    void this.#submit(record, status)
    return record
  }

  async #submit(record: Press, shown: Status) {
    const { cloudflare, clock, repo, cast } = this.#stage
    const current = statusOf(record.pull)
    // The page refuses this by itself.
    if (record.button !== 'hold' && current.base !== shown.base) return
    const form = {
      command: record.button,
      sha: shown.head.sha,
      base: digest(shown.base),
      shown: shown.evidence.marks?.join(),
      nonce: String(this.presses.length).padStart(32, '0'),
      reason: 'I have my reasons.',
    }
    const viewer = { id: account(repo.hub, cast.owner).id, login: cast.owner }
    const taken = await cloudflare.serve(async (services) => {
      const visit = { viewer, repo: await readRepo(services.db, repo.id) }
      record.takenAt = clock.now() + TRAVEL_MS
      await press(services, visit as never, current, form)
    })
    if (!taken) record.takenAt = undefined
  }
}
