/** Asks the server for one of a repository's reports. */
import type { z } from 'zod'
import { resolveRepo } from '../local/repo.ts'
import type { Io } from '../terminal/io.ts'
import { connect, repoPath } from './api.ts'

export interface ReportOptions {
  repo?: string
  json?: boolean
  since?: string
}

export async function readReport<Report>(
  io: Io,
  options: ReportOptions,
  name: 'audit' | 'metrics',
  schema: z.ZodType<Report>,
): Promise<Report> {
  const api = await connect(io)
  const query = new URLSearchParams(options.since ? { since: options.since } : {})
  return api.json(schema, `${repoPath(await resolveRepo(io, options.repo))}/${name}?${query}`)
}
