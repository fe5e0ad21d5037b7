/** Finds what the train's scratch branches start, although their commits say `[skip ci]`. */
import { list } from '../../text/words.ts'
import { type Problem, warning } from '../setup.ts'
import type { TrainSetup } from './read.ts'

const SCRATCH = 'clearhead/scratch/**'

export function* scratchProblems(
  { workflows, builders }: TrainSetup,
  editUrl: (path: string) => string | undefined,
): Generator<Problem> {
  for (const { path, events, jobs } of workflows) {
    const started = events.filter((event) => event === 'create' || event === 'delete')
    // A condition that names the train's branches, or tags, is taken to leave the branches out.
    const open = jobs.filter(
      ({ condition, needs }) => !needs && !/clearhead\/|'tag'/.test(condition),
    )
    if (started.length === 0 || open.length === 0) continue
    const problem = warning(
      'train-scratch-workflow',
      `${path} runs on ${list(started)}, which [skip ci] does not stop. So the scratch branch and the branch of each run of the train start it.`,
      `Give ${list(open.map(({ id }) => id))} this condition.`,
    )
    const lines = [`if: "!startsWith(github.event.ref, 'clearhead/')"`]
    yield { ...problem, lines, url: editUrl(path) }
  }
  if (builders.length > 0) {
    yield warning(
      'train-scratch-builds',
      `${list(builders)} may build each push to the train's scratch branches, although those commits say [skip ci].`,
      `Turn off builds of '${SCRATCH}' there, and on any other host that builds every branch.`,
    )
  }
}
