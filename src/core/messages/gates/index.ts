import { type Coded, type GateWords, wordsFrom } from '../coded.ts'
import { APPROVAL_MESSAGES, SCOPED_MESSAGES } from './approval.ts'
import { BASE_MESSAGES } from './base.ts'
import { CI_MESSAGES } from './ci.ts'
import { FINDINGS_MESSAGES } from './findings.ts'
import { FIXER_MESSAGES } from './fixer.ts'
import { GUARD_MESSAGES } from './guard.ts'
import { STACK_MESSAGES } from './stack.ts'
import { BODY_MESSAGES, COMMON_MESSAGES, STATE_MESSAGES } from './state.ts'

/** The API serves these codes, so a released code is never renamed. */
export const GATE_MESSAGES = {
  ...COMMON_MESSAGES,
  ...STATE_MESSAGES,
  ...BODY_MESSAGES,
  ...CI_MESSAGES,
  ...APPROVAL_MESSAGES,
  ...FINDINGS_MESSAGES,
  ...FIXER_MESSAGES,
  ...GUARD_MESSAGES,
  ...SCOPED_MESSAGES,
  ...BASE_MESSAGES,
  ...STACK_MESSAGES,
}

/** Why a gate has its status. */
export type Reason = Coded<typeof GATE_MESSAGES>
export type Code = Reason['code']

export const sayReason: (reason: Reason) => GateWords = wordsFrom(GATE_MESSAGES)
