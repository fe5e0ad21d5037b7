// Histories that are worth looking at.
import { eventually } from '../harness/index.ts'

export const POLICY = {
  mode: 'merge',
  bots: { codex: { role: 'clears' } },
  review: { max_rounds: 2 },
  merge: { settle_seconds: 0 },
}

/** Findings, a fix that Codex and rita accept, and then a push that neither has seen. */
export async function staleThumb(world, repo) {
  const pull = await repo.open({
    title: 'Rotate session keys without signing everyone out',
    files: ['src/auth/session.ts'],
    ci: 'green',
  })
  await world.tick()
  await pull.codex.findings({ level: 'P1', title: 'Old keys are never retired' }, { inBody: true })
  await world.tick()
  await pull.push({ ci: 'green' })
  await pull.label('do-not-merge')
  await world.tick()
  await pull.codex.thumbsUp()
  await pull.approve('rita')
  await pull.status()
  await world.tick()
  await pull.push({ ci: 'green' })
  await pull.unlabel('do-not-merge')
  await world.tick()
  await pull.codex.clean({ named: false })
  await pull.status()
  return pull
}

/** Many heads and findings, a spent budget, a hold, and long names. */
export async function crowded(world, repo) {
  const pull = await repo.open({
    title: `Move billing onto the new ledger, backfill invoices, and delete ${'LegacyInvoiceReconciliation'.repeat(2)}`,
    files: ['src/payments/ledger.ts'],
    ci: 'green',
  })
  for (let round = 1; round <= 6; round++) {
    await pull.codex.findings([
      { level: 'P1', title: `Refund ${round} is counted twice when the webhook is retried` },
      { level: 'P2', title: 'Name the rounding rule' },
    ])
    await world.tick()
    await pull.push({ ci: 'red' })
  }
  await world.tick()
  await pull.codex.thumbsUp()
  await pull.requestChanges('rita')
  for (const login of ['sam', 'noor', 'alice-has-a-colleague-with-a-long-name'])
    await pull.approve(login)
  for (const label of ['billing', 'needs-human-review']) await pull.label(label)
  await pull.comment('rita', '/clearhead hold wait for the quarter to close')
  await pull.comment('owen', '/clearhead delegate @rita rounds=2 hours=24')
  await pull.comment('owen', '/clearhead judge changes')
  await pull.status()
  return pull
}

export async function everydayWork(repo) {
  const open = (title, options = {}) => repo.open({ title, ci: 'green', ...options })
  const merged = await open('Cache the exchange rates')
  await merged.approve('rita')
  await merged.until('merged')
  const around = await open('Hotfix: restore the checkout button')
  await around.merge('owen')
  await repo.push({ branch: 'main', files: ['notes.txt'], by: 'owen' })
  const held = await open('Drop support for the v1 export format')
  await held.comment('rita', '/clearhead hold two customers still use it')
  const rest = [
    await open('Retry uploads with backoff', { ci: 'red' }),
    await open('Show the tax line on receipts', { label: 'do-not-merge' }),
    await open('Speed up the search index'),
    await open('Translate the settings page', { ci: 'pending' }),
  ]
  await Promise.all([around, held, ...rest].map((pull) => pull.status()))
  return { around }
}

/** Two runs in CI, a line behind it, a pipeline's freeze, and a workflow that the doctor objects to. */
export async function busyBase(world, worker, options = {}) {
  const merge = {
    ...POLICY.merge,
    pause_on_red: true,
    train: { enabled: true, batch: 1, parallel: 2 },
  }
  const repo = await world.repo({
    policy: { mode: 'merge', merge },
    required: ['test'],
    files: { '.github/workflows/ci.yml': 'on: [pull_request]\njobs: { test: {} }' },
    ...options,
  })
  repo.runCi({ takesMs: Infinity, pulls: false, branches: ['clearhead/**'] })
  const pulls = []
  for (const title of [
    'Cache the exchange rates',
    'Use <dialog> for the cookie notice',
    `Delete ${'LegacyInvoiceReconciliation'.repeat(2)}`,
    'Speed up the search index',
  ])
    pulls.push(await repo.open({ title, ci: 'green' }))
  // Otherwise one that boards alone would land with no run of CI.
  await repo.push()
  await Promise.all(pulls.map((pull) => pull.approve('rita')))
  const path = `/repos/${repo.fullName}/bases/main`
  await eventually(async () => (await (await worker.api(`/api${path}`)).json()).batch?.url)
  await worker.api(`/api/repos/${repo.fullName}/freezes/deploy-production`, {
    method: 'PUT',
    body: JSON.stringify({ reason: 'Release 4.2 is rolling out', ttl_seconds: 1800 }),
  })
  return { repo, pulls, path }
}

/** Stores `copies` more of each open pull request, with other numbers and longer waits. */
export async function multiply(worker, copies) {
  const columns = await worker.query("select name from pragma_table_info('pulls')")
  const changed = {
    number: 'number + 10 * i',
    status: "json_set(status, '$.number', number + 10 * i)",
    actor_since: 'actor_since - i * i * 170000 - number * 60000',
  }
  await worker.query(`with recursive n(i) as (select 1 union all select i + 1 from n where i < ${copies})
    insert into pulls select ${columns.map(({ name }) => changed[name] ?? name)}
    from pulls, n where actor is not null`)
  await worker.query(`insert or ignore into waits select repo_id, one.key, number, actor_since, one.value
    from pulls, json_each(pulls.waits) as one`)
}
