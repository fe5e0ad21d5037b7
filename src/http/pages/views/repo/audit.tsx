import type { Audit, AuditedMerge, MergeOutcome } from '../../../../reports/audit.ts'
import type { MergeTrends } from '../../../../reports/metrics.ts'
import type { Repo } from '../../../../store/repos.ts'
import { excerpt } from '../../../../text/quote.ts'
import { count, list, when } from '../../../../text/words.ts'
import { capital, pullPath } from '../shared/format.ts'
import { Ago, Badge, type Look, Notice, Out, Rows, Sha } from '../shared/parts.tsx'

const LOOKS: Record<MergeOutcome, Look> = {
  cleared: ['good', 'check'],
  overridden: ['urgent', 'flag'],
  raced: ['warn', 'alert'],
  around: ['bad', 'cross'],
}

interface Props {
  repo: Repo
  url: string
  audit: Audit
  /** The merges that were made in observe mode, when there was no gate to go around. */
  observed: MergeTrends['observed']
  observing: boolean
  now: number
}

export function AuditView({ repo, url, audit, observed, observing, now }: Props) {
  const { counts, merges, direct_pushes, late_findings, incomplete } = audit
  const watched =
    audit.known_since > audit.since &&
    `${when(audit.known_since)}, when Clearhead began to watch this repository`
  const onlyObserved = ({ mode }: AuditedMerge): boolean => (mode ? mode === 'observe' : observing)
  const badgeOf = (merge: AuditedMerge) => {
    if (!onlyObserved(merge))
      return <Badge look={LOOKS[merge.outcome]}>{capital(merge.outcome)}</Badge>
    return merge.outcome === 'around' ? (
      <Badge look={['warn', 'eye']}>Would have held</Badge>
    ) : (
      <Badge look={LOOKS.cleared}>Agreed</Badge>
    )
  }
  const commitLink = (sha: string) => (
    <Out url={`${url}/commit/${sha}`}>
      <Sha sha={sha} />
    </Out>
  )
  const totals: [string, number][] = [
    ['Cleared', counts.cleared],
    ['Overridden', counts.overridden],
    ['Raced', counts.raced],
    ['Around the gate', counts.around - observed.held],
  ]
  if (observed.held > 0) totals.push(['Observed, not cleared', observed.held])
  const merged = (merge: AuditedMerge) => (
    <li class="entry wide">
      {badgeOf(merge)}
      <div>
        <a href={pullPath(repo, merge.number)}>
          #{merge.number} {excerpt(merge.title)}
        </a>
        <p class="muted small">
          Merged by {merge.merged_by} <Ago at={merge.merged_at} now={now} />,{' '}
          {commitLink(merge.commit ?? merge.sha)}
          {merge.failing.length > 0 &&
            `, with ${list(merge.failing.map(({ id }) => id))} not passing`}
          {merge.admin_over_threads &&
            `, as an admin over ${count(merge.open_threads, 'open thread')}`}
        </p>
        {merge.override && (
          <p class="small">
            {merge.override.by} overrode it: {merge.override.reason}
          </p>
        )}
        {onlyObserved(merge) && merge.failing[0] && (
          <p class="small">{excerpt(merge.failing[0].reason, 160)}</p>
        )}
      </div>
    </li>
  )
  const routine = merges.filter((merge) => merge.outcome === 'cleared' && !merge.admin_over_threads)
  const items = [
    ...merges.filter((merge) => !routine.includes(merge)).map(merged),
    ...direct_pushes.map(({ sha, branch, by, at, forced }) => (
      <li class="entry wide">
        <Badge look={[observing ? 'plain' : 'bad', 'commit']}>
          {forced ? 'Force push' : 'Direct push'}
        </Badge>
        <div>
          {commitLink(sha)} to <code>{excerpt(branch)}</code>
          <p class="muted small">
            By {by} <Ago at={at} now={now} />
          </p>
        </div>
      </li>
    )),
    ...late_findings.map(({ number, by, severity, title, url, at }) => (
      <li class="entry wide">
        <Badge look={['warn', 'clock']}>Late finding</Badge>
        <div>
          <Out url={url}>
            #{number} {title}
          </Out>
          <p class="muted small">
            {capital(severity)}, from {by} <Ago at={at} now={now} />, after the merge
          </p>
        </div>
      </li>
    )),
    ...routine.map(merged),
  ]
  return (
    <>
      {incomplete.map((why) => (
        <Notice look={['warn', 'alert']}>{why}</Notice>
      ))}
      {!observing && (
        <dl class="card totals">
          {totals.map(([name, n]) => (
            <div>
              <dt>{name}</dt>
              <dd>{n}</dd>
            </div>
          ))}
        </dl>
      )}
      {items.length > 0 && <Rows items={items} shown={6} />}
      {merges.length === 0 ? (
        <p class="muted footnote">
          {watched ? `No merge since ${watched}.` : 'No merge in this period.'}
        </p>
      ) : (
        watched && <p class="muted footnote">Merges are counted since {watched}.</p>
      )}
    </>
  )
}
