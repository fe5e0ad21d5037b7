import type { Grant } from '../../../../db/authority.ts'
import type { Repo } from '../../../../db/repos.ts'
import type { Diagnosis } from '../../../../doctor/doctor.ts'
import type { Policy } from '../../../../policy/index.ts'
import type { Audit } from '../../../../reports/audit.ts'
import type { Metrics } from '../../../../reports/metrics.ts'
import { count } from '../../../../text/words.ts'
import { inForce } from '../../auth/visit.ts'
import type { Group } from '../../open-pulls.ts'
import { Ago, Badge, Empty, Notice, Out, Rows, Section } from '../shared/parts.tsx'
import { PullList } from '../shared/pull-list.tsx'
import { AuditView } from './audit.tsx'
import { Charts } from './charts.tsx'
import { Ladder, PolicyView } from './policy.tsx'

export const PERIODS = [7, 30, 90]

interface Props {
  repo: Repo
  url: string
  policy: Policy
  /** False if the file is broken or unreadable, and `policy` is the last valid one. */
  current: boolean
  diagnosis: Diagnosis
  audit: Audit
  metrics: Metrics
  groups: Group[]
  grants: Grant[]
  judged: number
  days: number
  now: number
}

export function RepoView(props: Props) {
  const {
    repo,
    url,
    policy,
    current,
    diagnosis,
    audit,
    metrics,
    groups,
    grants,
    judged,
    days,
    now,
  } = props
  const open = groups.reduce((sum, { total }) => sum + total, 0)
  const periods = (
    <nav class="periods" aria-label="Period">
      {PERIODS.map((period) => (
        <a href={`?days=${period}`} aria-current={period === days ? 'true' : undefined}>
          {period} days
        </a>
      ))}
    </nav>
  )
  return (
    <>
      <header class="masthead">
        <p class="muted">
          <a href="/">Needs you</a> / Repository
        </p>
        <h1>
          {repo.owner}/{repo.name}
        </h1>
        <p class="meta">
          <span class="muted">{count(open, 'open pull request')}</span>
          <Out url={url}>Open on GitHub</Out>
        </p>
      </header>
      <Ladder policy={policy} judged={judged} />
      <div class="columns">
        <div>
          <Section title="Doctor">
            <Doctor diagnosis={diagnosis} />
          </Section>
          <PullList groups={groups} now={now} within />
          <Section title="Audit" note={periods}>
            <AuditView repo={repo} audit={audit} now={now} />
          </Section>
          <Section title="Metrics" note={`${count(metrics.pulls, 'pull request')} in ${days} days`}>
            <Charts metrics={metrics} />
          </Section>
        </div>
        <div>
          <Section title="Policy in force" note={!current && 'the last valid one'}>
            <PolicyView policy={policy} />
          </Section>
          <Section title="Grants">
            <Grants grants={grants} now={now} />
          </Section>
        </div>
      </div>
    </>
  )
}

function Doctor({ diagnosis: { problems } }: { diagnosis: Diagnosis }) {
  if (problems.length === 0)
    return (
      <Notice look={['good', 'check']}>
        No problem in the App's permissions, the branch rules or the policy.
      </Notice>
    )
  return (
    <Rows
      items={problems.map(({ level, problem, fix }) => (
        <li class="entry">
          {level === 'error' ? (
            <Badge look={['bad', 'cross']}>Error</Badge>
          ) : (
            <Badge look={['warn', 'alert']}>Warning</Badge>
          )}
          <div>
            <p>{problem}</p>
            <p class="next">
              <span class="muted">Fix:</span> {fix}
            </p>
          </div>
        </li>
      ))}
    />
  )
}

function Grants({ grants, now }: { grants: Grant[]; now: number }) {
  if (grants.length === 0)
    return (
      <Empty>Nobody has one. An owner can delegate review rounds from a pull request's page.</Empty>
    )
  return (
    <Rows
      items={grants.map((grant) => {
        const { delegate, grantor, rounds, spent, expiresAt } = grant
        const ended = rounds === 0 ? 'Revoked' : spent >= rounds ? 'Spent' : 'Expired'
        return (
          <li class="line">
            <div>
              <p class="title">{delegate}</p>
              <p class="muted small">
                By {grantor}
                {inForce(grant, now) && (
                  <>
                    , ends <Ago at={expiresAt} now={now} />
                  </>
                )}
              </p>
            </div>
            {inForce(grant, now) ? (
              <Badge look={['good', 'check']}>
                {rounds - spent} of {rounds} left
              </Badge>
            ) : (
              <Badge look={['plain', 'slash']}>{ended}</Badge>
            )}
          </li>
        )
      })}
    />
  )
}
