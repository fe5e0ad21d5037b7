import type { Repo } from '../../../../db/repos.ts'
import type { Audit, MergeOutcome } from '../../../../reports/audit.ts'
import { excerpt } from '../../../../text/quote.ts'
import { count, list } from '../../../../text/words.ts'
import { capital, pullPath } from '../shared/format.ts'
import { Ago, Badge, Empty, type Look, Notice, Out, Rows, Sha } from '../shared/parts.tsx'

const LOOKS: Record<MergeOutcome, Look> = {
  cleared: ['good', 'check'],
  overridden: ['urgent', 'flag'],
  raced: ['warn', 'alert'],
  around: ['bad', 'cross'],
}

export function AuditView({ repo, audit, now }: { repo: Repo; audit: Audit; now: number }) {
  const { counts, merges, direct_pushes, late_findings, incomplete } = audit
  const merged = (merge: Audit['merges'][number]) => (
    <li class="entry wide">
      <Badge look={LOOKS[merge.outcome]}>{capital(merge.outcome)}</Badge>
      <div>
        <a href={pullPath(repo, merge.number)}>
          #{merge.number} {excerpt(merge.title)}
        </a>
        <p class="muted small">
          Merged by {merge.merged_by} <Ago at={merge.merged_at} now={now} />
          {merge.failing.length > 0 && `, past ${list(merge.failing.map(({ id }) => id))}`}
          {merge.admin_over_threads &&
            `, as an admin over ${count(merge.open_threads, 'open thread')}`}
        </p>
      </div>
    </li>
  )
  const routine = merges.filter((merge) => merge.outcome === 'cleared' && !merge.admin_over_threads)
  const items = [
    ...merges.filter((merge) => !routine.includes(merge)).map(merged),
    ...direct_pushes.map(({ sha, branch, by, at, forced }) => (
      <li class="entry wide">
        <Badge look={['bad', 'commit']}>{forced ? 'Force push' : 'Direct push'}</Badge>
        <div>
          <Sha sha={sha} /> to <code>{excerpt(branch)}</code>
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
      <dl class="card totals">
        {Object.entries(counts).map(([outcome, n]) => (
          <div>
            <dt>{outcome === 'around' ? 'Around the gate' : capital(outcome)}</dt>
            <dd>{n}</dd>
          </div>
        ))}
      </dl>
      {items.length > 0 ? (
        <Rows items={items} shown={6} />
      ) : (
        <Empty>No merge in this period.</Empty>
      )}
    </>
  )
}
