import type { Standing } from '../../../../core/status/people.ts'
import type { Diagnosis } from '../../../../doctor/doctor.ts'
import type { PolicyFile } from '../../../../github/repo/policy-file.ts'
import type { Policy } from '../../../../policy/index.ts'
import type { Audit } from '../../../../reports/audit.ts'
import type { MergeTrends, Metrics } from '../../../../reports/metrics.ts'
import type { Grant } from '../../../../store/authority.ts'
import type { Repo } from '../../../../store/repos.ts'
import { excerpt } from '../../../../text/quote.ts'
import { count, list } from '../../../../text/words.ts'
import { type BaseIndex, type BaseStatus, namesIn } from '../../../bases/status.ts'
import { inForce } from '../../auth/visit.ts'
import type { Step } from '../../checklist.ts'
import { type Inbox, inboxPath } from '../../inbox/pulls.ts'
import { PullRows } from '../inbox/rows.tsx'
import { basePath, plainProblem } from '../shared/format.ts'
import { Ago, Badge, Empty, type Look, Notice, Out, Rows, Section } from '../shared/parts.tsx'
import { AuditView } from './audit.tsx'
import { Charts, Comparison, Plots } from './charts.tsx'
import { Ladder, PolicyFileNote, PolicyView } from './policy.tsx'

export const PERIODS = [7, 30, 90]

interface Props extends BasesProps {
  url: string
  /** Null if Clearhead cannot tell which policy is in force. */
  policy: Policy | null
  /** The policy of the latest pass that had a valid one. */
  lastValid: Policy | null
  /** The viewer may not see what the policy inherits, so only its mode and parent are real. */
  withheld: boolean
  /** Null if there is none, and undefined if it could not be read. */
  file: PolicyFile | undefined
  editUrl: string | undefined
  /** The parent's file, if that is the broken one. */
  parentUrl: string | undefined
  broken: boolean
  /** What holds one of its pull requests, and is likely to hold them all. */
  trouble: string | undefined
  diagnosis: Diagnosis
  steps: Step[]
  audit: Audit
  metrics: Metrics
  trends: MergeTrends
  inbox: Inbox
  standing: Standing
  grants: Grant[]
  judged: number
  days: number
  now: number
}

export function RepoView(props: Props) {
  const { repo, url, policy, broken, diagnosis, steps, inbox, grants, judged, now } = props
  const fullName = `${repo.owner}/${repo.name}`
  const shown = policy ?? props.lastValid
  const errors = diagnosis.problems.some(({ level }) => level === 'error')
  const doctor = (
    <Section title="Doctor">
      <Doctor diagnosis={diagnosis} />
    </Section>
  )
  return (
    <>
      <header class="masthead">
        <p class="muted">
          <a href="/">Inbox</a> / <a href="/repos">Repositories</a>
        </p>
        <h1>{fullName}</h1>
        <p class="meta">
          <span class="muted">{count(inbox.total, 'open pull request')}</span>
          <Out url={url}>Open on GitHub</Out>
        </p>
      </header>
      <Troubles {...props} />
      {policy ? (
        <Ladder policy={policy} judged={judged} />
      ) : (
        <Notice look={['warn', 'question']}>
          The mode is unknown, because{' '}
          {broken ? 'the policy is broken' : 'Clearhead could not read the policy'}. The doctor
          below says why.
        </Notice>
      )}
      <div class="columns">
        <div>
          {errors && doctor}
          <Checklist steps={steps} errors={errors} />
          {!errors && doctor}
          {inbox.total > 0 && (
            <Section
              title="Open pull requests"
              note={<a href={inboxPath({ repo: fullName })}>See all {inbox.total} in the inbox</a>}
            >
              <PullRows
                rows={inbox.rows.map((row) => ({ ...row, standing: props.standing }))}
                now={now}
                within
              />
            </Section>
          )}
          <Period {...props} />
        </div>
        <div>
          <Bases {...props} />
          <Section
            title="Policy in force"
            note={shown && (broken || !policy) && 'the last valid one'}
          >
            <PolicyFileNote file={props.file} editUrl={props.editUrl} parentUrl={props.parentUrl} />
            <PolicyInForce policy={shown} withheld={props.withheld} />
          </Section>
          <Section title="Grants">
            <Grants grants={grants} now={now} />
          </Section>
        </div>
      </div>
    </>
  )
}

/** What keeps pull requests from merging now. The doctor reports a broken policy. */
function Troubles({ repo, bases, statuses, trouble, broken }: Props) {
  const link = (name: string) => <a href={basePath(repo, name)}>{excerpt(name, 300)}</a>
  const unwell = statuses.filter(({ health, problem }) => problem || health.state === 'red')
  const frozen = [...new Set(bases.freezes.map(({ base }) => base))]
  const explained = broken || unwell.length + frozen.length > 0
  return (
    <>
      {unwell.map(({ name, problem, health }) => (
        <Notice look={['bad', 'cross']}>
          {link(name)}
          {problem ? `: ${plainProblem(problem)}` : ` is red: ${list(health.failing)} failed.`}
        </Notice>
      ))}
      {frozen.map((name) => (
        <Notice look={['warn', 'slash']}>{link(name)} is frozen.</Notice>
      ))}
      {trouble && !explained && <Notice look={['bad', 'alert']}>{plainProblem(trouble)}</Notice>}
    </>
  )
}

