// Once a history has ended, `clearhead backtest` must agree with the Worker, or say that it cannot know.
import { backtest } from '../../../src/cli/backtest/judge.ts'
import { PullReader } from '../../../src/cli/explain/reader.ts'
import { GitHub } from '../../../src/github/client/client.ts'
import { query } from '../platform/database.ts'
import type { Stage } from '../stage.ts'

/** Gives a word for each merge that was compared. */
export async function compareBacktest(stage: Stage) {
  const { world, repo, clock, oracle, history } = stage
  // A backtest judges by today's policy. To save time, only one history in four is compared.
  if (stage.policy !== history.setup.policy || history.seed % 4 !== 1) return []
  const connection = { apiUrl: 'https://api.github.com', fetch: world.fetch, now: clock.now }
  const reader = new PullReader(
    new GitHub(connection, { token: async () => world.userToken('olga') }),
  )
  const [owner, name] = repo.fullName.split('/')
  const words: string[] = []
  for (const { number } of repo.pulls.filter(({ merges }) => merges[0])) {
    const [receipt] = query("select body from receipts where number = ? and kind = 'outcome'", [
      number,
    ])
    const { outcome } = JSON.parse(receipt.body)
    let reading = true
    const read = reader.read({ owner, repo: name, number }).finally(() => {
      reading = false
    })
    while (reading) await clock.run(1000)
    const { held, gates } = backtest(await read)
    words.push(held === null ? 'cannot know' : 'agrees')
    if (held === null || held === (outcome === 'raced' || outcome === 'around')) continue
    const said = held ? `held: ${gates.map(({ reason }) => reason).join(' ')}` : 'not held'
    oracle.report('backtest disagrees', `#${number} was ${outcome}, and the backtest says ${said}`)
  }
  return words
}
