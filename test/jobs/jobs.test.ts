import { describe, expect, test } from 'vitest'
import { GitHubApp, signerFor } from '../../src/github/client/app.ts'
import { expire } from '../../src/jobs/expire.ts'
import { runJobs } from '../../src/jobs/index.ts'
import { RETENTION, verifyChain } from '../../src/receipts/chain.ts'
import { replayAll } from '../../src/receipts/replay.ts'
import { readMetrics } from '../../src/reports/metrics.ts'
import { commit, connect } from '../../src/store/db.ts'
import { recordFlakes } from '../../src/store/flakes.ts'
import { readLines, withParts } from '../../src/store/receipts/read.ts'
import { addReceipt, seal } from '../../src/store/receipts/write.ts'
import { readRepo } from '../../src/store/repos.ts'
import { eventually, useClearhead } from '../harness/index.ts'
import { clientOf } from '../http/api/client.ts'

// These tests run one at a time, since each job acts on the whole database.
const { world, worker } = useClearhead({ receipts: 'unchecked' })
const call = clientOf(worker)

const DAY = 86_400_000
const policy = { mode: 'merge', merge: { settle_seconds: 0 } }

/** The Worker's database and GitHub, for running a job `ahead` of the present. */
function servicesAt(ahead = 0, binding = worker.db) {
  const { GITHUB_APP_ID, GITHUB_PRIVATE_KEY } = world.settings
  const fetch = async (url, init) => world.fetch(new Request(url, init))
  const connection = { apiUrl: 'https://api.github.com', fetch, now: Date.now }
  const logs = []
  return {
    settings: world.settings,
    db: connect(binding),
    app: new GitHubApp(connection, signerFor(GITHUB_APP_ID, GITHUB_PRIVATE_KEY)),
    pull: () => ({ wake: async () => {}, forget: async () => {} }),
    now: () => Date.now() + ahead,
    log: (event, fields) => logs.push({ event, ...fields }),
    logs,
  }
}

const rowsOf = (table, repo) => worker.query(`select * from ${table} where repo_id = ?`, repo.id)
const judged = (repo) =>
  eventually(async () => (await rowsOf('receipts', repo)).some(({ kind }) => kind === 'outcome'))

async function mergedAround(options = {}, title = 'Tidy up') {
  const repo = await world.repo({ policy, ...options })
  const pull = await repo.open({ ci: 'green', title })
  await pull.status()
  await pull.merge('owen')
  await judged(repo)
  return repo
}

