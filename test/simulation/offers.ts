// Takes the state in which another kind of history's script ends, and tries what Clearhead offers in it.
// Every button must be accepted and keep its promise, every advised comment must be accepted from
// whom it addresses, and whatever waits for a person must be in an inbox.
import { offersFor } from '../../src/core/commands/table.ts'
import { anyWaitsFor } from '../../src/core/gates/registry.ts'
import { CAPACITIES } from '../../src/core/status/people.ts'
import { press, replyTo } from '../../src/http/pages/buttons.ts'
import { presserOf } from '../../src/http/pages/presser.ts'
import { waitingFor } from '../../src/http/waiting.ts'
import type { Services } from '../../src/services/services.ts'
import { listGrants } from '../../src/store/authority.ts'
import { readStatus } from '../../src/store/pulls.ts'
import { readHistory } from '../../src/store/receipts/of-pull.ts'
import { addressOf, readRepo } from '../../src/store/repos.ts'
import { digest } from '../../src/util/digest.ts'
import type { Pull } from '../github/index.ts'
import { account, roleOf } from '../github/state/hub.ts'
import { generateBase } from './base/generate.ts'
import { BaseStage } from './base/stage.ts'
import { generateDefects } from './defects/generate.ts'
import { DefectsStage } from './defects/stage.ts'
import { generate } from './generate.ts'
import { generateHostile } from './hostile/generate.ts'
import { emptyDatabase, query } from './platform/database.ts'
import { Random } from './random.ts'
import { digestOf, type Result } from './result.ts'
import { Stage } from './stage.ts'

const SECOND = 1000
const TRIES = 6
/** These are offered nearly always, and would crowd out the others. */
const COMMON = ['hold', 'freeze', 'judge', 'delegate']
const ACCESS = { admin: 'admin', maintain: 'write', write: 'write' }

export function generateOffers(seed: number) {
  const history = [generate, generateHostile, generateDefects, generateBase][seed % 4](seed)
  const { steps } = history
  const end = new Random(seed + 2_000_003).between(Math.ceil(steps.length / 3), steps.length)
  return { ...history, steps: steps.slice(0, end), offers: true }
}

export async function playOffers(history, trace?: string[]): Promise<Result> {
  emptyDatabase()
  const stage = new ({ base: BaseStage, defects: DefectsStage }[history.kind] ?? Stage)(
    history,
    trace,
  )
  await stage.build()
  await stage.clock.run(4 * SECOND)
  for (const step of history.steps) {
    await stage.clock.run(step.after)
    stage.perform(step)
  }
  await stage.clock.run(5 * SECOND)
  stage.stopFaults()

  const trial = new Trial(stage)
  let running = true
  void stage.cloudflare
    .serve((services) => trial.run(services))
    .then(() => {
      running = false
    })
  while (running) await stage.clock.run(5 * SECOND)
  if (stage.problems[0]) trial.report('unexpected error', stage.problems[0])
  // The stage's own oracle does not know of these presses, so it is not asked.
  return { violation: trial.violation, counts: trial.counts, digest: digestOf(stage) }
}

const rowsOf = (table: string) => JSON.stringify(query(`select * from ${table}`))
const holding = ({ gates }) => gates.filter(({ status }) => status === 'wait' || status === 'fail')
const said = (status) => JSON.stringify(holding(status).map(({ reason }) => reason))

/** Whether the press did what its button said. `before` and `after` hold the status and some tables. */
const KEPT = {
  hold: ({ after, login }) => said(after.status).includes(`${login}'s hold`),
  release: ({ before, after, who }) =>
    before.status.evidence.obstacles[who.owner ? 'every' : 'some'](
      (one) => !after.status.evidence.obstacles.includes(one),
    ) || after.status.evidence.obstacles.length < before.status.evidence.obstacles.length,
  approve: ({ before, after }) => said(before.status) !== said(after.status),
  round: ({ before, after }) =>
    after.status.evidence.rounds.allowed === before.status.evidence.rounds.allowed + 1,
  override({ after, offer }) {
    const waived = /^Waives (.*?) for this commit/.exec(offer.effect)[1].split(/, | and /)
    const left = holding(after.status).filter(({ actor }) => actor !== 'machine')
    return offer.effect.includes('Clearhead then')
      ? left.length === 0 && after.status.auto_merge.code !== 'refused'
      : left.every(({ id }) => id === 'base' || !waived.includes(id))
  },
  merge: ({ before, after }) => after.status.auto_merge.code !== before.status.auto_merge.code,
  retry: ({ after }) => !anyWaitsFor(after.status.gates, 'retry'),
  freeze: ({ before, after }) => after.freezes !== before.freezes,
  unfreeze: ({ before, after }) => after.standing < before.standing,
  judge: ({ before, after }) => after.judgements !== before.judgements,
  delegate: ({ before, after }) => after.grants !== before.grants,
  revoke: ({ before, after }) => after.grants !== before.grants,
  revert: ({ before, after }) => after.pulls === before.pulls + 1,
}

