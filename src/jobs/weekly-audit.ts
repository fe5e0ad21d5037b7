/**
 * Opens a repository's weekly audit issue. One repository a run, which is 2,016 a week.
 *
 * Once only: a claim keeps a second attempt an hour behind the first, and that attempt looks for
 * the first one's issue, by a marker that names the period, before it opens its own.
 */
import { and, eq, gt, lte, notExists, sql } from 'drizzle-orm'
import type { Budget, GitHub } from '../github/client/client.ts'
import { Lookups } from '../github/client/lookups.ts'
import { readActivePolicy, readPolicyFile } from '../github/repo/policy-file.ts'
import { type Audit, type AuditedMerge, readAudit } from '../reports/audit.ts'
import type { Services } from '../services/services.ts'
import { takeClaim } from '../store/claims.ts'
import { type Repo, updateRepo } from '../store/repos.ts'
import { claims, repos } from '../store/schema.ts'
import { excerpt, inert } from '../text/quote.ts'
import { count, short } from '../text/words.ts'
import { DAY } from '../util/time.ts'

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

// Writes the weekly audit as the title and body of a GitHub issue, with no I/O.

/** With the lengths below, this keeps the body inside GitHub's 65,536 characters. */
const MAX_LINES = 15

const quoted = (text: string): string => inert(excerpt(text, 120))

/** Null when there is nothing to report. */
export function auditIssue(audit: Audit): { title: string; body: string } | null {
  const { since, until, counts, merges, direct_pushes, late_findings, incomplete } = audit
  const merged = (wanted: (merge: AuditedMerge) => boolean): string[] =>
    merges.filter(wanted).map(mergeLine)
  const sections = Object.entries({
    'Merged around the gate': merged(({ outcome }) => outcome === 'around'),
    Raced: merged(({ outcome }) => outcome === 'raced'),
    Overridden: merged(({ outcome }) => outcome === 'overridden'),
    'Merged by an administrator over open threads': merged((merge) => merge.admin_over_threads),
    'Direct pushes': direct_pushes.map(
      ({ by, forced, sha, branch }) =>
        `${quoted(by)} ${forced ? 'force-pushed' : 'pushed'} ${short(sha)} to ${quoted(branch)}.`,
    ),
    'Findings after the merge': late_findings.map(
      ({ number, severity, by, title }) =>
        `#${number}, ${severity}, from ${quoted(by)}: ${quoted(title)}`,
    ),
    Incomplete: incomplete.map(inert),
  }).filter(([, lines]) => lines.length > 0)
  if (sections.length === 0) return null

  const total = Object.values(counts).reduce((a, b) => a + b)
  const body = [
    `${count(total, 'merge')}, of which ${counts.cleared} cleared the gate.`,
    ...sections.flatMap(([heading, lines]) => {
      const more = lines.length - MAX_LINES
      const shown = [
        ...lines.slice(0, MAX_LINES),
        ...(more > 0 ? [`And ${more} more, which the API's audit lists.`] : []),
      ]
      return [`### ${heading}`, shown.map((line) => `- ${line}`).join('\n')]
    }),
  ].join('\n\n')
  return { title: `Clearhead audit, ${since.slice(0, 10)} to ${until.slice(0, 10)}`, body }
}

function mergeLine({ number, title, merged_by, failing, open_threads }: AuditedMerge): string {
  const gates = [...new Set(failing.map(({ id }) => `\`${id}\``))]
  return [
    `#${number} ${quoted(title)}, merged by ${quoted(merged_by)}.`,
    ...(gates.length > 0 ? [`Not passing: ${gates.join(', ')}.`] : []),
    ...(open_threads > 0 ? [`${count(open_threads, 'thread')} open.`] : []),
  ].join(' ')
}
