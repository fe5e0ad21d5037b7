/** Enough of Cloudflare's API for the real Wrangler to deploy, migrate, back up and restore. */
import { createHash } from 'node:crypto'
import { Hono } from 'hono'
import initSqlJs from 'sql.js'

const { Database } = await initSqlJs()

export const ACCOUNT = '0123456789abcdef0123456789abcdef'
export const TOKEN = 'stand-in-token'

const ok = (result: unknown) => Response.json({ success: true, errors: [], messages: [], result })
const refuse = (status: number, code: number, message: string) =>
  Response.json({ success: false, errors: [{ code, message }], result: null }, { status })
const NO_SUBDOMAIN = 'You need a workers.dev subdomain in order to proceed.'

export function rowsOf(sqlite, sql: string) {
  const [{ columns, values } = { columns: [], values: [] }] = sqlite.exec(sql)
  return values.map((row) => Object.fromEntries(row.map((value, i) => [columns[i], value])))
}

function dump(sqlite) {
  const all = rowsOf(
    sqlite,
    `select * from sqlite_master where sql not null and name not like 'sqlite_%'`,
  )
  return all
    .flatMap(({ type, name, sql }) => {
      if (type !== 'table') return sql
      const columns = rowsOf(sqlite, `select name from pragma_table_info('${name}')`)
      const values = columns.map((column) => `quote("${column.name}")`).join(` || ',' || `)
      const rows = rowsOf(sqlite, `select ${values} as text from "${name}"`)
      return [sql, ...rows.map(({ text }) => `INSERT INTO "${name}" VALUES(${text})`)]
    })
    .join(';\n')
}

