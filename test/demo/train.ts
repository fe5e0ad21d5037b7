/** A batch that fails, is halved and lands. What it tells comes from GitHub's records and the Worker's API. */
import type { World } from '../github/index.ts'
import type { WatchedPull } from '../harness/pull.ts'
import { say as aloud, bold, dim, short, tell as tellAloud } from './narrator.ts'

const CHANGES = [
  ['Add a search box', 'src/search.ts'],
  ['Rename getUser to findUser', 'src/users.ts'],
  ['Speed up the cart', 'src/cart.ts'],
  ['Greet people with getUser', 'src/greeting.ts'],
]

/** Each of the two passes alone. Together, one calls a function that the other has renamed. */
const passes = (tree) => !(tree.has('src/users.ts') && tree.has('src/greeting.ts'))

export async function playTrain(world: World<WatchedPull>, say = aloud, tell = tellAloud) {
  const merge = { settle_seconds: 0, train: { enabled: true, batch: CHANGES.length } }
  const repo = await world.repo({ policy: { mode: 'merge', merge }, quirks: { conflicts: true } })
  const judge = (tree, { branch, sha }) => {
    const members = world.hub.commits.get(sha).message.split('\n')[0].replace(/^.*: /, '')
    if (branch !== 'main')
      say('CI', `${passes(tree) ? 'passes' : 'fails'} on ${branch}, which holds ${members}.`)
    return passes(tree)
  }
  repo.runCi({ passes: judge, takesMs: 300, pulls: false })
  say('', '')
  say(bold('A train'), dim(`in ${repo.fullName}: four that are green apart, and two of them clash`))

  const pulls = []
  for (const [title, path] of CHANGES) {
    const pull = await repo.open({ title, files: [path], ci: 'green' })
    say('alice', `opens #${pull.number}, "${title}". CI passes on ${short(pull.sha)}.`)
    pulls.push(pull)
  }
  await Promise.all(pulls.map((pull) => pull.approve('rita')))
  say('rita', 'approves all four.')
  const culprit = pulls.at(-1)
  for (const pull of pulls.slice(0, -1)) {
    await pull.until('merged', { timeout: 60_000 })
    say('Clearhead', `merged #${pull.number}, pinned to ${short(pull.merges[0].sha)}.`)
  }
  const status = await culprit.until('blocked', { timeout: 60_000 })
  say('Clearhead', `has found the culprit, #${culprit.number}.`)
  tell(status)
  const red = repo.ciRuns.filter(({ branch, result }) => branch === 'main' && result === 'failure')
  say('GitHub', `saw CI fail on main ${red.length} times.`)
  return repo
}
