import type { Verdict } from '../../../core/decision.ts'
import { RETENTION } from '../../../receipts/chain.ts'
import { type Replay, replayAll } from '../../../receipts/replay.ts'
import { count } from '../../../text/words.ts'
import { readReceipts } from '../../server/receipts.ts'
import { EXIT, type Io } from '../../terminal/io.ts'
import { hang, printJson, printParagraphs } from '../../terminal/render.ts'

export async function run(io: Io, options: { repo?: string; json?: boolean }, file?: string) {
  const lines = await readReceipts(io, { repo: options.repo, inputs: true }, file)
  // Inputs are kept only for a time. Any other receipt that cannot be replayed is a failure.
  const old = new Set(lines.filter(outlived).map(({ seq }) => seq))
  const replays = replayAll(lines)
  const older = replays.filter((one) => one.result === 'older-rules')
  const changed = older.filter(({ agrees }) => !agrees).length
  const others = replays.filter(({ result }) => result === 'different' || result === 'unreplayable')
  const problems = others.filter(({ result, seq }) => result === 'different' || !old.has(seq))
  const [same, expired] = [
    replays.length - others.length - changed,
    others.length - problems.length,
  ]
  const ok = problems.length === 0

  if (options.json) printJson(io, { ok, same, expired, older_rules: older, problems })
  else {
    const bare = !ok && lines.every((line) => !line.parts)
    printParagraphs(
      io,
      bare
        ? ['This export has no inputs. Export it without --no-inputs.']
        : problems.flatMap((problem) => describe(io, problem)),
      [
        `${same} of ${count(replays.length, 'decision')} came out the same.`,
        older.length > 0 &&
          `Older rules made ${older.length} of them, and today's would decide ${changed} of those differently. That is no sign of tampering.`,
        expired > 0 && `The inputs of ${expired} have expired.`,
      ],
    )
  }
  return ok ? EXIT.ok : EXIT.error
}

const outlived = ({ at }: { at: string }) => Date.parse(at) < Date.now() - RETENTION

function describe(io: Io, replay: Replay): string[] {
  const name = `Receipt ${replay.seq} (#${replay.number})`
  if (replay.result === 'same' || replay.result === 'older-rules') return []
  if (replay.result === 'unreplayable')
    return [hang(io, `${name} cannot be replayed: `, replay.why)]
  const [was, now] = [partsOf(replay.was), partsOf(replay.now)]
  return [
    `${name} comes out differently:`,
    ...was.filter((part) => !now.includes(part)).map((part) => hang(io, '  was  ', part)),
    ...now.filter((part) => !was.includes(part)).map((part) => hang(io, '  now  ', part)),
  ]
}

function partsOf({ state, lane, head, gates, auto_merge }: Verdict): string[] {
  return [
    `state: ${state}`,
    `lane: ${lane}`,
    `head: ${head.sha} at ${head.arrived_at} (${head.source})`,
    ...gates.map(({ id, status, code }) => `${id}: ${status} (${code})`),
    `auto_merge: ${auto_merge.eligible} (${auto_merge.code})`,
  ]
}
