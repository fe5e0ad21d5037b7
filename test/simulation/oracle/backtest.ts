// Once a history has ended, `clearhead backtest` must agree with the Worker, or say that it cannot know.
import { backtest } from '../../../src/cli/backtest/run.ts'
import { PullReader } from '../../../src/cli/explain/reader.ts'
import { GitHub } from '../../../src/github/client/client.ts'
import type { Pull } from '../../github/index.ts'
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
  for (const pull of repo.pulls.filter(({ merges }) => merges[0])) {
    const { number } = pull
    const [receipt] = query("select body from receipts where number = ? and kind = 'outcome'", [
      number,
    ])
    const { outcome } = JSON.parse(receipt.body)
    await clock.run(Math.max(0, (repo.faults.limit?.until ?? 0) - clock.now()))
    let reading = true
    const read = reader.read({ owner, repo: name, number }).finally(() => {
      reading = false
    })
    while (reading) await clock.run(1000)
    const { held, gates } = backtest(await read)
    const agrees = held === (outcome === 'raced' || outcome === 'around')
    if (held === null) words.push('cannot know')
    else if (agrees) words.push('agrees')
    else if (!held && lostAnObstacle(stage, pull)) words.push('obstacle erased')
    else if (held && lostABotsText(stage, pull)) words.push("bot's text erased")
    else if (held && lostAThumb(pull)) words.push('thumbs-up erased')
    else if (held && gates.every(({ id }) => id === 'findings') && lostItsEyes(stage, pull))
      words.push('eyes erased')
    else if (held && oracle.excused.includes('changed after the last read'))
      words.push('changed during the merge call')
    else if (held && gates.every(({ id }) => id === 'ci') && wasRunning(pull))
      words.push('CI running at the merge')
    else {
      const said = held ? `held: ${gates.map(({ reason }) => reason).join(' ')}` : 'not held'
      oracle.report(
        'backtest disagrees',
        `#${number} was ${outcome}, and the backtest says ${said}`,
      )
    }
  }
  return words
}

/** A backtest counts that as held. A merge is `raced` only by a failure. */
function wasRunning({ state, merges: [merge] }: Pull) {
  return state.repo.checkRuns.some(
    ({ name, suite, startedAt, completedAt = Infinity }) =>
      name !== 'clearhead' &&
      suite.sha === merge.sha &&
      startedAt <= merge.at &&
      completedAt > merge.at,
  )
}

/** A stated limit: a backtest does not see what a bot had written before someone else changed it, or a deleted request to it. */
const lostABotsText = ({ bots, deeds }: Stage, pull: Pull) =>
  deeds.requests.some((request) => request.pull === pull && request.deleted) ||
  bots.reviews.some((review) => review.pull === pull && review.progress?.tampered)

/** A stated limit: a bot that renews its 👍 after the merge deletes the one that cleared it. */
function lostAThumb({ verdicts, state, merges: [merge] }: Pull) {
  const earlier = ({ id }: { id: number }) => id < merge.id
  return (
    verdicts.some((verdict) => verdict.kind === 'thumbs-up' && earlier(verdict)) &&
    !state.reactions.some((reaction) => reaction.content === '+1' && earlier(reaction))
  )
}

/** A stated limit: the bot had timed out, and has since removed the 👀 from which that time was counted. */
function lostItsEyes({ codex, policy }: Stage, pull: Pull) {
  const [{ at }] = pull.merges
  const spans = ({ began, ended = 0 }) => began < at && ended > at
  return policy.codex?.proceed && codex.reviews.some((one) => one.pull === pull && spans(one))
}

/** A stated limit: GitHub shows no label under an earlier name, and no text that was erased. */
function lostAnObstacle({ deeds, remarks }: Stage, pull: Pull) {
  const acts = deeds.obstacles.flatMap((obstacle) => (obstacle.pull === pull ? obstacle.acts : []))
  const stands = ({ id, body }: Stage['remarks'][number]) =>
    pull.state.comments.some((comment) => comment.id === id && comment.body === body)
  return (
    acts.some(({ kind }) => kind === 'rename' || kind === 'edit' || kind === 'delete') ||
    remarks.some((remark) => remark.pull === pull && !stands(remark))
  )
}
