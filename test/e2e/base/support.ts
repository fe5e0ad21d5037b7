import { beforeEach } from 'vitest'
import { treeId } from '../../github/state/trees.ts'
import { Receiver } from '../../harness/receiver.ts'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'

export const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000]
export const CI_TAKES = 5 * MINUTE

/** CI fails on a tree that holds `broken.ts`, or both `left.ts` and `right.ts`. */
export const passes = (tree) =>
  !tree.has('broken.ts') && !(tree.has('left.ts') && tree.has('right.ts'))

export function useBase() {
  const receiver = new Receiver()
  const stage = useVirtualClearhead({
    bindings: { NOTIFY_URL: Receiver.url },
    hosts: receiver.hosts,
  })
  const { world, wait } = stage
  beforeEach(() => receiver.reset())

  /** A repository whose CI follows its trees. Pull requests report their own CI, so they start green. */
  async function repoWith(merge, { ci = {}, policy = {}, ...options } = {}) {
    const repo = await world.repo({
      policy: { mode: 'merge', merge: { settle_seconds: 0, ...merge }, ...policy },
      quirks: { conflicts: true },
      ...options,
    })
    repo.runCi({
      passes,
      takesMs: CI_TAKES,
      pulls: false,
      branches: ['main', 'clearhead/**'],
      ...ci,
    })
    return repo
  }

  /** Opens one pull request for each file, moves the base past them, and approves them all at once. */
  async function cleared(repo, ...files) {
    const pulls = []
    for (const file of files)
      pulls.push(
        await repo.open({ ci: 'green', ...(typeof file === 'string' ? { files: [file] } : file) }),
      )
    await repo.push({ files: [`notes/${pulls[0].number}.md`] })
    await wait(CI_TAKES + MINUTE)
    await Promise.all(pulls.map((pull) => pull.approve('rita')))
    await wait(30 * SECOND)
    return pulls
  }

  const heard = (event) => receiver.heard.filter((one) => one.event === event)
  return { ...stage, repoWith, cleared, heard }
}

export const trainRuns = (repo) =>
  repo.ciRuns.filter(({ branch }) => branch?.startsWith('clearhead/'))
export const ownBranches = (repo) =>
  [...repo.state.branches.keys()].filter((name) => name.startsWith('clearhead/'))
export const landed = (pulls) => pulls.filter((pull) => pull.merges[0]).map(({ number }) => number)
export const landingOrder = (pulls) =>
  pulls
    .filter((pull) => pull.merges[0])
    .sort((a, b) => a.merges[0].id - b.merges[0].id)
    .map(({ number }) => number)

/** The `base` gate of the stored decision. It wakes nothing. */
export const baseGate = async (pull) => (await pull.stored()).gates.find(({ id }) => id === 'base')

export const tipPassedOnTrain = (repo) =>
  trainRuns(repo).some(
    ({ tree, result }) => tree === treeId(repo.tip().tree) && result === 'success',
  )
