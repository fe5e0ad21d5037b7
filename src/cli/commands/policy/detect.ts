import { CHECKS_HIDDEN } from '../../backtest/doubts.ts'
import { printBacktest, runBacktest } from '../../backtest/run.ts'
import { habitsOf } from '../../detect/habits.ts'
import { detectedPolicy, LISTENING_POLICY } from '../../detect/policy.ts'
import { PullReader } from '../../explain/reader.ts'
import { refuseToReplace, writePolicyFile } from '../../local/policy.ts'
import { resolveRepo } from '../../local/repo.ts'
import { listMerged } from '../../survey/list.ts'
import { connectReader, reportGaps, survey } from '../../survey/survey.ts'
import { EXIT } from '../../terminal/exit.ts'
import type { Io } from '../../terminal/io.ts'
import { printJson } from '../../terminal/render.ts'

export interface DetectOptions {
  repo?: string
  json?: boolean
  print?: boolean
  force?: boolean
  last: number
}

/** Writes a policy that fits the latest merges, and then tests it on them. */
export async function detect(io: Io, options: DetectOptions): Promise<number> {
  const writes = !options.print && !options.json
  if (writes) await refuseToReplace(io, options.force)
  const repo = await resolveRepo(io, options.repo)
  const name = `${repo.owner}/${repo.repo}`
  const { github } = await connectReader(io)
  const numbers = await listMerged(github, repo, options.last)
  if (numbers.length === 0) {
    throw new Error(
      `${name} has no merged pull requests to learn from. Start from a template: clearhead policy init team.`,
    )
  }

  const listener = new PullReader(github, LISTENING_POLICY)
  const seen = await survey(io, numbers, (number) => listener.read({ ...repo, number }))
  const snapshots = seen.pulls.map(({ snapshot }) => snapshot)
  const code = reportGaps(io, seen)
  if (snapshots.length === 0) return EXIT.error
  if (snapshots.some(({ checksHidden }) => checksHidden)) throw new Error(CHECKS_HIDDEN)
  const policy = detectedPolicy(habitsOf(snapshots), name)
  // With --print the policy is all of standard output, so that it can be sent to a file.
  const report = options.print ? { ...io, out: io.err } : io
  if (writes) {
    const file = await writePolicyFile(io, policy, options.force)
    io.out(`${policy}\nWrote this to ${file}. Edit it, then commit it to the default branch.\n\n`)
  } else if (!options.json) io.out(policy)

  const read = snapshots.map(({ pull }) => pull.number)
  const backtest = seen.stopped
    ? null
    : await runBacktest(io, new PullReader(github, policy), repo, read)
  if (options.json) printJson(io, { policy, backtest })
  else if (backtest) printBacktest(report, backtest)
  return (backtest && reportGaps(io, backtest)) || code
}
