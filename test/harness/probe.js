// Runs in front of the Worker on workerd. At one secret path, it lets a test query D1, restart an
// object, and ask whether an object has work in hand. Every other request goes to the Worker.
import worker, { PullCoordinator as Coordinator } from './inner.js'

export * from './inner.js'

export class PullCoordinator extends Coordinator {
  #ringing = false

  async alarm(info) {
    this.#ringing = true
    try {
      await super.alarm(info)
    } finally {
      this.#ringing = false
    }
  }

  async probeBusy(soonMs) {
    const alarm = await this.ctx.storage.getAlarm()
    return this.#ringing || (alarm !== null && alarm <= Date.now() + soonMs)
  }

  async probeRestart() {
    await this.ctx.storage.sync()
    this.ctx.abort('restarted')
  }
}

const bytesOf = ({ base64 }) => Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))
const prepare = (db, { sql, values }) =>
  db.prepare(sql).bind(...values.map((v) => (v?.base64 === undefined ? v : bytesOf(v))))

const ACTIONS = {
  all: ({ DB }, statement) => prepare(DB, statement).all(),
  raw: ({ DB }, statement) => prepare(DB, statement).raw(),
  batch: ({ DB }, statements) => DB.batch(statements.map((one) => prepare(DB, one))),
  busy: ({ PULLS }, { name, soonMs }) => PULLS.getByName(name).probeBusy(soonMs),
  async restart({ PULLS }, name) {
    try {
      await PULLS.getByName(name).probeRestart()
    } catch (error) {
      if (error.message !== 'restarted') throw error
    }
  },
}

export default {
  ...worker,
  async fetch(request, env, ctx) {
    if (!request.url.endsWith('PROBE_PATH')) return worker.fetch(request, env, ctx)
    const { action, input } = await request.json()
    try {
      return Response.json({ result: await ACTIONS[action](env, input) })
    } catch (error) {
      return Response.json({ error: error.message })
    }
  },
}
