// Starts some histories of one pull request with a plot about 👍s, an outage or a stand-in. The history's own steps follow.
// The plots have a random stream of their own, so that a history without one stays as it was.
import type { Move } from './generate.ts'
import type { Answer, History, Policy } from './history.ts'
import { RABBIT } from './machines.ts'
import { Random } from './random.ts'

interface Plot {
  /** Codex's first answers, with the seconds that each takes. */
  answers: [Answer, number][]
  /** Each after so many seconds. CI fails until the last push among them. */
  moves: [number, ...Move][]
  habits?: Partial<Policy['codex']>
}

const push = (after: number, by = 'author'): Plot['moves'][number] => [after, 'push', by]
const askAgain: Plot['moves'][number] = [1, 'askCodex', 'author']

const THUMBS: Plot[] = [
  {
    answers: [
      ['thumbs-up', 8],
      ['thumbs-up', 8],
    ],
    moves: [push(45)],
  },
  {
    answers: [
      ['thumbs-up', 8],
      ['thumbs-up', 8],
      ['thumbs-up', 8],
    ],
    moves: [push(45), push(45)],
  },
  // In each of these, an earlier review answers after the last push, whose own review never does.
  {
    answers: [
      ['thumbs-up', 6],
      ['thumbs-up', 60],
      ['nothing', 0],
    ],
    moves: [askAgain, push(40)],
  },
  {
    answers: [
      ['mixed', 6],
      ['thumbs-up', 60],
      ['nothing', 0],
    ],
    moves: [askAgain, push(40)],
  },
  {
    answers: [
      ['thumbs-up', 50],
      ['thumbs-up', 100],
      ['nothing', 0],
    ],
    moves: [push(40), push(40)],
  },
  {
    answers: [
      ['echo', 60],
      ['nothing', 0],
    ],
    moves: [push(45)],
  },
]

const OUTAGES: Plot[] = [
  {
    answers: [
      ['quota', 3],
      ['thumbs-up', 8],
    ],
    moves: [],
  },
  {
    answers: [
      ['nothing', 0],
      ['quota', 3],
    ],
    moves: [],
  },
]

function standInPlots(r: Random): Plot[] {
  const habits = { standIn: [] }
  const provoked = (how: string): Plot => ({
    answers: [['named', 60]],
    moves: [[2, 'provokeCodex', how, r.pick('author', 'author', 'stranger')]],
    habits,
  })
  return [
    { answers: [['quota', 3]], moves: [], habits },
    { answers: [[r.pick('nothing', 'P1'), 40]], moves: [], habits },
    provoked('pause'),
    provoked('dictate'),
    provoked('flood'),
    { answers: [['named', 3]], moves: [push(10)], habits: { ...habits, deaf: true } },
    {
      answers: [
        ['quota', 3],
        ['quota', 3],
      ],
      moves: [push(10, RABBIT)],
      habits,
    },
    {
      answers: [
        ['quota', 3],
        ['named', 8],
      ],
      moves: [push(20)],
      habits: { standIn: ['finding'] },
    },
  ]
}

export function withBotPlot(history: History): History {
  const r = new Random(history.seed + 2_000_003)
  const { setup, steps } = history
  const { policy } = setup
  const [opening, another] = steps.filter(({ verb }) => verb === 'open')
  if (!policy.codex) return history
  if (another || policy.resolveFixed || policy.sameFiles || r.chance(0.4)) return history

  const { answers, moves, habits } = r.pick(...THUMBS, ...OUTAGES, ...standInPlots(r))
  Object.assign(policy.codex, { onPush: true, proceed: false, withdraws: r.chance(0.7) }, habits)
  policy.approvals = 0
  Object.assign(opening.args[0] as object, { external: true, fork: undefined })
  setup.reviews.unshift(...answers.map(([answer, seconds]) => ({ answer, ms: seconds * 1000 + 1 })))
  const pushes = moves.filter(([, verb]) => verb === 'push')
  setup.ci = [
    ...pushes.map(() => ({ colour: 'red' as const, ms: 1000 })),
    { colour: 'green', ms: 1000 },
    ...setup.ci,
  ]
  const added = moves.map(([seconds, verb, ...args]) => ({
    after: seconds * 1000,
    verb,
    pull: 0,
    args,
  }))
  const next = steps.indexOf(opening) + 1
  // Most plots get the time to play out before anything else happens.
  if (r.chance(0.75)) added.push({ after: 135_000, verb: 'moveBase', pull: 0, args: [] })
  steps.splice(next, 0, ...added)
  return history
}
