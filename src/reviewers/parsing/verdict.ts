/** Reads a structured verdict: a JSON block in which a reviewer says SHIP or HOLD. */
import { scan } from '../../text/markdown.ts'
import type { Reading, StatedFinding } from '../types.ts'
import { CLEAN, found, isRecord, NONE, naming, parseJson, shaOf, stated } from './reading.ts'

const HOLD = /"verdict"\s{0,9}:\s{0,9}"HOLD"/i
const HEAD = /"headSha"\s{0,9}:\s{0,9}"([0-9a-f]{7,40})"/i

/**
 * Gives the verdict in a text, or null if it has none. In doubt, the verdict is against the change.
 * A SHIP must be well formed and be the last JSON block, while a HOLD counts even if it does not
 * parse.
 */
export function readVerdict(body: string): Reading | null {
  if (!body.includes('"verdict"')) return null
  const blocks = scan(body).filter(({ kind, language }) => kind === 'fence' && language === 'json')
  const block = blocks.findLast(({ text }) => text.includes('"verdict"'))
  if (!block) return null

  const value = parseJson(block.text)
  if (!isRecord(value)) {
    return HOLD.test(block.text) ? naming(HEAD.exec(block.text)?.[1], hold([])) : NONE
  }
  const { gate, verdict, blockers } = value
  const sha = shaOf(value.headSha)
  if (typeof verdict === 'string' && verdict.trim().toUpperCase() === 'HOLD') {
    return naming(sha, hold(Array.isArray(blockers) ? blockers : []))
  }
  const wellFormed = typeof gate === 'string' && Array.isArray(blockers) && blockers.length === 0
  const ships = verdict === 'SHIP' && wellFormed && sha && block === blocks.at(-1)
  return ships ? naming(sha, CLEAN) : NONE
}

function hold(blockers: unknown[]): Reading {
  const findings = blockers.map(blockerFinding)
  return found(findings.length > 0 ? findings : [stated('major', 'HOLD, with no readable blocker')])
}

function blockerFinding(blocker: unknown): StatedFinding {
  const { rule, note, file } = isRecord(blocker) ? blocker : { rule: '', note: blocker, file: '' }
  const title = [rule, note].filter((part) => part && typeof part === 'string').join(': ')
  return stated('major', title, { path: typeof file === 'string' ? file : undefined })
}
