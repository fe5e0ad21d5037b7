/** A reason that names a batch's CI, without the address that plain text needs. */

import type { Gate } from '../../../../clearance/decision.ts'
import { waitsFor } from '../../../../clearance/gates/registry.ts'
import { Out } from './parts.tsx'

/** It comes from the gate's parameters, because a reason can quote an address that anyone wrote. */
export function ciUrlOf(gate: Gate | undefined): string | null {
  const url = gate && waitsFor(gate, 'line', 'retry') && gate.params?.url
  return typeof url === 'string' ? url : null
}

export function withoutUrl(reason: string, url: string | null): string {
  return url ? reason.replace(` See ${url}`, '') : reason
}

export function Reason({ text, ciUrl }: { text: string; ciUrl: string | null }) {
  return (
    <>
      {withoutUrl(text, ciUrl)}
      {ciUrl && [' ', <Out url={ciUrl}>See its CI</Out>]}
    </>
  )
}
