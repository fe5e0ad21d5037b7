// Wraps the built Worker from outside. It counts what each invocation uses, and lends the Worker a
// clock that can skip ahead. The Worker and its objects share one isolate here, and so this state.
import { AsyncLocalStorage } from 'node:async_hooks'
import worker, { PullCoordinator as Coordinator } from './index.js'

const current = new AsyncLocalStorage()
const invocations = []
/** Each object's alarm, by the skipping clock. */
const alarms = new Map()
const realNow = Date.now
let skipped = 0
let busy = 0

Date.now = () => realNow() + skipped

function count(what, amount = 1) {
  const usage = current.getStore()
  if (usage) usage[what] = (usage[what] ?? 0) + amount
}

async function track(work) {
  busy++
  try {
    return await work()
  } finally {
    busy--
  }
}

function invoke(kind, work) {
  const usage = { kind }
  invocations.push(usage)
  return current.run(usage, () => track(work))
}

const realFetch = fetch
globalThis.fetch = (...args) => {
  count('subrequests')
  return realFetch(...args)
}

function meterDatabase(db) {
  const note = (sql, result) => {
    const table = /^\s*(?:insert into|update|delete from) "?(\w+)/i.exec(sql)?.[1]
    if (table) count(`rowsWritten:${table}`, result.meta.rows_written)
    count('rowsRead', result.meta.rows_read)
    count(`rowsRead:${sql}`, result.meta.rows_read)
    count('rowsWritten', result.meta.rows_written)
    return result
  }
  const statement = (sql, real) => {
    const all = async () => {
      count('queries')
      return note(sql, await real.all())
    }
    return {
      sql,
      real,
      all,
      run: all,
      bind: (...values) => statement(sql, real.bind(...values)),
      async first(column) {
        const [row = null] = (await all()).results
        return row && column ? row[column] : row
      },
      // `raw` reports no row counts, so a read is made twice and counted once.
      async raw() {
        const { results } = await all()
        return /^\s*select/i.test(sql) ? real.raw() : results.map(Object.values)
      },
    }
  }
  return {
    prepare: (sql) => statement(sql, db.prepare(sql)),
    async batch(statements) {
      count('queries')
      const results = await db.batch(statements.map(({ real }) => real))
      return results.map((result, i) => note(statements[i].sql, result))
    },
  }
}

let meteredEnv
function metered(env) {
  meteredEnv ??= { ...env, DB: meterDatabase(env.DB) }
  return meteredEnv
}

function meterStorage({ storage, id }) {
  const names = ['get', 'list', 'put', 'delete', 'setAlarm', 'deleteAlarm']
  const real = Object.fromEntries(names.map((name) => [name, storage[name].bind(storage)]))
  const counted = (what, rows, work) => {
    count(what, rows)
    return work
  }
  const rowsIn = (keys) => (typeof keys === 'string' ? 1 : Object.keys(keys).length)
  Object.assign(storage, {
    get: (keys) => counted('storageReads', rowsIn(keys), real.get(keys)),
    put: (keys, ...rest) => counted('storageWrites', rowsIn(keys), real.put(keys, ...rest)),
    delete: (keys) => counted('storageWrites', rowsIn(keys), real.delete(keys)),
    async list(options) {
      const found = await real.list(options)
      return counted('storageReads', Math.max(found.size, 1), found)
    },
    getAlarm: async () => counted('storageReads', 1, alarms.get(`${id}`) ?? null),
    setAlarm(at) {
      alarms.set(`${id}`, at)
      return counted('storageWrites', 1, real.setAlarm(at - skipped))
    },
    deleteAlarm() {
      alarms.delete(`${id}`)
      return counted('storageWrites', 1, real.deleteAlarm())
    },
  })
  return real
}

export class PullCoordinator extends Coordinator {
  #storage

  constructor(ctx, env) {
    const storage = meterStorage(ctx)
    super(ctx, metered(env))
    this.#storage = storage
  }

  invoke(...args) {
    return invoke('call', () => super.invoke(...args))
  }
  serve(...args) {
    return invoke('call', () => super.serve(...args))
  }
  alarm() {
    alarms.delete(`${this.ctx.id}`)
    return invoke('alarm', () => super.alarm())
  }

  /** The clock has skipped, so the real alarm is too late. */
  async rearm() {
    const at = alarms.get(`${this.ctx.id}`)
    if (at !== undefined) await this.#storage.setAlarm(at - skipped)
  }
}

async function control(url, env) {
  const skip = Number(url.searchParams.get('skip'))
  skipped += skip
  const soon = [...alarms].filter(([, at]) => skip > 0 && at < Date.now() + 60_000)
  await Promise.all(soon.map(([id]) => env.PULLS.get(env.PULLS.idFromString(id)).rearm()))
  return Response.json({
    busy,
    nextAlarm: alarms.size > 0 ? Math.min(...alarms.values()) : null,
    invocations: url.searchParams.has('take') ? invocations.splice(0) : [],
  })
}

const tracking = (ctx) => ({
  waitUntil: (work) => ctx.waitUntil(track(() => work)),
  passThroughOnException() {},
})

export default {
  fetch(request, env, ctx) {
    const url = new URL(request.url)
    if (url.pathname === '/meter') return control(url, env)
    return invoke('request', () => worker.fetch(request, metered(env), tracking(ctx)))
  },
  scheduled: (controller, env, ctx) =>
    invoke('cron', () => worker.scheduled(controller, metered(env), tracking(ctx))),
}
