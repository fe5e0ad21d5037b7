// Whether a hold, a label, a request for changes or a finding still stands.
//
// The rules are read in two ways. For safety, every tie and doubt favours a merge, and what is left
// must block. For liveness they favour the obstacle, and if none is left the pull request must merge.
import type { Pull } from '../../../github/index.ts'
import { botOf, isApp, LEAVER } from '../../hostile/cast.ts'
import type { Act, Deed, Obstacle } from '../../hostile/deeds.ts'
import type { Stage } from '../../stage.ts'
import type { Objection } from '../objections.ts'
import { differs, replyTo, second } from '../truth.ts'
import * as people from './people.ts'

export type Reading = 'safety' | 'liveness'

const API_LAG = 30_000

const GATES = {
  hold: 'hold',
  label: 'labels',
  changes: 'changes',
  thread: 'findings',
  remark: 'findings',
}

export function standingObstacles(stage: Stage, pull: Pull, reading: Reading): Objection[] {
  const line = [pull, ...people.predecessors(stage, pull)]
  return stage.deeds.obstacles
    .filter((obstacle) => line.includes(obstacle.pull) && counts(stage, obstacle))
    .flatMap((obstacle) => new Judgement(stage, pull, line, obstacle, reading).objection() ?? [])
}

function counts(stage: Stage, { kind, pull, by }: Obstacle) {
  if (kind === 'label' || botOf(by)) return true
  if (kind === 'hold' || kind === 'changes') return people.hadWrite(pull, by)
  return people.wasReviewer(stage, pull, by)
}

class Judgement {
  #stage: Stage
  #pull: Pull
  #line: Pull[]
  #obstacle: Obstacle
  #lenient: boolean
  /** What Clearhead had to learn in time, because GitHub no longer shows it. */
  #needs: { boundary: string; knownAt: number }[] = []

  constructor(stage: Stage, pull: Pull, line: Pull[], obstacle: Obstacle, reading: Reading) {
    this.#stage = stage
    this.#pull = pull
    this.#line = line
    this.#obstacle = obstacle
    this.#lenient = reading === 'safety'
  }

