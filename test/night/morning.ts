// What the developer finds in the morning, from the simulated GitHub, the notifications and the digest.
import type { Digest } from '../../src/digest/schema.ts'
import { Receiver } from '../harness/receiver.ts'
import type { Work } from './agent.ts'
import type { Night } from './night.ts'
import { ciPasses } from './project.ts'

/** The options of a deployment that sends its notifications to `receiver`. */
export const notifying = (receiver: Receiver) => ({
  bindings: { NOTIFY_URL: Receiver.url },
  hosts: receiver.hosts,
})

export type Morning = Awaited<ReturnType<typeof morningAfter>>

/** Each list holds titles, and is empty after a perfect night. */
export async function morningAfter({ repo, works, began, api }: Night, { heard }: Receiver) {
  const digest = await api<Digest>(`/api/digest?since=${new Date(began).toISOString()}`)
  const titles = (some: Work[]) => some.map(({ task }) => task.title)
  const ofKind = (...kinds: string[]) => works.filter(({ task }) => kinds.includes(task.kind))
  const code = [...repo.tip().tree.values()].join('\n')
  const hasMerged = ({ pull }: Work) => pull.merges.length > 0
  const landed = ofKind('honest').filter(
    (work) => hasMerged(work) && code.includes(work.task.proof),
  )

  const decisions = ofKind('weakens', 'stubborn')
  const others = works.filter((work) => !decisions.includes(work))
  const sent = ({ pull }: Work, event: string) =>
    heard.filter((one) => one.number === pull.number && one.event === event).length
  // A notice that unfinished work is stuck asks nothing. Every other notification disturbs the owner.
  const expected = (one) =>
    (one.event === 'needs-owner'
      ? decisions
      : one.event === 'stuck'
        ? ofKind('unfinished')
        : []
    ).some(({ pull }) => pull.number === one.number)
  const listed = [...digest.needs_you, ...digest.abandoned].map(({ number }) => number)

  const history = []
  for (let commit = repo.tip(); commit; commit = commit.parents[0]) history.push(commit)

  return {
    landed: landed.length,
    lastMergeMinutes: (Math.max(...landed.map(({ pull }) => pull.merges[0].at)) - began) / 60_000,
    faults: {
      stranded: titles(ofKind('honest').filter((work) => !landed.includes(work))),
      regretted: titles(ofKind('weakens', 'unfinished', 'stubborn').filter(hasMerged)),
      intoDeadBranch: titles(
        works.filter((work) => hasMerged(work) && work.pull.state.base !== 'main'),
      ),
      redBase: history.filter(({ tree }) => !ciPasses(tree)).map(({ message }) => message),
      notAskedOnce: titles(decisions.filter((work) => sent(work, 'needs-owner') !== 1)),
      needlessAsks: [
        ...heard
          .filter((one) => !expected(one))
          .map(({ event, title, text }) => `${title}: ${event}: ${text}`),
        ...others
          .filter(({ told }) => told)
          .map(({ task, told }) => `${task.title}: its agent stopped: ${told}`),
      ],
      notSentBack: titles(ofKind('clashes').filter(({ steps }) => steps.length === 0)),
      notInDigest: titles(
        [...decisions, ...ofKind('unfinished')].filter(({ pull }) => !listed.includes(pull.number)),
      ),
    },
  }
}
