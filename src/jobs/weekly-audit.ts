/**
 * Opens a repository's weekly audit issue. One repository a run, which is 2,016 a week.
 *
 * Once only: a claim keeps a second attempt an hour behind the first, and that attempt looks for
 * the first one's issue, by a marker that names the period, before it opens its own.
 */
import { and, eq, gt, lte, notExists, sql } from 'drizzle-orm'
import { takeClaim } from '../db/claims.ts'
import { type Repo, updateRepo } from '../db/repos.ts'
import { claims, repos } from '../db/schema.ts'
import type { Budget, GitHub } from '../github/client/client.ts'
import { Lookups } from '../github/client/lookups.ts'
import { readActivePolicy, readPolicyFile } from '../github/repo/policy-file.ts'
import { readAudit } from '../reports/audit.ts'
import { auditIssue } from '../reports/audit-issue.ts'
import type { Services } from '../services/services.ts'
import { DAY } from '../util/durations.ts'

const WEEK = 7 * DAY
const RETRY_AFTER = 3_600_000
/** GitHub lists a push late. Periods overlap by this much, so that none falls between two. */
const OVERLAP = 120_000
const TURN = { scope: 'turn', key: 'weekly audit' } as const

export async function weeklyAudit(services: Services, budget: Budget): Promise<void> {
  const { db, now } = services
  const last = sql<number>`coalesce(${repos.auditedAt}, ${repos.knownSince})`
  const mine = and(
    eq(claims.repoId, repos.id),
    eq(claims.scope, TURN.scope),
    eq(claims.key, TURN.key),
  )
  const tried = db
    .select()
    .from(claims)
    .where(and(mine, gt(claims.expiresAt, now())))
  const repo = await db
    .select()
    .from(repos)
    .where(
      and(
        eq(repos.active, true),
        lte(repos.pausedUntil, now()),
        lte(last, now() - WEEK),
        notExists(tried),
      ),
    )
    // Not the oldest first, or a dozen that always fail would take every run.
    .orderBy(sql`random()`)
    .limit(1)
    .get()
  if (!repo) return

  const holder = crypto.randomUUID()
  const wanted = { ...TURN, repoId: repo.id, holder, expiresAt: now() + RETRY_AFTER }
  if ((await takeClaim(db, wanted, now())).holder !== holder) return
  await updateRepo(db, repo.id, { auditedAt: await report(services, repo, budget) })
}

/** Gives the end of the period that has now been reported. */
async function report(services: Services, repo: Repo, budget: Budget): Promise<number> {
  const { app, now, log } = services
  const github = app.asInstallation(repo.installationId, budget)
  const name = { owner: repo.owner, repo: repo.name }
  const [from, until] = [repo.auditedAt ?? repo.knownSince, now()]
  // Read afresh: the stored policy is only as new as the last pull request.
  const file = await readPolicyFile(github, name)
  const { policy } = await readActivePolicy(github, new Lookups(now), name, file, repo.lastValid)
  if (policy.mode === 'observe') return until

  const since = repo.auditedAt === null ? from : from - OVERLAP
  const issue = auditIssue(await readAudit(services, repo, since, { budget, retries: true }))
  if (!issue) return until
  const earlier = await reportedUntil(services, github, repo, from)
  if (earlier) return earlier
  const { number } = await github.rest<{ number: number }>('POST /repos/{owner}/{repo}/issues', {
    ...name,
    title: issue.title,
    body: `<!-- clearhead-audit ${from} ${until} -->\n${issue.body}`,
  })
  log('audit-issue', { repo: repo.id, issue: number })
  return until
}

/** Only the App's own issues count, so that nobody else can silence an audit with a marker. */
async function reportedUntil(
  { app }: Services,
  github: GitHub,
  { owner, name: repo }: Repo,
  from: number,
): Promise<number | null> {
  const { slug } = await app.asApp(github.budget).rest<{ slug: string }>('GET /app')
  const issues = await github.rest<{ body?: string | null }[]>('GET /repos/{owner}/{repo}/issues', {
    owner,
    repo,
    creator: `${slug}[bot]`,
    state: 'all',
    per_page: 100,
  })
  const marker = new RegExp(`^<!-- clearhead-audit ${from} (\\d+) -->`)
  const [until] = issues.flatMap(({ body }) => marker.exec(body ?? '')?.[1] ?? [])
  return until ? Number(until) : null
}
