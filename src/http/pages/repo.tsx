import { Hono } from 'hono'
import { diagnose } from '../../doctor/diagnosis.ts'
import { readSetup } from '../../doctor/doctor.ts'
import { linksOf } from '../../doctor/links.ts'
import { diagnoseWithoutPolicy } from '../../doctor/withheld.ts'
import { webUrlOf } from '../../github/setup/oauth.ts'
import { DEFAULT_POLICY, type Policy } from '../../policy/index.ts'
import { readAudit } from '../../reports/audit.ts'
import { hasMerges, readMetrics, trendsOf } from '../../reports/metrics.ts'
import { listGrants, selectJudged } from '../../store/authority.ts'
import { readAuditPeriod } from '../../store/receipts/rollups.ts'
import { storedPolicy } from '../../store/repos.ts'
import { readSharedCauses } from '../../store/waits.ts'
import { DAY } from '../../util/time.ts'
import { maySeePolicy, spend } from '../access.ts'
import { readBaseIndex, readBaseStatuses } from '../bases/status.ts'
import type { AppEnv } from '../context.ts'
import { standingOf } from '../waiting.ts'
import { visit } from './auth/visit.ts'
import { checklistOf } from './checklist.ts'
import { show } from './frame.tsx'
import { inboxPath, readInbox } from './inbox/pulls.ts'
import { PERIODS, RepoView } from './views/repo/repo.tsx'

const SHOWN_PULLS = 5
const WATCHED_BASES = 10
const SHOWN_MERGES = 200

export const repoPage = new Hono<AppEnv>().get('/', async (c) => {
  const { services } = c.var
  const { db, app } = services
  const { repo, outsider, access, viewer } = await visit(c)
  await spend(services, { repo, outsider })
  const now = services.now()
  const days = PERIODS.find((period) => `${period}` === c.req.query('days')) ?? 30
  const since = now - days * DAY
  const period = await readAuditPeriod(db, repo.id, since)
  const [setup, audit, metrics, inbox, grants, judged, earlier, bases] = await Promise.all([
    readSetup(services, repo),
    readAudit(services, repo, since, { period, most: SHOWN_MERGES }),
    readMetrics(services, repo, since),
    readInbox(db, [repo.id], {}, SHOWN_PULLS),
    listGrants(db, repo.id),
    selectJudged(db, repo.id).then(([row]) => row?.judged ?? 0),
    hasMerges(db, repo.id),
    readBaseIndex(services, repo.id),
  ])
  const [statuses, causes] = await Promise.all([
    readBaseStatuses(services, bases, bases.tracked.slice(0, WATCHED_BASES)),
    readSharedCauses(db, [repo.id], 1),
  ])
  const active = setup.activePolicy.value
  const withheld = !(await maySeePolicy(services, { repo, access, token: viewer.token }, setup))
  // Every status gives the mode, and the repository's own file names the parent.
  const visible = (whole: Policy): Policy =>
    withheld ? { ...DEFAULT_POLICY, mode: whole.mode, extends: whole.extends } : whole
  // Where no version of the file is known to be valid, the defaults stand in, and are not its mode.
  const policy =
    active && (active.problem === null || active.source) ? visible(active.policy) : null
  const diagnosis = withheld ? diagnoseWithoutPolicy(setup) : diagnose(setup)
  const links = linksOf(setup)
  const fullName = `${repo.owner}/${repo.name}`
  const steps = checklistOf({
    setup,
    problems: diagnosis.problems,
    links,
    policy,
    merged: earlier,
    judged,
    inbox: inboxPath({ repo: fullName }),
  })
  const trends = trendsOf(period, since, now, policy?.mode)
  const standing = standingOf(viewer.login, access, repo.members ?? {})
  const facts = {
    standing,
    repo,
    audit,
    metrics,
    trends,
    inbox,
    grants,
    judged,
    days,
    now,
    diagnosis,
    steps,
  }
  return show(
    c,
    fullName,
    <RepoView
      {...facts}
      url={`${webUrlOf(app.connection.apiUrl)}/${fullName}`}
      bases={bases}
      defaultBranch={setup.repository.value?.default_branch}
      policy={policy}
      lastValid={repo.lastValid && visible(storedPolicy(repo))}
      withheld={withheld}
      file={setup.policyFile?.value}
      editUrl={links.ownFile}
      parentUrl={active?.brokenInParent && links.policy}
      statuses={statuses}
      trouble={causes.get(repo.id)}
      broken={!!active?.problem}
    />,
  )
})
