import { printBacktest, runBacktest } from '../backtest/run.ts'
import { resolveRepo } from '../local/target.ts'
import { listMerged } from '../survey/list.ts'
import { connectReader, reportGaps } from '../survey/survey.ts'
import type { Io } from '../terminal/io.ts'
import { printJson } from '../terminal/render.ts'

interface Options {
  repo?: string
  json?: boolean
  policy?: string
  last: number
}

export async function run(io: Io, options: Options): Promise<number> {
  const repo = await resolveRepo(io, options.repo)
  const reader = await connectReader(io, options.policy)
  const numbers = await listMerged(reader.github, repo, options.last)
  const result = await runBacktest(io, reader, repo, numbers)
  if (options.json) printJson(io, result)
  else printBacktest(io, result)
  if (numbers.length === 0) {
    const say = options.json ? io.err : io.out
    say(
      `${result.repo} has no merged pull requests, so there is nothing to test. "clearhead triage" judges the open ones.\n`,
    )
  }
  return reportGaps(io, result)
}
