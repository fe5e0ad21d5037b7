import type { Gate, Plan } from '../../decision.ts'

/** A gate's answer, with whatever it asks of the coordinator. */
export interface GateResult extends Omit<Gate, 'id'>, Partial<Plan> {
  /** An owner must decide. */
  escalates?: boolean
}

export function pass(reason: string): GateResult {
  return { status: 'pass', reason, next: null }
}

export function off(reason: string): GateResult {
  return { status: 'off', reason, next: null }
}

export function wait(reason: string, next: string): GateResult {
  return { status: 'wait', reason, next }
}

export function fail(reason: string, next: string): GateResult {
  return { status: 'fail', reason, next }
}

export function passes({ status }: Pick<Gate, 'status'>): boolean {
  return status === 'pass' || status === 'off'
}

export function earliest(times: (number | null | undefined)[]): number | null {
  const known = times.filter((time) => typeof time === 'number')
  return known.length > 0 ? Math.min(...known) : null
}
