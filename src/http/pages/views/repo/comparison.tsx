/** What Clearhead would have done in observe mode, beside what people did. */

import type { Audit } from '../../../../reports/audit.ts'
import type { MergeTrends } from '../../../../reports/merge-trends.ts'
import type { Metrics } from '../../../../reports/metrics.ts'
import { count, list } from '../../../../text/words.ts'
import { Table } from '../shared/plot.tsx'

interface Props {
  merged: MergeTrends['observed']
  closed: Metrics['closed']
  audit: Audit
}

export function Comparison({ merged, closed, audit }: Props) {
  const reasons = new Map<string, number>()
  for (const { mode, failing } of audit.merges) {
    if ((mode ?? 'observe') !== 'observe') continue
    for (const id of new Set(failing.map(({ id }) => id)))
      reasons.set(id, (reasons.get(id) ?? 0) + 1)
  }
  const common = [...reasons].sort((a, b) => b[1] - a[1]).map(([id, n]) => `${id} (${n})`)
  const total = merged.cleared + merged.held
  return (
    <div class="card comparison">
      <p class="title">
        {total === 0
          ? 'No merge to compare yet. Merge as usual, and each merge appears here.'
          : `Clearhead would have cleared ${merged.cleared} of ${count(total, 'merge')}.`}
      </p>
      <Table
        headings={['', 'Clearhead would have cleared', 'Clearhead would have held']}
        rows={[
          ['People merged', merged.cleared, merged.held],
          ['People closed', closed.cleared, closed.held],
        ]}
      />
      {common[0] && (
        <p class="muted small">
          The gates that would have held a merge: {list(common)}. If those merges were right, loosen
          the policy before you leave observe mode.
        </p>
      )}
    </div>
  )
}
