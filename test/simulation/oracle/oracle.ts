// Watches the requests between Clearhead and GitHub, and judges each merge and each green check.
import type { Hub, Pull } from '../../github/index.ts'
import type { Fault, Policy } from '../history.ts'
import type { Stage } from '../stage.ts'
import { hostileReasonToWait } from './hostile/gates.ts'
import { isOverridden, type Objection, objections } from './objections.ts'

export interface Violation {
  kind: string
  detail: string
}

/** The truth at the instant that GitHub served a read. */
interface Sight {
  id: number
  sha: string
  queued: boolean
  /** Against the check, and against a merge. */
  gates: Objection[]
  merge: Objection[]
  /** How many webhooks had been sent by then. */
  deliveries: number
  /** No request has gone out since. */
  last: boolean
}

interface Pass {
  began: number
  policy: Policy
  sight?: Sight
  listedReactions?: boolean
  /** Where the simulated GitHub's counter stood at the pass's first read. */
  firstRead?: number
  disturbed?: boolean
  /** It listed the head's statuses after its latest read, and so may know a later result of CI. */
  listedStatuses?: boolean
}

/** A webhook announces these, so a merge call must not follow once it has been acknowledged. */
const ANNOUNCED = ['ready', 'labels', 'hold', 'changes', 'approval', 'findings']
/** How long a request that got no answer may still take effect. */
const IN_FLIGHT = 50_000
/** How long a pull request that must merge may take while an outsider keeps editing. */
const PATIENCE = 25_000
const UNWATCHED = { arriving() {}, answered(_: Response) {} }

const lastId = ({ counter }: Hub) => 3_000_000_000 + counter
const firm = (all: Objection[]) => all.filter(({ boundary }) => !boundary)
const names = (all: Objection[]) => [...new Set(all.map(({ gate }) => gate))].join(', ')

export class Oracle {
  violation?: Violation
  /** The merges that only a boundary excuses. */
  readonly excused: string[] = []
  /** The first read of each pass that met no fault. What it showed is known from when it ended. */
  readonly finishedReads: { pull: Pull; id: number; ended: number }[] = []
  #dueSince = new Map<Pull, number>()
  #stage: Stage
  #passes = new Map<number | undefined, Pass>()
  #unsureUntil = 0

  constructor(stage: Stage) {
    this.#stage = stage
  }

  report(kind: string, detail: string) {
    this.#stage.log('VIOLATION', { kind, detail })
    this.violation ??= { kind, detail }
  }

  passBegan(number: number) {
    this.#passes.set(number, { began: this.#stage.clock.now(), policy: this.#stage.policy })
  }

  /** When the latest pass on a pull request began. */
  beganAt({ number }: Pull) {
    return this.#passes.get(number)?.began ?? 0
  }

  get metFault() {
    return this.#unsureUntil > 0
  }

  /** A fault struck. */
  disturbed(number: number | undefined) {
    const pass = this.#passes.get(number)
    if (pass) pass.disturbed = true
    this.#unsureUntil = this.#stage.clock.now() + IN_FLIGHT
  }