function PolicyInForce({ policy, withheld }: Pick<Props, 'policy' | 'withheld'>) {
  if (!policy) return <Empty>Unknown.</Empty>
  if (!withheld) return <PolicyView policy={policy} />
  return (
    <Empty>
      It extends {policy.extends ?? 'a policy'}, which you cannot read. People with write access to
      this repository can see the settings.
    </Empty>
  )
}

/** Everything that depends on the chosen period. */
function Period({ repo, url, policy, audit, metrics, trends, days, now }: Props) {
  const observing = policy?.mode === 'observe'
  const periods = (
    <nav class="tabs" aria-label="Period">
      {PERIODS.map((period) => (
        <a href={`?days=${period}#history`} aria-current={period === days ? 'true' : undefined}>
          {period} days
        </a>
      ))}
    </nav>
  )
  return (
    <>
      <Section
        id="history"
        title={observing ? 'What Clearhead would have done' : 'Audit'}
        note={periods}
      >
        {observing && <Comparison merged={trends.observed} closed={metrics.closed} audit={audit} />}
        <AuditView
          repo={repo}
          url={url}
          audit={audit}
          observed={trends.observed}
          observing={observing}
          now={now}
        />
      </Section>
      <Section title="Metrics" note={`${count(metrics.pulls, 'pull request')} in ${days} days`}>
        {metrics.pulls > 0 && <Plots trends={trends} held={metrics.held} observing={observing} />}
        <Charts metrics={metrics} />
      </Section>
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
      items={problems.map(({ level, problem, fix, lines, url }) => (
        <li class="entry">
          {level === 'error' ? (
            <Badge look={['bad', 'cross']}>Error</Badge>
          ) : (
            <Badge look={['warn', 'alert']}>Warning</Badge>
          )}
          <div>
            <p>{plainProblem(problem)}</p>
            <p class="next">
              <span class="muted">Fix:</span> {fix} {url && <Out url={url}>Open on GitHub</Out>}
            </p>
            {lines && <pre class="card lines">{lines.join('\n')}</pre>}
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

interface BasesProps {
  repo: Repo
  bases: BaseIndex
  /** Of the bases that have an object. */
  statuses: BaseStatus[]
  /** Undefined if it could not be read. */
  defaultBranch: string | undefined
}

/** Links to the page of each base. */
function Bases({ repo, bases, statuses, defaultBranch }: BasesProps) {
  const names = [...new Set([...(defaultBranch ? [defaultBranch] : []), ...namesIn(bases)])]
  if (names.length === 0) return null
  const items = names.map((name) => (
    <li class="line">
      <a href={basePath(repo, name)}>{excerpt(name, 300)}</a>
      {statuses.some((one) => one.name === name && one.health.state === 'red') ? (
        <Badge look={['bad', 'cross']}>Red</Badge>
      ) : bases.freezes.some(({ base }) => base === name) ? (
        <Badge look={['warn', 'slash']}>Frozen</Badge>
      ) : (
        <span />
      )}
    </li>
  ))
  return (
    <Section title="Base branches" note="health, freezes and the train">
      <Rows items={items} shown={5} />
    </Section>
  )
}

const STATES: Record<Step['state'], [Look, string]> = {
  done: [['good', 'check'], 'Done'],
  open: [['plain', 'dot'], 'To do'],
  unknown: [['warn', 'question'], 'Unknown'],
  skipped: [['plain', 'dash'], 'Skipped'],
}

function Checklist({ steps, errors }: { steps: Step[]; errors: boolean }) {
  const skipped = steps.filter(({ state }) => state === 'skipped').length
  const summary = errors
    ? "No step is left, but the doctor's errors need fixing"
    : skipped > 0
      ? `No step is left, and ${skipped} ${skipped === 1 ? 'was' : 'were'} skipped`
      : 'Every step is done'
  const left = steps.filter(({ state }) => state === 'open' || state === 'unknown')
  const next = left.find(({ state }) => state === 'open')
  const rows = (
    <ol class="card rows">
      {steps.map((step) => {
        const { title, text, state, link } = step
        const [look, word]: [Look, string] =
          step === next ? [['info', 'dot'], 'Next'] : STATES[state]
        return (
          <li class={`step ${step === next ? 'next' : state}`}>
            <Badge look={look}>{word}</Badge>
            <div>
              <p class="title">{title}</p>
              {(step === next || state === 'skipped') && <p class="muted">{text}</p>}
            </div>
            {link.href && (
              <a class={step === next ? 'button primary' : 'small'} href={link.href}>
                {link.label}
              </a>
            )}
          </li>
        )
      })}
    </ol>
  )
  return (
    <Section
      title="Checklist"
      note={`${steps.length - left.length - skipped} of ${steps.length} steps`}
    >
      {left.length > 0 ? (
        rows
      ) : (
        <details class="fold">
          <summary>{summary}</summary>
          {rows}
        </details>
      )}
    </Section>
  )
}
