/** A batch that fails, is halved and lands. What it tells comes from GitHub's records and the Worker's API. */
import type { World } from '../github/index.ts'
import type { Status, WatchedPull } from '../harness/pull.ts'
import { say as aloud, short, tell as tellAloud } from './narrator.ts'

const CHANGES = [
  ['Add a search box', 'src/search.ts'],
  ['Rename getUser to findUser', 'src/users.ts'],
  ['Speed up the cart', 'src/cart.ts'],
  ['Greet people with getUser', 'src/greeting.ts'],
]

/** Each of the two passes alone. Together, one calls a function that the other has renamed. */
const passes = (tree) => !(tree.has('src/users.ts') && tree.has('src/greeting.ts'))

const hasBoarded = ({ state, gates }: Status) =>
  state !== 'waiting' || gates.some(({ code }) => code === 'in-line' || code === 'in-batch')

export async function playTrain(world: World<WatchedPull>, say = aloud, tell = tellAloud) {
  const merge = {
    settle_seconds: 0,
    pause_on_red: true,
    train: { enabled: true, batch: CHANGES.length },
  }
  const repo = await world.repo({ policy: { mode: 'merge', merge }, quirks: { conflicts: true } })
  const judge = (tree, { branch, sha }) => {
    const members = world.hub.commits.get(sha).message.split('\n')[0].replace(/^.*: /, '')
    const passed = passes(tree)
    if (branch === 'main') return passed
    say('CI', `${passed ? 'passes' : 'fails'} on ${branch}, which is main with ${members}.`)
    if (!passed && members.includes(' and ')) say('Clearhead', 'halves that batch.')
    return passed
  }
  repo.runCi({
    passes: judge,
    takesMs: 300,
    pulls: false,
    branches: ['main', 'clearhead/train/**'],
  })

  const pulls = []
  for (const [title, path] of CHANGES) {
    const pull = await repo.open({ title, files: [path], ci: 'green' })
    say('alice', `opens #${pull.number}, "${title}". CI passes on ${short(pull.sha)}.`)
    pulls.push(pull)
  }
  say('rita', 'approves all four. Nobody has noticed that #4 calls the function that #2 renames.')
  // One at a time, so that they board in order and #4 is the one to be blamed.
  for (const pull of pulls) {
    await pull.approve('rita')
    await pull.until(hasBoarded, { timeout: 60_000 })
  }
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
