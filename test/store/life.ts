import { merging, times } from '../e2e/operation/support.ts'
import type { Repo } from '../github/index.ts'

const SECOND = 1000
const MINUTE = 60 * SECOND

/** The repository in which `life` plays. */
export const LIFE_SETUP = {
  policy: { ...merging({ settle_seconds: 10 }), bots: { codex: { role: 'clears' } } },
  required: ['job-3', 'job-6', 'job-9', 'clearhead'],
}

/**
 * Two heads with six minutes of CI each, a round of Codex findings, and an approval after an hour.
 * `at` waits until that many milliseconds have passed since the pull request opened.
 */
export async function life(repo: Repo, at: (ms: number) => Promise<void>) {
  const files = Object.fromEntries(times(10, (i) => [`src/part-${repo.pulls.length}-${i}.ts`, 40]))
  const pull = await repo.open({ files })
  const build = async (from: number) => {
    await at(from + 5 * SECOND)
    await pull.codex.eyes()
    for (let i = 0; i < 10; i++) await pull.checkRun(`job-${i}`, 'queued')
    await at(from + 15 * SECOND)
    for (let i = 0; i < 10; i++) await pull.checkRun(`job-${i}`, 'pending')
    for (let i = 0; i < 10; i++) {
      await at(from + (i + 1) * 36 * SECOND)
      await pull.checkRun(`job-${i}`, 'green')
    }
    await at(from + 8 * MINUTE)
    await pull.unreact('chatgpt-codex-connector[bot]', 'eyes')
  }
  await build(0)
  await pull.codex.findings(['P1', 'P2'])
  await at(20 * MINUTE)
  await pull.push()
  for (const thread of pull.state.threads) {
    await pull.reply(thread, 'alice', 'Fixed.')
    await pull.resolve(thread)
  }
  await build(20 * MINUTE)
  await pull.codex.thumbsUp()
  await at(60 * MINUTE)
  await pull.approve('rita')
  await at(120 * MINUTE)
  if (pull.merges.length !== 1) throw new Error('The pull request did not merge once')
  return pull
}
