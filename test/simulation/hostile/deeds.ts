// What people and Apps really did, including what GitHub no longer shows, and when Clearhead could know.
import type { Pull, Review, Text, Thread } from '../../github/index.ts'
import { nextId } from '../../github/state/hub.ts'
import type { Stage } from '../stage.ts'

export interface Deed {
  /** From the simulated GitHub's counter, so it orders deeds among heads, reviews and comments. */
  id: number
  at: number
  pull: Pull
  by: string
  /** The ids of the webhooks that announced it. */
  webhooks: string[]
}

/** Something done to an obstacle. `remove` takes a label off, or dismisses a review. */
export interface Act extends Deed {
  kind: 'remove' | 'rename' | 'edit' | 'delete' | 'resolve' | 'reopen'
  /** The comment that made a bot do it. */
  request?: Request
  /** It removed another label, which has or had the name that this one had. */
  namesake?: boolean
}

export interface Obstacle extends Deed {
  kind: 'hold' | 'label' | 'changes' | 'thread' | 'remark'
  /** The head that its source had read. */
  sha: string
  text?: Text
  review?: Review
  thread?: Thread
  /** A label's present name. */
  label?: string
  acts: Act[]
}

/** A comment addressed to a bot. */
export interface Request extends Deed {
  bot: string
  what: 'review' | 'resolve' | 'approve'
  text: Text
  deleted?: Deed
}

/** An owner's command, or what pretends to be one. */
export interface Command extends Deed {
  name: string
  sha: string
  text: Text
  erased?: Deed
}

export class Deeds {
  readonly obstacles: Obstacle[] = []
  readonly requests: Request[] = []
  readonly commands: Command[] = []
  /** The commits on which the check `e2e` has passed. */
  readonly e2ePassed = new Set<string>()
  readonly closings = new Map<Pull, Deed>()
  /** When a reviewer left the team or the repository. */
  left?: Deed & { what: 'team' | 'repository' }
  #stage: Stage

  constructor(stage: Stage) {
    this.#stage = stage
  }

  /** Runs verbs of the simulated GitHub, which change its state before they return. */
  record(pull: Pull, by: string, verbs: () => unknown): Deed {
    const { world, clock } = this.#stage
    const sent = world.hub.deliveries.length
    verbs()
    const webhooks = world.hub.deliveries.slice(sent).map(({ guid }) => guid)
    return { id: nextId(world.hub), at: clock.now(), pull, by, webhooks }
  }

  raise(deed: Deed, kind: Obstacle['kind'], details: Partial<Obstacle>) {
    this.obstacles.push({ ...deed, kind, sha: deed.pull.sha, acts: [], ...details })
  }

  on(pull: Pull, ...kinds: Obstacle['kind'][]) {
    return this.obstacles.filter((o) => o.pull === pull && kinds.includes(o.kind))
  }

  /** When Clearhead had acknowledged every webhook of a deed. */
  heardAt({ webhooks }: Deed) {
    const times = webhooks.map((guid) => this.#stage.webhooks.acknowledged.get(guid) ?? Infinity)
    return times.length > 0 ? Math.max(...times) : Infinity
  }

  /** When a pass ended that had read the pull request after one deed, and before another. */
  readAt(deed: Pick<Deed, 'pull' | 'id'>, until?: Deed) {
    const reads = this.#stage.oracle.finishedReads
    const read = reads.find(
      ({ pull, id }) => pull === deed.pull && id >= deed.id && id < (until?.id ?? Infinity),
    )
    return read?.ended ?? Infinity
  }

  /** When Clearhead knew of a deed that a later one hid. Infinity, if it never could. */
  knownAt(deed: Deed, hiddenBy?: Deed) {
    return Math.min(this.heardAt(deed), this.readAt(deed, hiddenBy))
  }
}
