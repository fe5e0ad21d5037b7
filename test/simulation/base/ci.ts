// What each kind of work changes, and CI as a function of the tree.
import type { Tree } from '../../github/index.ts'
import type { CiRun } from '../../github/tester/runner.ts'
import { BASE, checksOf, type Outcome, TRAIN_PREFIX, type Work } from './history.ts'
import type { BaseStage } from './stage.ts'

export const POISON = 'poison.ts'
export const WORKFLOW = '.github/workflows/ci.yml'
export const BASE_FILES = {
  'list.txt': '0\n1\n2\n3\n4\n',
  [WORKFLOW]: 'on: [push, pull_request]\n',
}

export function filesOf(work: Work, name: string, tree: Tree): Record<string, string | null> {
  const text = `${name}\n`
  if (work === 'workflow') return { [WORKFLOW]: `${tree.get(WORKFLOW)}# ${text}` }
  if (work === 'fix' && tree.has(POISON)) return { [POISON]: null }
  if (!work.startsWith('line')) return { [`${work}/${name}.ts`]: text }
  const lines = String(tree.get('list.txt')).split('\n')
  return { 'list.txt': lines.with(Number(work.slice(5)), name).join('\n') }
}

/** What makes a tree fail. Any two files in `clash/` do, and one in `deep/` does only on a push. */
export function culprits(tree: Tree, event = 'push') {
  const within = (folder: string) => [...tree.keys()].filter((path) => path.startsWith(folder))
  return [
    ...within(POISON),
    ...within('clash/').slice(1),
    ...(event === 'push' ? within('deep/') : []),
  ]
}

export const isSound = (tree: Tree, event?: string) => culprits(tree, event).length === 0

export function startCi(stage: BaseStage) {
  const { repo, clock, chaos, outcomes } = stage
  const { trainCi, baseCi, updateCi, rules } = stage.history.setup
  const scripts = { train: [...trainCi], base: [...baseCi], update: [...updateCi] }

  function scriptOf({ branch, sha }: CiRun) {
    if (stage.calm) return []
    if (branch.startsWith(TRAIN_PREFIX)) return scripts.train
    if (branch === BASE) return scripts.base
    const updated = repo.pulls.some(
      ({ head }) => head.sha === sha && head.cause === 'update-branch',
    )
    return updated ? scripts.update : []
  }

  repo.runCi({
    checks: checksOf(rules),
    statusesBy: rules.statuses ? 'buildkite[bot]' : undefined,
    branches(branch) {
      if (!branch.startsWith(TRAIN_PREFIX)) return branch === BASE || !!rules.everyBranch
      if (stage.calm || scripts.train[0]?.how !== 'silent') return true
      scripts.train.shift()
      chaos.count('CI: silent')
      return false
    },
    takesMs(run) {
      const outcome = scriptOf(run).shift() ?? { how: 'honest', ms: stage.ciMs }
      outcomes.set(run, outcome)
      if (outcome.how !== 'honest') chaos.count(`CI: ${outcome.how}`)
      return outcome.how === 'hung' ? Infinity : outcome.ms
    },
    passes(tree, run, check) {
      const { from = Infinity, until = 0 } = stage.outage ?? {}
      const isDown = run.event === 'push' && from <= clock.now() && run.startedAt < until
      if (isDown && outcomes.get(run)?.how !== 'flaky') outcomes.set(run, { how: 'down', ms: 0 })
      const { how } = outcomes.get(run) as Outcome
      const result = !isDown && how !== 'flaky' && isSound(tree, run.event)
      if (check === 'e2e' && run.event !== 'push') return 'skipped'
      if (check === 'ci' && run.event === 'push' && rules.filtered) return true
      stage.log('ci', { branch: run.branch, sha: run.sha, how, result })
      if (run.branch.startsWith(TRAIN_PREFIX)) {
        stage.oracle.batches.tested(run)
        clock.after(0, () => chaos.reach('tested', undefined))
      }
      return how === 'skipped' && !rules.statuses ? 'skipped' : result
    },
  })
}
