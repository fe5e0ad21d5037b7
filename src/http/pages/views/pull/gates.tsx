import type { Gate } from '../../../../clearance/decision.ts'
import { capital } from '../shared/format.ts'
import { Badge, type Look } from '../shared/parts.tsx'

const LOOKS: Record<Gate['status'], Look> = {
  fail: ['bad', 'cross'],
  wait: ['warn', 'clock'],
  pass: ['good', 'check'],
  off: ['plain', 'dash'],
}

export function Gates({ gates }: { gates: Gate[] }) {
  return (
    <ul class="card rows">
      {gates.map(({ id, status, reason, next }) => (
        <li class={`gate ${status}`}>
          <Badge look={LOOKS[status]}>{capital(status)}</Badge>
          <code>{id}</code>
          <div>
            <p>{reason}</p>
            {next && (
              <p class="next">
                <span class="muted">Next:</span> {next}
              </p>
            )}
          </div>
        </li>
      ))}
    </ul>
  )
}
