import { eq } from 'drizzle-orm'
import { Hono } from 'hono'
import { listGrants } from '../../db/authority.ts'
import { judgements } from '../../db/schema.ts'
import { diagnose } from '../../doctor/diagnosis.ts'
import { readSetup } from '../../doctor/doctor.ts'
import { webUrlOf } from '../../github/setup/web.ts'
import { readAudit } from '../../reports/audit.ts'
import { readMetrics } from '../../reports/metrics.ts'
import { DAY } from '../../util/durations.ts'
import type { AppEnv } from '../context.ts'
import { storedPolicy, visit } from './auth/visit.ts'
import { show } from './frame.tsx'
import { listOpen } from './open-pulls.ts'
import { PERIODS, RepoView } from './views/repo/repo.tsx'

export const repoPage = new Hono<AppEnv>().get('/', async (c) => {
  const { services } = c.var
  const { db, app } = services
  const { repo } = await visit(c)
  const now = services.now()
  const days = PERIODS.find((period) => `${period}` === c.req.query('days')) ?? 30
  const [setup, audit, metrics, groups, grants, judged] = await Promise.all([
    readSetup(services, repo),
    readAudit(services, repo, now - days * DAY),
    readMetrics(services, repo, now - days * DAY),
    listOpen(db, [repo.id]),
    listGrants(db, repo.id),
    db.$count(judgements, eq(judgements.repoId, repo.id)),
  ])
  const facts = { repo, audit, metrics, groups, grants, judged, days, now }
  return show(
    c,
    `${repo.owner}/${repo.name}`,
    <RepoView
      {...facts}
      url={`${webUrlOf(app.connection.apiUrl)}/${repo.owner}/${repo.name}`}
      diagnosis={diagnose(setup)}
      policy={setup.activePolicy.value?.policy ?? storedPolicy(repo)}
      current={setup.activePolicy.value?.problem === null}
    />,
  )
})
