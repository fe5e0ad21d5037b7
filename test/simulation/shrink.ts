import type { History } from './history.ts'
import { play } from './play.ts'

/** The histories that are one simplification away. Time is kept, so that races stay in place. */
function* simpler(history: History): Generator<History> {
  const { steps, setup } = history
  for (let index = steps.length - 1; index >= 0; index--) {
    const rest = steps.map((step, other) =>
      other === index + 1 ? { ...step, after: step.after + (steps[index]?.after ?? 0) } : step,
    )
    yield { ...history, steps: rest.toSpliced(index, 1) }
  }
  for (const list of ['ci', 'reviews', 'trainCi', 'baseCi', 'updateCi']) {
    if (setup[list]?.[0])
      yield { ...history, setup: { ...setup, [list]: setup[list].slice(0, -1) } }
  }
  const optional = {
    quirks: Object.keys(setup.quirks),
    rules: ['strict', 'queue', 'closed', 'noWorkflows', 'statuses', 'everyBranch', 'leftRed'],
    policy: [
      'extends',
      'codex',
      'secondRead',
      'optIn',
      'pauseOnRed',
      'dependsOn',
      'outsidersMerge',
    ],
  }
  for (const [group, keys] of Object.entries(optional)) {
    for (const key of keys.filter((name) => setup[group][name])) {
      yield { ...history, setup: { ...setup, [group]: { ...setup[group], [key]: undefined } } }
    }
  }
}

/** Takes away whatever the same kind of violation does not need. */
export async function shrink(history: History, kind: string): Promise<History> {
  for (const candidate of simpler(history)) {
    if ((await play(candidate)).violation?.kind === kind) return shrink(candidate, kind)
  }
  return history
}
