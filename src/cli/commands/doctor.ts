import { z } from 'zod'
import { resolveRepo } from '../local/target.ts'
import { connect, repoPath } from '../server/api.ts'
import { EXIT, type Io } from '../terminal/io.ts'
import { hang, paint, printJson, printParagraphs, safe } from '../terminal/render.ts'

const diagnosisSchema = z.looseObject({
  ok: z.boolean(),
  problems: z.array(
    z.looseObject({
      id: z.string(),
      level: z.enum(['error', 'warning']),
      problem: z.string(),
      fix: z.string(),
      lines: z.array(z.string()).optional(),
    }),
  ),
})

const deliverySchema = z.looseObject({ ok: z.boolean(), problem: z.string().nullable() })

export async function run(io: Io, options: { repo?: string; json?: boolean; notify?: boolean }) {
  const api = await connect(io)
  const repo = await resolveRepo(io, options.repo)
  // The doctor may try the model, which has a minute to answer.
  const notification = options.notify
    ? await api.json(deliverySchema, `${repoPath(repo)}/doctor/notify`, { method: 'POST' })
    : undefined
  const diagnosis = await api.json(diagnosisSchema, `${repoPath(repo)}/doctor`, {
    timeoutMs: 90_000,
  })
  const { ok, problems } = diagnosis
  const undelivered = notification?.ok === false

  if (options.json) printJson(io, { ...diagnosis, notification })
  else {
    printParagraphs(
      io,
      ...problems.map(({ level, problem, fix, lines = [] }) => [
        hang(io, `${paint(io, level === 'error' ? 'red' : 'yellow', level.padEnd(7))}  `, problem),
        hang(io, `${' '.repeat(9)}→ `, fix),
        ...lines.map(verbatim),
      ]),
      ...(notification ? [[sayDelivery(notification.problem)]] : []),
      [`${repo.owner}/${repo.repo} ${sayVerdict(diagnosis, undelivered)}.`],
    )
  }
  return ok && !undelivered ? EXIT.ok : EXIT.error
}

/** A line to copy keeps its indentation, and is not wrapped. */
function verbatim(line: string): string {
  return ' '.repeat(13 + Math.max(0, line.search(/[^ ]/))) + safe(line)
}

function sayVerdict(
  { ok, problems }: z.output<typeof diagnosisSchema>,
  undelivered: boolean,
): string {
  if (!ok) return 'is not ready'
  if (undelivered) return 'cannot send notifications'
  return problems.length > 0 ? 'works, with warnings' : 'is ready'
}

function sayDelivery(problem: string | null): string {
  return problem
    ? `The test notification failed. ${problem}`
    : 'The test notification was delivered.'
}
