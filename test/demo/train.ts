/** Runs that overlap, a flake and a culprit. What it tells comes from GitHub's records and the Worker's API. */

import type { World } from '../github/index.ts'
import type { Status, WatchedPull } from '../harness/pull.ts'
import { eventually } from '../harness/pull.ts'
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
    train: { enabled: true, batch: 1 },
  }
  const repo = await world.repo({ policy: { mode: 'merge', merge }, quirks: { conflicts: true } })
  let hasFlaked = false
  const membersOf = (sha) => world.hub.commits.get(sha).message.split('\n')[0].replace(/^.*: /, '')
  const describe = (sha) =>
    membersOf(sha).includes('#') ? `main with ${membersOf(sha)}` : 'main alone'
  // The first runs are held until all four are going, so that they overlap however slow the machine is.
  const takesMs = ({ branch, sha }) => {
    if (branch === 'main') return 300
    const going = trainRuns().filter(({ result }) => !result).length
    say('CI', `starts on ${branch}, which is ${describe(sha)}. Runs going: ${going}.`)
    return trainRuns().length <= CHANGES.length ? Infinity : 300
  }
  const trainRuns = () => repo.ciRuns.filter(({ branch }) => branch !== 'main')
  const judge = (tree, { branch, sha }) => {
    if (branch === 'main') return passes(tree)
    const flakes = !hasFlaked && membersOf(sha) === '#1'
    hasFlaked ||= flakes
    const result = flakes ? 'flakes' : passes(tree) ? 'passes' : 'fails'
    say('CI', `${result} on ${describe(sha)}.`)
    return result === 'passes'
  }
  repo.runCi({
    passes: judge,
    takesMs,
    pulls: false,
    branches: ['main', 'clearhead/train/**'],
  })

  const pulls = []
  for (const [title, path] of CHANGES) {
    const pull = await repo.open({ title, files: [path], ci: 'green' })
    say('alice', `opens #${pull.number}, "${title}". CI passes on ${short(pull.sha)}.`)
    pulls.push(pull)
  }
  // A pull request that contains the tip would need no run.
  await repo.push({ files: ['NOTES.md'] })
  say('rita', 'approves all four. Nobody has noticed that #4 calls the function that #2 renames.')
  // One at a time, so that they board in order and #4 is the one to be blamed.
  for (const pull of pulls) {
    await pull.approve('rita')
    await pull.until(hasBoarded, { timeout: 60_000 })
  }
  await eventually(() => trainRuns().length === CHANGES.length, { timeout: 60_000 })
  const [first, ...others] = trainRuns()
  await first.finish()
  await pulls[0].until('merged', { timeout: 60_000 })
  say('Clearhead', 'tried #1 again, and blames nobody for the flake. The longer runs still count.')
  for (const run of others) await run.finish()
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
