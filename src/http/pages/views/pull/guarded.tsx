/** What a pull request changes of the things that judge it, for the person who is asked to approve it. */

import type { Status } from '../../../../core/decision.ts'
import { excerpt } from '../../../../text/quote.ts'
import { count, sentence } from '../../../../text/words.ts'
import { digest } from '../../../../util/digest.ts'
import { Out, Rows, Section } from '../shared/parts.tsx'

const TONES: Record<string, string> = { '+': 'good', '-': 'bad' }

/** `lines` has an entry for each of the status's changes. */
export function Guarded({ status, lines }: { status: Status; lines: string[][] }) {
  const { guard = [], url, evidence } = status
  if (guard.length === 0) return null
  const total = evidence.guard?.total ?? guard.length
  const items = guard.map(({ kind, path, text }, index) => (
    <li>
      <p>{sentence(text)}</p>
      <p class="muted small">
        {/* GitHub's anchor for a file is the SHA-256 of its path. */}
        <Out url={`${url}/files#diff-${digest(path)}`}>
          <code>{excerpt(path, 300)}</code>
        </Out>{' '}
        · {kind}
      </p>
      <Lines lines={lines[index] ?? []} />
    </li>
  ))
  return (
    <Section
      id="guard"
      title="It changes what judges it"
      note={<Out url={`${url}/files`}>See the diff</Out>}
    >
      <Rows items={items} shown={5} />
      {total > guard.length && (
        <p class="muted small footnote">
          The diff has {count(total - guard.length, 'more such change')}.
        </p>
      )}
    </Section>
  )
}

function Lines({ lines }: { lines: string[] }) {
  if (lines.length === 0) return null
  return (
    <pre class="diff">
      {lines.map((line) => (
        <span class={TONES[line.charAt(0)]}>{`${line}\n`}</span>
      ))}
    </pre>
  )
}
