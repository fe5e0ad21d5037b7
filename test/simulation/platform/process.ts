// One life of an object or of the Worker, and its connections. Once killed, it does nothing more.
import { createSign } from 'node:crypto'
import type { Settings } from '../../../src/env.ts'
import { GitHubApp } from '../../../src/github/client/app.ts'
import type { Objects } from '../../../src/services/objects.ts'
import type { Services } from '../../../src/services/services.ts'
import { connect } from '../../../src/store/db.ts'
import { appKey } from '../../github/credentials.ts'
import { APP_ID } from '../../github/index.ts'
import type { Fault } from '../history.ts'
import type { Stage } from '../stage.ts'
import { bindingOver } from './database.ts'

const TIMEOUT = 15_000
const JWT_PERIOD = 240
const jwts = new Map<number, string>()

/** Histories share their virtual times, so a few signatures serve them all. */
async function sign(now: number) {
  const iat = Math.floor(now / 1000 / JWT_PERIOD) * JWT_PERIOD
  if (!jwts.has(iat)) {
    const text = [{ alg: 'RS256' }, { iss: APP_ID, iat, exp: iat + 600 }]
      .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
      .join('.')
    jwts.set(iat, `${text}.${createSign('sha256').update(text).sign(appKey().pem, 'base64url')}`)
  }
  return jwts.get(iat) as string
}

function targetOf(url: string, { method, body }: RequestInit): Fault['target'] {
  if (url.endsWith('/graphql')) {
    const opening = String(body).slice(0, 40)
    if (opening.includes('query Snapshot')) return 'read'
    if (opening.includes('mutation Enqueue')) return 'merge'
  }
  if (method === 'GET') return 'github'
  if (/\/merge(-async)?$/.test(url)) return 'merge'
  if (url.endsWith('/comments')) return 'comment'
  return url.includes('/check-runs') ? 'check' : 'github'
}

export class Process {
  readonly services: Services
  #stage: Stage
  /** The pull request whose object this is. */
  #pull: number | undefined
  #alive = true
  #callers = new Set<(error: Error) => void>()

  constructor(stage: Stage, settings: Settings, objects: Objects, number?: number) {
    this.#stage = stage
    this.#pull = number
    const { now } = stage.clock
    const fetch = (url: string, init: RequestInit) => this.io(() => this.#github(url, init))
    this.services = {
      settings,
      db: connect(bindingOver((effect) => this.io(() => this.#database(effect)))),
      app: new GitHubApp({ apiUrl: 'https://github.invalid', fetch, now }, sign),
      modelFetch: (_url, init) => this.io(() => stage.model.answer(String(init.body))),
      notifyFetch: (_url, init) => this.io(() => stage.receiver.answer(String(init.body))),
      ...objects,
      now,
      log: (event, fields) => stage.log(event, fields),
    }
  }

  kill() {
    this.#alive = false
    for (const reject of this.#callers) reject(new Error('reset because its code was updated'))
  }

  /** Runs a handler. Its caller gets an error if the process dies first. */
  handle<T>(handler: () => Promise<T>) {
    return new Promise<T>((resolve, reject) => {
      this.#callers.add(reject)
      handler()
        .then(resolve, reject)
        .finally(() => this.#callers.delete(reject))
    })
  }

  /** A restart can come on either side of any await. What was sent by then still arrives. */
  io<T>(operation: () => T | Promise<T>) {
    const survives = () => {
      if (this.#alive) this.#stage.chaos.reach('await', this.#pull)
      return this.#alive
    }
    return new Promise<T>((resolve, reject) => {
      if (!survives()) return
      Promise.resolve(operation()).then(
        (value) => survives() && resolve(value),
        (error) => survives() && reject(error),
      )
    })
  }

  async #database<T>(effect: () => T) {
    const { clock, chaos, random, oracle, problems } = this.#stage
    const fault = chaos.faultOf('database')
    if (fault) oracle.disturbed(this.#pull)
    await clock.sleep(random.between(1, 20))
    let result: T | undefined
    try {
      if (fault !== 'before') result = effect()
    } catch (error) {
      problems.push(`SQLite refused a query: ${error}`)
      throw error
    }
    await clock.sleep(random.between(1, 20))
    if (fault) throw new Error('D1_ERROR: Network connection lost.')
    return result as T
  }

  #github(url: string, init: RequestInit) {
    const { clock, chaos, oracle } = this.#stage
    const target = targetOf(url, init)
    const fault = chaos.faultOf(target)
    if (fault) oracle.disturbed(this.#pull)
    return new Promise<Response>((resolve, reject) => {
      if (fault === 'late' || fault === 'silently') {
        clock.after(TIMEOUT, () => reject(new Error('timed out after 15 s')))
      }
      this.#exchange(url, init, target, fault).then((response) => {
        if (!fault) resolve(response)
        if (fault === 'before' || fault === 'after') {
          resolve(Response.json({ message: 'Server Error' }, { status: 502 }))
        }
      })
    })
  }

  async #exchange(url: string, init: RequestInit, target: Fault['target'], fault?: Fault['how']) {
    const { clock, chaos, random, oracle, world, history } = this.#stage
    const pull = this.#pull
    const leg = () => random.between(10, history.setup.latency)
    const watch = oracle.sent(pull, target, url, String(init.body))
    const leaving = url.endsWith('/update-branch') && 'update'
    const outward = target === 'merge' || target === 'check' ? target : leaving
    const stall = outward ? chaos.reach(outward, pull) : 0
    await clock.sleep(fault === 'late' ? random.between(TIMEOUT, 3 * TIMEOUT) : leg() + stall)

    let response = new Response()
    if (fault !== 'before') {
      watch.arriving()
      response = await world.fetch(url, init)
      watch.answered(response)
    }
    this.#stage.log('request', { pull, request: `${init.method} ${url}`, target, fault })
    const clear = target === 'read' && oracle.looksClear(pull)
    const called =
      (url.endsWith('/dispatches') && 'fixer') ||
      (url.includes('check_suite_id=') && 'run-read') ||
      (url.endsWith('/rerun-failed-jobs') && 'rerun')
    const moment = called || (target === 'merge' ? 'merged' : clear && 'clear-read')
    await clock.sleep(leg() + (moment ? chaos.reach(moment, pull) : 0))
    return response
  }
}
