import type { Gate } from '../../../../clearance/decision.ts'
import { capital } from '../shared/format.ts'
import { Badge, type Look } from '../shared/parts.tsx'
import { ciUrlOf, Reason } from '../shared/reason.tsx'

const LOOKS: Record<Gate['status'], Look> = {
  fail: ['bad', 'cross'],
  wait: ['warn', 'clock'],
  pass: ['good', 'check'],
  off: ['plain', 'dash'],
}

export function Gates({ gates }: { gates: Gate[] }) {
  return (
    <ul class="card rows">
      {gates.map((gate) => (
        <li class={`gate ${gate.status}`}>
          <Badge look={LOOKS[gate.status]}>{capital(gate.status)}</Badge>
          <code>{gate.id}</code>
          <div>
            <p>
              <Reason text={gate.reason} ciUrl={ciUrlOf(gate)} />
            </p>
            {gate.next && (
              <p class="next">
                <span class="muted">Next:</span> {gate.next}
              </p>
            )}
          </div>
        </li>
      ))}
    </ul>
  )
}
