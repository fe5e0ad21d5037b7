import { z } from 'zod'
import { withoutSettle } from '../../../core/status/status.ts'
import { POLICY_PATHS } from '../../../policy/index.ts'
import { count, list, when } from '../../../text/words.ts'
import { findPolicyFile } from '../../local/policy.ts'
import { resolveRepo } from '../../local/target.ts'
import { connect, type ReportOptions, repoPath } from '../../server/api.ts'
import { EXIT, type Io, readInput } from '../../terminal/io.ts'
import { printJson, printParagraphs, tableLines } from '../../terminal/render.ts'

const gist = z.looseObject({
  state: z.string(),
  lane: z.string(),
  eligible: z.boolean(),
  reason: z.string(),
  method: z.string().optional(),
})
type Gist = z.output<typeof gist>

const pageSchema = z.object({
  checked: z.number(),
  changed: z.array(
    z.looseObject({
      number: z.number(),
      at: z.string(),
      was: gist,
      would: gist,
      gates: z.array(z.looseObject({ id: z.string(), reason: z.string() })),
    }),
  ),
  lacking: z.array(z.looseObject({ number: z.number(), needs: z.array(z.string()) })),
  next: z.number().nullable(),
})
type Simulation = Omit<z.output<typeof pageSchema>, 'next'>

export async function run(io: Io, options: ReportOptions, named?: string): Promise<number> {
  const file = named ?? (await findPolicyFile(io))
  if (!file) throw new Error(`There is no ${POLICY_PATHS[0]} here. Name the policy to try.`)
  const body = { policy: await readInput(io, file) }
  const api = await connect(io)
  const path = `${repoPath(await resolveRepo(io, options.repo))}/simulate`

  const all: Simulation = { checked: 0, changed: [], lacking: [] }
  const query = new URLSearchParams(options.since ? { since: options.since } : {})
  for (;;) {
    const page = await api.json(pageSchema, `${path}?${query}`, { method: 'POST', body })
    all.checked += page.checked
    all.changed.push(...page.changed)
    all.lacking.push(...page.lacking)
    if (page.next === null) break
    query.set('after', String(page.next))
  }
  if (options.json) printJson(io, all)
  else print(io, all)
  return EXIT.ok
}

function causes(gates: { id: string; reason: string }[]): string {
  return withoutSettle(gates)
    .map(({ id, reason }) => `${id}: ${reason}`)
    .join(' ')
}

/** The state, and whatever else differs from the other decision: "waiting, external lane". */
function outcome(one: Gist, other: Gist): string {
  const parts = [one.state]
  if (one.lane !== other.lane) parts.push(`${one.lane} lane`)
  if (one.eligible !== other.eligible) parts.push(one.eligible ? 'auto-merge' : 'no auto-merge')
  if (one.method !== other.method) parts.push(`${one.method ?? 'default'} method`)
  return parts.join(', ')
}

function print(io: Io, { checked, changed, lacking }: Simulation): void {
  printParagraphs(
    io,
    [`This policy would have changed ${changed.length} of ${count(checked, 'recorded decision')}.`],
    tableLines(
      io,
      'Changed',
      ['Number', 'Decided', 'Was', 'Would be', 'Why'],
      changed.map(({ number, at, was, would, gates }) => [
        `#${number}`,
        when(at),
        outcome(was, would),
        outcome(would, was),
        causes(gates) || would.reason,
      ]),
    ),
    tableLines(
      io,
      'Not judged, because the receipt lacks something that this policy needs',
      ['Number', 'Lacks'],
      lacking.map(({ number, needs }) => [`#${number}`, list(needs)]),
    ),
  )
}