class Trial {
  violation?: { kind: string; detail: string }
  readonly counts: Record<string, number> = {}
  #stage
  #random: Random
  #services!: Services
  #presses = 0

  constructor(stage) {
    this.#stage = stage
    this.#random = new Random(stage.history.seed + 3_000_017)
  }

  report(kind: string, detail: string) {
    this.violation ??= { kind, detail }
  }

  #count(name: string) {
    this.counts[name] = (this.counts[name] ?? 0) + 1
  }

  async run(services: Services) {
    this.#services = services
    const { repo, clock } = this.#stage
    await clock.sleep(20 * SECOND)
    for (let tries = 0; tries < TRIES && repo.pulls[0] && !this.violation; tries++) {
      const open = repo.pulls.filter(({ state }) => state.state === 'open')
      const pull = this.#random.pick(...(open[0] && this.#random.chance(0.85) ? open : repo.pulls))
      const status = await this.#settled(pull)
      // GitHub may show a merge late, and refuses to revert it until then.
      if (!status || status.problem || (status.state === 'merged' && !pull.state.merged)) continue
      await this.#checkInboxes(pull, status)
      const advice = holding(status).flatMap(({ next }) => next?.split(/(?<=\.) (?=[A-Z])/) ?? [])
      const commands = status.actor ? advice.filter((one) => one.includes('"/clearhead ')) : []
      if (commands[0] && this.#random.chance(0.6))
        await this.#tryAdvice(pull, status, this.#random.pick(...commands))
      else await this.#tryButton(pull, status)
    }
  }

  #key({ number }: Pull) {
    return { repoId: this.#stage.repo.id, number }
  }

  /** A webhook may have been lost, so the pull request is read once more. */
  async #settled(pull: Pull) {
    const { db, pull: object } = this.#services
    const repo = await readRepo(db, this.#stage.repo.id)
    if (!repo) return null
    await object(this.#key(pull)).refresh({ address: addressOf(repo), number: pull.number })
    return readStatus(db, this.#key(pull))
  }

  /** Everyone who can sign in and read the repository, with what the page takes them for. */
  async #viewers(pull: Pull) {
    const { repo: github } = this.#stage
    const { db } = this.#services
    for (const login of ['owen', 'rita', 'stranger']) account(github.hub, login)
    const [repo, grants, history] = await Promise.all([
      readRepo(db, github.id),
      listGrants(db, github.id),
      readHistory(db, this.#key(pull)),
    ])
    const people = [...github.hub.accounts.values()].filter(
      (one) => roleOf(github.state, one) !== 'none',
    )
    const viewers = people.map(async (person) => {
      const { id, login } = person
      const at = {
        viewer: { id, login },
        repo,
        access: ACCESS[roleOf(github.state, person)] ?? 'read',
      }
      return { login, at, who: await presserOf(this.#services, at, { grants, history }) }
    })
    return Promise.all(viewers)
  }

  async #checkInboxes(pull: Pull, status) {
    if (!status.actor || status.actor === 'machine') return
    const { db } = this.#services
    const inboxes = (await this.#viewers(pull)).map(async ({ login, at }) => {
      const person = { login, repos: [{ id: at.repo.id, access: at.access }] }
      return (await waitingFor(db, person, { limit: 100, capacities: CAPACITIES })).rows
    })
    const row = (await Promise.all(inboxes)).flat().find((one) => one.status.number === pull.number)
    if (row) this.#count(`in an inbox, as ${row.as}`)
    else if (await this.#stands(pull, status))
      this.report('in no inbox', `#${pull.number} waits for its ${status.actor}: ${status.next}`)
  }

  /** Whether nothing has happened since `shown`. CI and the bots go on working during the trial. */
  async #stands(pull: Pull, shown) {
    const now = await readStatus(this.#services.db, this.#key(pull))
    return now.revision === shown.revision
  }

  #world(status) {
    const [freezes, judgements, grants] = ['freezes', 'judgements', 'grants'].map(rowsOf)
    const ending = [this.#services.now()]
    const standing = query('select 1 from freezes where coalesce(expires_at > ?, 1)', ending).length
    return { status, standing, freezes, judgements, grants, pulls: this.#stage.repo.pulls.length }
  }

  async #tryButton(pull: Pull, status) {
    const all = (await this.#viewers(pull)).flatMap((viewer) =>
      offersFor(status, viewer.who).flatMap((offer) => (offer.first ? [] : { ...viewer, offer })),
    )
    const rare = all.filter(({ offer }) => !COMMON.includes(offer.name))
    const pool = rare[0] && this.#random.chance(0.6) ? rare : all
    const name = this.#random.pick(...new Set(pool.map(({ offer }) => offer.name)))
    if (!name) return
    const { login, at, who, offer } = this.#random.pick(
      ...pool.filter((one) => one.offer.name === name),
    )
    const { db, now } = this.#services
    const granted = (await listGrants(db, at.repo.id)).find(({ rounds }) => rounds > 0)
    const author = roleOf(pull.repo.state, pull.state.author) === 'write' && status.author
    const form = {
      command: name,
      sha: status.head.sha,
      base: digest(status.base),
      shown: status.evidence.marks?.join(),
      nonce: String(++this.#presses).padStart(32, '0'),
      reason: `Pressed at ${now()}`,
      call: this.#random.pick('merge', 'merge', 'changes'),
      login: name === 'revoke' ? granted.delegate : author || 'rita',
      rounds: '2',
      hours: '1',
    }
    const before = this.#world(status)
    const pressed = await press(this.#services, at, status, form)
    let reply = await replyTo(db, this.#key(pull), pressed)
    for (let waits = 0; reply.accepted === null && waits < 20; waits++) {
      await this.#stage.clock.sleep(3 * SECOND)
      reply = await replyTo(db, this.#key(pull), pressed)
    }
    const after = this.#world(await readStatus(db, this.#key(pull)))
    const about = `${login} pressed "${offer.title}" on #${pull.number} ("${offer.effect}")`
    if (!reply.accepted) {
      if (await this.#stands(pull, status)) this.report('button refused', `${about}: ${reply.text}`)
      return this.#count('overtaken')
    }
    const kind = who.owner ? 'an owner' : who.writes ? 'a writer' : 'a delegate'
    this.#count(`pressed ${name}`)
    this.#count(`pressed by ${kind}${login === status.author ? ' who wrote it' : ''}`)
    const ended = status.actor && !after.status.actor
    const moved = after.status.head.sha !== status.head.sha
    if (!ended && !moved && !KEPT[name]({ before, after, login, who, offer }))
      this.report('promise broken', `${about}, and then: ${said(after.status)}`)
  }

  /** `advice` is one sentence, which says who may comment what. */
  async #tryAdvice(pull: Pull, status, advice: string) {
    const text = /"(\/clearhead [^"]+)"/.exec(advice)[1].replace('REASON', 'as advised')
    const { sources = [], rounds } = status.evidence
    const addressed = (await this.#viewers(pull)).filter(({ login, who }) => {
      if (advice.startsWith('Spend one')) return login === rounds.grant.delegate
      if (/retry|write access/.test(advice)) return who.writes
      const holds = sources.includes(login) && said(status).includes(`${login}'s hold`)
      const named = new RegExp(`\\b${login} or an owner`).test(advice)
      return who.owner || named || (holds && advice.includes('its source'))
    })
    if (addressed.length === 0) return
    // Those with a part in the pull request are the likeliest to be refused.
    const involved = addressed.filter(({ login }) => [status.author, ...sources].includes(login))
    const { login } = this.#random.pick(...addressed, ...involved, ...involved)
    await this.#stage.clock.sleep(SECOND)
    await pull.comment(login, text)
    const { id } = pull.state.comments.findLast(({ author }) => author.login === login)
    await this.#settled(pull)
    const [row] = query('select fact from facts where number = ? and key = ?', [
      pull.number,
      `command:${id}`,
    ])
    const { accepted, reply = 'no answer' } = JSON.parse(row?.fact ?? '{}')
    if (accepted) this.#count(`commented ${text.split(' ')[1]}`)
    else if (await this.#stands(pull, status))
      this.report('advice refused', `${login} followed "${advice}" on #${pull.number}: ${reply}`)
  }
}