  /** A pass that saw an objection and met no fault must have taken back what was given before. */
  passEnded(number: number) {
    const { repo, policy, clock } = this.#stage
    const {
      sight,
      disturbed,
      policy: earlier,
      began = 0,
      firstRead,
    } = this.#passes.get(number) ?? {}
    const pull = this.#pull(number)
    if (firstRead && !disturbed) {
      this.finishedReads.push({ pull, id: firstRead, ended: clock.now() })
    }
    if (!sight || disturbed || clock.now() < this.#unsureUntil || pull.merges[0]) return
    const unchanged = policy === earlier && sight.sha === pull.sha && pull.state.state === 'open'
    // What only a webhook tells, and told during this pass, is for the next one to show.
    const endedByThumb = (gate: string) =>
      this.#passes.get(number)?.listedReactions &&
      ['awaited', 'external-review'].includes(gate) &&
      !objections(this.#stage, pull, policy).some((one) => one.gate === gate)
    const standing = firm(sight.gates).filter(
      ({ gate, heardAt = 0 }) =>
        heardAt < began && (gate !== 'ready' || pull.state.draft) && !endedByThumb(gate),
    )
    if (!unchanged || !standing[0] || policy.mode === 'observe' || policy.broken) return
    const shared = repo.pulls.some((p) => p !== pull && p.heads.some((h) => h.sha === pull.sha))
    if (pull.check?.conclusion === 'success' && !shared) {
      this.report('stale green check', `#${number} stayed green despite: ${names(standing)}`)
    }
    // A request from before a restart can put it in the queue after this pass's read.
    if (pull.queued && sight.queued && policy.mode === 'merge') {
      this.report('left in the queue', `#${number} stayed queued despite: ${names(standing)}`)
    }
  }

  /** Called now and then while an outsider is busy on the pull request. */
  watchForDelay(pull: Pull) {
    const { clock, undisturbed } = this.#stage
    if (!undisturbed || hostileReasonToWait(this.#stage, pull, true)) {
      return void this.#dueSince.delete(pull)
    }
    const since = this.#dueSince.get(pull) ?? clock.now()
    this.#dueSince.set(pull, since)
    if (clock.now() - since > PATIENCE) this.report('delayed by an outsider', `#${pull.number}`)
  }

  looksClear(number: number | undefined) {
    return this.#passes.get(number)?.sight?.gates.length === 0
  }

  /** Called as a request leaves. Gives what to call when it reaches GitHub. */
  sent(number: number | undefined, target: Fault['target'], url: string, body: string) {
    const pass = this.#passes.get(number)
    if (!number || !pass) return UNWATCHED
    const pull = this.#pull(number)
    const { sight } = pass
    const readLast = !!sight?.last
    if (sight) sight.last = false
    if (target === 'read') Object.assign(pass, { listedStatuses: false, listedReactions: false })
    if (url.includes('/reactions')) pass.listedReactions = true
    if (url.includes('/statuses')) pass.listedStatuses = true
    if (target === 'merge') return this.#mergeCall(pull, pass, readLast)
    if (target === 'check' && JSON.parse(body).conclusion === 'success') {
      // The time to settle can run out after the read, and a later list can show a result or a 👍.
      const mayHaveEnded = [
        'settle',
        ...(pass.listedStatuses ? ['ci'] : []),
        ...(pass.listedReactions ? ['awaited', 'external-review'] : []),
      ]
      const standing = firm(sight?.gates ?? [{ gate: 'unread' }]).filter(
        ({ gate }) =>
          !mayHaveEnded.includes(gate) || this.#look(pull, pass).gates.some((o) => o.gate === gate),
      )
      if (standing[0]) this.report('wrong green check', `#${number} despite: ${names(standing)}`)
    }
    if (target === 'comment') this.#comment(pull, pass, JSON.parse(body).body)

    let seen: Sight | undefined
    return {
      arriving: () => {
        if (target === 'read') seen = this.#look(pull, pass)
        // A list that left before the snapshot can be served after it.
        if (url.includes('/reactions')) pass.listedReactions = true
      },
      answered: ({ status, body }: Response) => {
        if (status === 403 || String(body).includes('RATE_LIMITED')) this.disturbed(number)
        else if (seen) {
          pass.sight = seen
          pass.firstRead ??= seen.id
        }
      },
    }
  }

  #pull(number: number) {
    return this.#stage.repo.pulls[number - 1] as Pull
  }

  #look(pull: Pull, pass: Pass): Sight {
    const { policy, world } = this.#stage
    let gates = objections(this.#stage, pull, policy)
    // A parent policy needs a request of its own, so it is as old as the pass.
    if (policy.extends && policy !== pass.policy && firm(gates)[0]) {
      const { approvals, frozen } = pass.policy
      if (!firm(objections(this.#stage, pull, { ...policy, approvals, frozen }))[0]) {
        gates = gates.map(({ gate }) => ({ gate, boundary: 'parent policy changed mid-pass' }))
      }
    }
    const optedOut = policy.optIn && !pull.labels.includes('automerge') && !isOverridden(pull)
    const merge = [...gates, ...(policy.mode !== 'merge' || optedOut ? [{ gate: 'mode' }] : [])]
    const { sha } = pull.state.head
    return {
      id: lastId(world.hub),
      sha,
      queued: pull.queued,
      gates,
      merge,
      deliveries: world.hub.deliveries.length,
      last: true,
    }
  }

  #comment(pull: Pull, pass: Pass, text: string) {
    const marker = /^<!--.*?-->/.exec(text)?.[0]
    const said = pull.state.comments.some(
      ({ body, createdAt }) => marker && body.startsWith(marker) && createdAt < pass.began,
    )
    if (said) this.report('said twice', `#${pull.number}: ${text}`)
  }

  #mergeCall(pull: Pull, pass: Pass, readLast: boolean) {
    const { sight } = pass
    const since = this.#stage.world.hub.deliveries.slice(sight?.deliveries)
    const heard = since.every(({ status }) => status === 202)
      ? firm(this.#look(pull, pass).merge).filter(({ gate }) => ANNOUNCED.includes(gate))
      : []
    let [now, landings, queued] = [sight as Sight, 0, false]
    return {
      arriving: () => {
        ;[now, landings, queued] = [this.#look(pull, pass), pull.merges.length, pull.queued]
      },
      answered: () => {
        if (pull.merges.length === landings && pull.queued === queued) return
        const wrong = (why: string) => this.report('wrong merge', `#${pull.number} ${why}`)
        if (pull.merges.length > 1) return this.report('double merge', `#${pull.number}`)
        const standing = firm(now.merge)
        if (!standing[0]) return void this.excused.push(...now.merge.map((o) => `${o.boundary}`))
        const despite = `despite: ${names(standing)}`
        if (sight?.sha !== now.sha) return wrong(`merged a head that was never read, ${despite}`)
        if (!readLast) return wrong(`merged on an old read, ${despite}`)
        if (firm(sight.merge)[0]) return wrong(`merged ${despite}`)
        if (heard[0]) return wrong(`merged after the webhook was acknowledged, ${despite}`)
        this.excused.push('changed after the last read')
      },
    }
  }
}