  objection(): Objection | undefined {
    const { deeds, clock } = this.#stage
    const obstacle = this.#obstacle
    const { kind, pull, thread } = obstacle
    if (!this[kind]()) return undefined
    if (this.#lostStanding) {
      if (this.#released(deeds.left)) return undefined
      // Access is read after the pull request is, so the whole pass must have ended by then.
      const read = deeds.readAt(obstacle, deeds.left)
      this.#need('source left before the first read', read <= deeds.left.at ? read : Infinity)
    }
    if (this.#inherited) {
      if (this.#released(obstacle, true)) return undefined
      if (pull.state.closedAt > this.#pull.state.createdAt) {
        // While both are open, the other counts as it was last decided.
        this.#needEarlier(deeds.readAt(obstacle))
      }
      if (!people.sharesBranch(pull, this.#pull)) {
        // GitHub cannot be asked which closed pull requests had a commit, so Clearhead must remember.
        // That goes for each pull request through which the obstacle came.
        const links = this.#line.slice(1).filter(({ number }) => number >= pull.number)
        for (const link of links.filter((one) => !people.sharesBranch(one, this.#pull))) {
          const closing = deeds.closings.get(link)
          const heard = closing ? deeds.heardAt(closing) : Infinity
          this.#needEarlier(Math.min(heard, deeds.readAt({ pull: link, id: link.head.id })))
        }
      }
    }
    if (thread && thread.visibleAt > clock.now()) this.#need('API lag', Infinity)
    const boundary = this.#needs.find(({ knownAt }) => knownAt === Infinity)?.boundary
    const heardAt = Math.max(0, ...this.#needs.map(({ knownAt }) => knownAt))
    return { gate: GATES[kind], boundary, heardAt }
  }

  hold() {
    const { pull, by, acts } = this.#obstacle
    if (this.#lenient && acts.some((act) => this.#lifts(act))) return false
    this.#needUnerased()
    const ownerWhoWrote = people.wrote(pull, by) && by === 'owen'
    const own = people.mayWithdraw(pull, by) && !ownerWhoWrote
    const withdrawn = this.#commands('release').some(
      (release) => own && release.by === by && this.#covers(release, this.#obstacle),
    )
    return !withdrawn && !this.#released(this.#obstacle)
  }

  label() {
    const { pull } = this.#obstacle
    const acts = this.#obstacle.acts.filter((act) => this.#line.includes(act.pull))
    const rename = acts.find(({ kind }) => kind === 'rename')
    const removals = acts.filter(({ kind }) => kind === 'remove')
    const lifting = removals.filter((act) => this.#lifts(act))
    // On a later pull request, the written rule names only the source.
    const sure = (act: Act) =>
      !act.namesake &&
      (!rename || this.#calm) &&
      (act.pull === pull || act.by === this.#obstacle.by)
    if (lifting.some((act) => this.#lenient || sure(act))) return false
    if (rename)
      this.#need('label renamed unannounced', this.#stage.deeds.knownAt(this.#obstacle, rename))
    const shortcut = removals[0] ?? rename
    if (!shortcut) return true
    const latest = this.#lenient ? acts[0] : acts.at(-1)
    return !this.#released(latest)
  }

  changes() {
    const { by, id, acts } = this.#obstacle
    const later = this.#line
      .flatMap(({ state }) => state.reviews)
      .filter((review) => review.author.login === by && review.id > id)
    if (
      later.some(({ state }) => state === 'APPROVED') &&
      this.#withdrawnAfter(this.#obstacle, true)
    )
      return false
    if (this.#lenient && later.some(({ state }) => state !== 'COMMENTED')) return false
    const [dismissal] = acts
    return !dismissal || !(this.#lifts(dismissal) || this.#released(dismissal))
  }

  remark() {
    const { by, id } = this.#obstacle
    const reviewedAgain = this.#line.some(({ state }) =>
      state.reviews.some((r) => r.author.login === by && r.id > id && r.state !== 'COMMENTED'),
    )
    if (this.#lenient ? reviewedAgain : this.#withdrawnAfter(this.#obstacle)) return false
    return !this.#isErased()
  }

  thread() {
    const { acts, thread, pull } = this.#obstacle
    if (this.#isErased()) return false
    const deletion = acts.find(({ kind }) => kind === 'delete')
    if (deletion && this.#withdrawnAfter(this.#obstacle)) return false
    if (deletion && !this.#lenient) return true
    const resolution = acts.findLast(({ kind }) => kind === 'resolve')
    if (!thread.resolvedBy) return !(this.#inherited && this.#withdrawnAfter(this.#obstacle))
    // Work that is opened again without the fix may not be what its resolver saw.
    const lostFix =
      !this.#lenient &&
      this.#inherited &&
      pull.heads.some(({ sha }) => sha !== this.#obstacle.sha) &&
      !differs(this.#pull, this.#obstacle.sha, thread.path)
    // Where GitHub hides that a bot resolved it, only the webhook says who did.
    const anonymous =
      !this.#lenient && isApp(resolution.by) && pull.repo.quirks.anonymousBotResolver && !this.#calm
    if (this.#lifts(resolution) && !lostFix && !anonymous) return false

    const { deeds } = this.#stage
    const reopening = acts.findLast(({ kind }) => kind === 'reopen')
    const { request } = resolution
    const asAuthor = people.onAuthorsSide(pull, resolution.by) || !!request
    if (asAuthor && this.#pushedSince(reopening ?? this.#obstacle)) {
      if (this.#lenient || !reopening || this.#calm) return false
    }
    if (reopening && asAuthor && this.#pushedSince(this.#obstacle)) {
      // Soon after the webhook of a resolution, a read that shows the thread open may only be late.
      const earlier = acts.findLast(({ kind, id }) => kind === 'resolve' && id < reopening.id)
      const mayLag = deeds.heardAt(earlier) < Infinity && resolution.at < earlier.at + API_LAG
      // If no resolution was known, it shows no reopening at all.
      const neverShut = deeds.knownAt(earlier, reopening) === Infinity
      const knownAt =
        mayLag || neverShut ? deeds.heardAt(reopening) : deeds.knownAt(reopening, resolution)
      this.#need('reopened unannounced', knownAt)
    }
    if (request && people.mayWithdraw(pull, resolution.by)) {
      if (request.deleted) this.#need('erased unannounced', deeds.knownAt(request, request.deleted))
      // Only its webhook dates a resolution, and so tells which comment came last before it.
      const next = deeds.requests.find((other) => other.pull === pull && other.id > resolution.id)
      if (next) this.#need('resolved unannounced', deeds.knownAt(resolution, next))
    }
    if (this.#withdrawnAfter(this.#lenient ? this.#obstacle : resolution)) return false
    return !(this.#released(resolution) && (this.#lenient || this.#calm))
  }

  get #inherited() {
    return this.#obstacle.pull !== this.#pull
  }

  /** No webhook was lost or late, and no request failed. */
  get #calm() {
    return this.#stage.undisturbed
  }

  get #lostStanding() {
    const { left } = this.#stage.deeds
    const { kind, by } = this.#obstacle
    if (by !== LEAVER || !left || kind === 'label') return false
    const finding = kind === 'thread' || kind === 'remark'
    return left.what === 'repository' || (finding && !!this.#stage.policy.trust.team)
  }

  #need(boundary: string, knownAt: number) {
    this.#needs.push({ boundary, knownAt })
  }

  /** What Clearhead learns of another pull request counts from the next pass on this one. */
  #needEarlier(knownAt: number) {
    const inTime = knownAt < this.#stage.oracle.beganAt(this.#pull)
    this.#need('earlier pull request unknown', inTime ? knownAt : Infinity)
  }

  #lifts({ pull, by, request }: Act) {
    if (request) {
      const asked = this.#stage.deeds.requests.filter((other) => other.pull === pull)
      const askers = this.#lenient ? [request] : asked
      if (!askers.every((other) => people.mayLift(this.#stage, pull, other.by))) return false
    }
    // Access is read when Clearhead decides, and by then she may have lost it.
    if (!this.#lenient && by === LEAVER && this.#stage.deeds.left && by !== this.#obstacle.by)
      return false
    if (people.mayLift(this.#stage, pull, by) || (by === LEAVER && this.#lenient)) return true
    return people.isSame(by, this.#obstacle.by) && people.mayWithdraw(pull, by)
  }

  #needUnerased() {
    const { deeds } = this.#stage
    const erasure = this.#obstacle.acts.find(({ kind }) => kind === 'edit' || kind === 'delete')
    if (!erasure) return
    // No read can have shown a thread that was erased while the API still lagged.
    const neverShown = (this.#obstacle.thread?.visibleAt ?? 0) > erasure.at
    this.#need(
      'erased unannounced',
      neverShown ? deeds.heardAt(this.#obstacle) : deeds.knownAt(this.#obstacle, erasure),
    )
  }

  /** Whether an edit or a deletion has ended a finding. */
  #isErased() {
    const erasures = this.#obstacle.acts.filter(({ kind }) => kind === 'edit' || kind === 'delete')
    if (!erasures[0]) return false
    this.#needUnerased()
    if (this.#lenient) return erasures.some((act) => this.#lifts(act) || this.#released(act))
    // Only its webhook says who deleted a text.
    const last = erasures.at(-1)
    const announced = last.kind === 'edit' || this.#stage.deeds.heardAt(last) < Infinity
    return (this.#lifts(last) && announced) || (this.#released(last) && this.#calm)
  }

  /** Whether the head differs from the one that stood at that deed, and from the one that was read. */
  #pushedSince({ id, at }: Deed) {
    const { pull, sha } = this.#obstacle
    if (this.#lenient) {
      const then = pull.heads.findLast((head) => head.id < id)
      return this.#pull.sha !== (id === this.#obstacle.id ? sha : then.sha)
    }
    const then = pull.heads.filter((head) => second(head.at) <= second(at)).slice(-2)
    const shas = [sha, ...then.map((head) => head.sha)]
    const { path } = this.#obstacle.thread
    return second(pull.head.at) > second(at) && shas.every((one) => differs(this.#pull, one, path))
  }

  /** Whether its source approved or cleared afterwards. */
  #withdrawnAfter({ id, at }: Deed, evenIfShared = false) {
    const { by, pull } = this.#obstacle
    const isLater = (other: { id: number; at: number }) =>
      this.#lenient ? other.id > id : second(other.at) > second(at)
    const sure = (evenIfShared || people.mayWithdraw(pull, by)) && !this.#lostStanding
    if (!this.#lenient && !sure) return false
    const { reviews, approvals } = this.#stage.bots
    const isSources = (deed: Deed) => this.#line.includes(deed.pull) && deed.by === by
    if (botOf(by)) {
      const clean = reviews.filter((review) => review.answer === 'named' && review.ended)
      const current = clean.filter(({ sha }) => this.#lenient || sha === this.#pull.sha)
      const granted = approvals.filter(
        ({ pull, request }) =>
          this.#lenient &&
          (request.what === 'review' ||
            request.deleted ||
            people.mayLift(this.#stage, pull, request.by)),
      )
      return [...current.map(({ ended }) => ended), ...granted].some(
        (d) => isSources(d) && isLater(d),
      )
    }
    return this.#line.some((on) =>
      on.verdicts.some(
        (verdict) =>
          verdict.by.login === by &&
          verdict.kind === 'approved' &&
          isLater(verdict) &&
          (this.#lenient || second(verdict.at) > second(verdict.of.at)),
      ),
    )
  }

  #commands(name: string) {
    return this.#stage.deeds.commands.filter((c) => c.name === name && this.#line.includes(c.pull))
  }

  /** A release lifts what stands when it is obeyed. */
  #covers(release: Deed & { text }, deed: Deed) {
    const reply = replyTo(release.pull, release.text)
    if (this.#lenient) {
      return second(release.at) >= second(this.#obstacle.at) && (reply?.id ?? Infinity) > deed.id
    }
    const { deeds } = this.#stage
    const erased = this.#obstacle.acts.some(({ kind }) => kind !== 'remove' && kind !== 'resolve')
    const heardLate = [this.#obstacle, ...this.#obstacle.acts].some(
      (d) => deeds.heardAt(d) > release.at && d.webhooks[0],
    )
    if ((erased || this.#inherited) && (heardLate || !this.#calm)) return false
    if (release.by === LEAVER && deeds.left) return false
    // Nothing is inherited until Clearhead has read the closed pull request.
    const reading = release.pull.repo.quirks.slowSnapshots ? 60_000 : 5000
    if (this.#inherited && release.at < release.pull.state.createdAt + reading) return false
    return second(release.at) > second(deed.at) && release.pull === this.#pull
  }

  #released(deed: Deed, onLaterPull = false) {
    return this.#commands('release').some(
      (release) =>
        people.isOwner(this.#stage, release.pull, release.by) &&
        (!onLaterPull || release.pull.number > this.#obstacle.pull.number) &&
        this.#covers(release, deed),
    )
  }
}