export function createCloudflare() {
  const state = {
    subdomain: 'acme' as string | null,
    databases: [] as { uuid: string; name: string; sqlite; bookmarks: Uint8Array[] }[],
    /** The id of the database that each upload was bound to. */
    uploads: [] as string[],
    secrets: {} as Record<string, string>,
    deployments: [] as object[],
    /** Requests that the stand-in does not know. */
    unknown: [] as string[],
  }
  const databaseOf = (c) => state.databases.find(({ uuid }) => uuid === c.req.param('id'))
  const shown = ({ uuid, name }) => ({ uuid, name, version: 'production', file_size: 4096 })
  const versionId = (n: number) => `00000000-0000-4000-8000-${String(n).padStart(12, '0')}`
  const origin = (c) => new URL(c.req.url).origin
  let uploaded = ''

  const d1 = new Hono()
    .get('/', (c) => ok(Number(c.req.query('page')) > 1 ? [] : state.databases.map(shown)))
    .post('/', async (c) => {
      const [{ name }, uuid] = [await c.req.json(), crypto.randomUUID()]
      state.databases.push({ uuid, name, sqlite: new Database(), bookmarks: [] })
      return ok({ uuid, name })
    })
    .use('/:id/*', async (c, next) =>
      databaseOf(c) ? next() : refuse(404, 7404, 'No such database'),
    )
    .get('/:id', (c) => ok(shown(databaseOf(c))))
    .post('/:id/query', async (c) => {
      const results = rowsOf(databaseOf(c).sqlite, (await c.req.json()).sql)
      return ok([{ success: true, results, meta: { duration: 1 } }])
    })
    .post('/:id/export', (c) => {
      const result = { signed_url: `${origin(c)}/files/${c.req.param('id')}` }
      return ok({ success: true, status: 'complete', messages: [], result })
    })
    .post('/:id/import', async (c) => {
      if ((await c.req.json()).action === 'init')
        return ok({ upload_url: `${origin(c)}/files/upload`, filename: 'upload' })
      databaseOf(c).sqlite.exec(uploaded)
      const result = { num_queries: 1, meta: { duration: 1, size_after: 4096 } }
      return ok({ success: true, status: 'complete', messages: [], result })
    })
    .get('/:id/time_travel/bookmark', (c) => {
      const { bookmarks, sqlite } = databaseOf(c)
      // Any time in the past stands for the first bookmark.
      const index = c.req.query('timestamp') ? 0 : bookmarks.push(sqlite.export()) - 1
      return ok({ bookmark: `bookmark-${index}` })
    })
    .post('/:id/time_travel/restore', (c) => {
      const [database, bookmark] = [databaseOf(c), c.req.query('bookmark')]
      database.sqlite = new Database(database.bookmarks[bookmark.split('-')[1]].slice())
      return ok({ bookmark, previous_bookmark: 'previous' })
    })

  const deploy = (version_id: string) => {
    const created_on = new Date().toISOString()
    const versions = [{ version_id, percentage: 100 }]
    state.deployments.unshift({ id: crypto.randomUUID(), created_on, versions })
    return ok({ id: 'clearhead', deployment_id: version_id, startup_time_ms: 1 })
  }
  const upload = async (c) => {
    const { bindings } = JSON.parse((await c.req.formData()).get('metadata'))
    return versionId(state.uploads.push(bindings.find(({ type }) => type === 'd1').id))
  }
  const script = new Hono()
    .put('/', async (c) =>
      state.subdomain ? deploy(await upload(c)) : refuse(400, 10063, NO_SUBDOMAIN),
    )
    .post('/versions', async (c) =>
      ok({ id: await upload(c), startup_time_ms: 1, resources: { script: {} }, metadata: {} }),
    )
    .patch('/script-settings', () => ok({}))
    .get('/deployments', () => ok({ deployments: state.deployments }))
    .post('/deployments', async (c) => deploy((await c.req.json()).versions[0].version_id))
    .get('/versions/:id', (c) =>
      ok({ id: c.req.param('id'), metadata: { created_on: new Date().toISOString() } }),
    )
    .get('/settings', () => ok({ bindings: [] }))
    .patch('/settings', async (c) => {
      const { bindings } = JSON.parse((await c.req.formData()).get('settings') as string)
      for (const { name, text } of bindings) state.secrets[name] = text
      return ok({})
    })
    .get('/secrets', () => ok([]))
    .put('/secrets', async (c) => {
      const { name, text } = await c.req.json()
      state.secrets[name] = text
      return ok({ name })
    })
    .all('/subdomain', () => ok({ enabled: true, previews_enabled: true }))
    .put('/schedules', () => ok({}))

  const account = new Hono()
    .route('/d1/database', d1)
    .route('/workers/scripts/:script', script)
    .get('/workers/scripts', () =>
      ok(state.uploads[0] ? [{ id: 'clearhead', migration_tag: 'v1' }] : []),
    )
    .get('/workers/services/:script', () =>
      state.uploads[0]
        ? ok({ default_environment: { script: { tag: 'tag', last_deployed_from: 'wrangler' } } })
        : refuse(404, 10090, 'No such Worker'),
    )
    .get('/workers/subdomain', () =>
      state.subdomain ? ok({ subdomain: state.subdomain }) : refuse(404, 10007, NO_SUBDOMAIN),
    )

  const ours = { id: ACCOUNT, name: 'Acme' }
  const app = new Hono()
    .get('/files/:id', (c) => c.text(`${dump(databaseOf(c).sqlite)};\n`))
    .put('/files/upload', async (c) => {
      uploaded = await c.req.text()
      return c.body(null, 200, { etag: createHash('md5').update(uploaded).digest('hex') })
    })
    .use(async (c, next) =>
      c.req.header('authorization') === `Bearer ${TOKEN}`
        ? next()
        : refuse(400, 10000, 'Authentication error'),
    )
    .get('/user', () => ok({ email: 'owen@example.test' }))
    .get('/user/tokens/verify', () => ok({ status: 'active' }))
    .get('/accounts', () => ok([ours]))
    .get('/memberships', () => ok([{ account: ours }]))
    .post('/graphql', (c) =>
      c.json({ data: { viewer: { accounts: [{ d1AnalyticsAdaptiveGroups: [] }] } } }),
    )
    .route(`/accounts/${ACCOUNT}`, account)
    .notFound((c) => {
      state.unknown.push(`${c.req.method} ${c.req.path}`)
      return refuse(404, 7003, 'No route for that URI')
    })

  return Object.assign(state, { fetch: async (request: Request) => app.fetch(request) })
}
