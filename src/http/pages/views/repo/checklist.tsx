import type { Step } from '../../checklist.ts'
import { Badge, type Look, Section } from '../shared/parts.tsx'

const STATES: Record<Step['state'], [Look, string]> = {
  done: [['good', 'check'], 'Done'],
  open: [['plain', 'dot'], 'To do'],
  unknown: [['warn', 'question'], 'Unknown'],
  skipped: [['plain', 'dash'], 'Skipped'],
}

export function Checklist({ steps }: { steps: Step[] }) {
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
    <Section title="Checklist" note={`${steps.length - left.length} of ${steps.length} steps`}>
      {left.length > 0 ? (
        rows
      ) : (
        <details class="fold">
          <summary>Every step is done</summary>
          {rows}
        </details>
      )}
    </Section>
  )
}
