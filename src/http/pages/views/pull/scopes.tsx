import type { ShownScope } from '../../../../clearance/decision.ts'
import { Section } from '../shared/parts.tsx'

export function Scopes({ scopes = [] }: { scopes?: ShownScope[] }) {
  if (scopes.length === 0) return null
  return (
    <Section title="Scopes">
      <ul class="card rows">
        {scopes.map(({ name, reason, effect }) => (
          <li>
            <p>
              <code>{name}</code> {reason} {effect}
            </p>
          </li>
        ))}
      </ul>
    </Section>
  )
}