describe('the weekly audit', () => {
  const due = (repo) =>
    worker.query('update repos set audited_at = ? where id = ?', Date.now() - 8 * DAY, repo.id)
  const anHourLater = () => worker.query(`update claims set expires_at = 0 where scope = 'turn'`)
  const isAudited = async (repo) =>
    (await readRepo(connect(worker.db), repo.id)).auditedAt > Date.now() - DAY

  test("opens one issue, though crons overlap and the reply is lost, with users' text inert", async () => {
    const repo = await mergedAround({}, 'Ask @codex review <img src=x>')
    await worker.cron()
    expect(repo.state.issues).toEqual([])

    await due(repo)
    repo.faults.fail('POST /issues', { when: 'after' })
    await Promise.all([worker.cron(), worker.cron()])
    expect(await isAudited(repo)).toBe(false)
    await anHourLater()
    await worker.cron()
    expect(await isAudited(repo)).toBe(true)
    expect(repo.state.issues).toHaveLength(1)
    const [{ body }] = repo.state.issues
    expect(body).toMatch(/### Merged around the gate\n\n- #1 .* by owen\. Not passing: `approval`/)
    expect(body).not.toMatch(/@codex|<img/)
  })

  test('waits out an outage, and takes no marker from anyone else', async () => {
    const repo = await mergedAround()
    await due(repo)
    const { auditedAt } = await readRepo(connect(worker.db), repo.id)
    await repo.open({ body: `<!-- clearhead-audit ${auditedAt} ${Date.now()} -->` })
    repo.faults.fail((request) => request.query.get('activity_type') === 'push')
    await worker.cron()
    expect(repo.state.issues).toEqual([])
    await anHourLater()
    await worker.cron()
    expect(repo.state.issues).toHaveLength(1)
  })

  test('writes nothing once the mode is observe, even if no pull request has seen that', async () => {
    const repo = await mergedAround()
    await repo.setPolicy({ mode: 'observe' })
    await due(repo)
    await worker.cron()
    expect([await isAudited(repo), repo.state.issues]).toEqual([true, []])
  })
})

describe('the chain', () => {
  test('sealers that overlap agree, across more receipts than one step takes', async () => {
    const repo = await mergedAround()
    const db = connect(worker.db)
    await worker.cron()
    expect((await rowsOf('receipts', repo)).filter(({ hash }) => !hash)).toEqual([])
    await worker.query(
      `with recursive n(seq) as (select 101 union all select seq + 1 from n where seq < 1300)
       insert into receipts (repo_id, seq, kind, number, at, digest)
       select ?1, seq - 100 + (select max(seq) from receipts where repo_id = ?1), 'fault', 1, 0, 'x' from n`,
      repo.id,
    )
    await Promise.all([seal(db, repo.id), seal(db), worker.cron(), call(repo, 'GET /receipts')])
    const lines = await readLines(db, repo.id, { after: 0, limit: 2000 })
    expect(lines.length).toBeGreaterThan(1200)
    expect(verifyChain(lines)).toEqual([])
  })

  test('an export shows what was done to the table', async () => {
    const repo = await mergedAround()
    const db = connect(worker.db)
    const fault = { kind: 'fault', problem: 'GitHub is down.' }
    await commit(
      db,
      [1, 2, 3].map(() => addReceipt(db, { repoId: repo.id, number: 1 }, Date.now(), fault)),
    )
    const last = (await call(repo, 'GET /receipts')).body.length
    const edit = (sql, seq) => worker.query(`${sql} where repo_id = ? and seq = ?`, repo.id, seq)
    await worker.query(
      `update packs set summary = replace(summary, '"waiting"', '"cleared"')
        where id = (select pack from receipts where repo_id = ? and seq = 1)`,
      repo.id,
    )
    await edit('update receipts set body = null', last - 2)
    await edit('delete from receipts', last - 1)
    expect(verifyChain((await call(repo, 'GET /receipts')).body)).toMatchObject([
      { seq: 1, problem: 'changed' },
      { seq: last - 2, problem: 'expired' },
      { seq: last - 1, problem: 'missing' },
    ])
  })

  test('a page of large inputs is cut short, and metrics over too many receipts say so', async () => {
    const repo = await mergedAround()
    const services = servicesAt()
    const lines = await readLines(services.db, repo.id, { after: 0, limit: 100 })
    expect(await withParts(services.db, repo.id, lines, 10)).toHaveLength(1)
    const row = await readRepo(services.db, repo.id)
    expect(await readMetrics(services, row, 0, 1)).toMatchObject({ truncated: true })
    expect(await readMetrics(services, row, 0)).toMatchObject({ truncated: false })
  })
})

test('expiry takes the bulk, and leaves the chain, the merge and what keeps a gate shut', async () => {
  const repo = await world.repo({ policy })
  const [merged, closed] = [await repo.open({ ci: 'green' }), await repo.open({ ci: 'green' })]
  await merged.status()
  await merged.approve('rita')
  await judged(repo)
  await merged.comment('owen', '/clearhead revert it broke the build')
  const thread = await closed.thread('rita', 'P1: this leaks')
  await closed.until('blocked')
  await closed.delete(thread, 'alice')
  await closed.close()
  await Promise.all([closed.status(), merged.status()])
  await call(repo, 'PUT /claims/old', { json: { holder: 'ann', ttl_seconds: 60 } })
  const exported = async () => (await call(repo, 'GET /receipts?inputs=true')).body
  const run = async (ahead, batch) => {
    await worker.query(
      `update cursors set cursor = json_set(cursor, '$.ranAt', 0) where job = 'expire'`,
    )
    await expire(servicesAt(ahead), batch)
  }
  const db = connect(worker.db)
  const flake = { sha: merged.sha, name: 'e2e', number: null, actions: true, at: Date.now() }
  await commit(db, [...recordFlakes(db, repo.id, [flake]), ...recordFlakes(db, repo.id, [flake])])
  const before = await exported()
  await run(RETENTION - DAY)
  expect(await rowsOf('flakes', repo)).toHaveLength(1)
  expect(await exported()).toEqual(before)
  expect([await rowsOf('claims', repo), await rowsOf('lookups', repo)]).toEqual([[], []])

  const count = async (sql) => (await worker.query(`select count(*) as n from ${sql}`))[0].n
  const bodies = () => count('receipts where body is not null or pack is not null')
  const [later, all] = [RETENTION + 2 * DAY, await bodies()]
  await run(later, 3)
  expect(await bodies()).toBe(all - 3)
  await run(later)
  expect(await rowsOf('flakes', repo)).toEqual([])
  const after = await exported()
  expect(verifyChain(after, { now: Date.now() + later })).toEqual([])
  expect(after.map(({ hash }) => hash)).toEqual(before.map(({ hash }) => hash))
  const whole = after.filter((line) => line.receipt)
  expect(whole.map(({ kind }) => kind).sort()).toEqual(['command', 'merge', 'outcome'])
  expect(replayAll(whole)).toMatchObject([{ result: 'same' }])
  expect(await count('packs')).toBe(await count(`receipts where kind = 'merge'`))
  const posts = (await rowsOf('facts', repo)).filter(({ key }) => /^(post|folded):/.test(key))
  expect(new Set(posts.map(({ number }) => number))).toEqual(new Set([closed.number]))
  const { body } = await call(repo, 'POST /simulate', { json: { policy: '' } })
  expect(body.lacking[0].needs).toEqual([expect.stringContaining('expired')])

  const writes = repo.writes.length
  await merged.refresh()
  expect(repo.writes.slice(writes).filter(({ path }) => !path.includes('check-runs'))).toEqual([])
  await closed.reopen()
  expect(await closed.gate('findings')).toMatchObject({ status: 'fail' })
})

test('a cron with work for every job stays within 50 queries and 50 requests', async () => {
  await Promise.all(Array.from({ length: 16 }, () => world.repo({ policy })))
  await worker.query('delete from cursors')
  await worker.query('delete from claims')
  await worker.query('update receipts set hash = null')
  await worker.query(`update repos set policy_digest = 'outdated'`)
  let queries = 0
  const counted = (statement) => ({
    statement,
    bind: (...values) => counted(statement.bind(...values)),
    ...Object.fromEntries(
      ['all', 'raw', 'run'].map((how) => [how, () => ++queries && statement[how]()]),
    ),
  })
  const services = servicesAt(8 * DAY, {
    prepare: (sql) => counted(worker.db.prepare(sql)),
    batch: (all) => ++queries && worker.db.batch(all.map(({ statement }) => statement)),
  })
  const { fetch } = services.app.connection
  let requests = 0
  services.app.connection.fetch = (url, init) => ++requests && fetch(url, init)
  await runJobs(services)
  expect(services.logs.filter(({ event }) => event === 'job-failed')).toEqual([])
  expect(Math.min(queries, requests)).toBeGreaterThan(15)
  expect(Math.max(queries, requests)).toBeLessThanOrEqual(50)
})
