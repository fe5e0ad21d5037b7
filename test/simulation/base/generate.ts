// Each history opens a few pull requests at about the same time, and draws on one or two themes.
import { fault, type Move, weather } from '../generate.ts'
import { Random } from '../random.ts'
import {
  type BaseHistory,
  type BaseMoment,
  type BaseSetup,
  type BaseStep,
  type Opening,
  type Outcome,
  OWNER,
  type Work,
} from './history.ts'

const oneOf = (r: Random, ...moves: Move[]) => r.pick(...moves)
const maybe = (r: Random, probability: number) => r.chance(probability) || undefined
const forgery = (r: Random) => r.pick('status', 'other branch', 'other event')
const line = (r: Random): Work => `line ${r.pick(0, 0, 1, 3)}`
const change = (r: Random) =>
  oneOf(
    r,
    ['push', r.pick('plain', 'clash'), r.chance(0.5)],
    ['command', 'rita', 'hold'],
    ['label'],
    r.pick<Move>(['close'], ['toDraft'], ['rebase']),
  )

const THEMES = {
  members: change,
  unheard: () => ['wait'],
  foreign: (r) =>
    oneOf(
      r,
      ['moveBase', r.pick('plain', 'clash', line(r))],
      r.pick<Move>(['mergeByHand'], ['mergeByHand'], ['keepMovingBase', r.between(2, 5)]),
      ['tamper', r.pick('train', 'scratch'), 'push'],
      ['tamper', r.pick('train', 'train', 'scratch'), r.pick('push', 'delete', 'delete')],
    ),
  forgery: (r) => ['forgeOnTrain', forgery(r)],
  flakes: (r) =>
    oneOf(r, ['rerunTrain'], ['command', r.pick('author', OWNER, 'stranger-2'), 'retry']),
  outage: (r) => ['outage', r.between(3000, 45_000)],
  filters: (r) => oneOf(r, ['rerunTrain'], ['wait']),
  freezes: (r) =>
    oneOf(
      r,
      ['deploy', r.pick('expires', 'lifted'), r.between(2000, 90_000)],
      ['deploy', r.pick('expires', 'lifted'), r.between(2000, 90_000)],
      ['command', r.pick('rita', 'rita', OWNER), 'freeze We are deploying.'],
      ['command', r.pick('rita', 'rita', 'stranger-2'), 'freeze'],
      ['command', r.pick('rita', 'rosa', 'stranger-2', OWNER), 'unfreeze'],
      r.pick<Move>(['override'], ['command', 'rita', 'freeze']),
    ),
  red: (r) =>
    oneOf(
      r,
      ['moveBase', 'poison'],
      ['moveBase', 'poison'],
      ['forgeOnBase', r.pick('other branch', 'other event'), r.pick('green', 'green', 'red')],
      r.pick<Move>(['mendBase'], ['override'], ['rebase']),
    ),
  order: (r) => oneOf(r, ['close'], ['command', 'rita', 'hold'], ['label'], ['mergeByHand']),
  skew: (r) => oneOf(r, ['approve'], weather(r)),
} satisfies Record<string, (r: Random) => Move>

type Theme = keyof typeof THEMES

const TRAIN_THEMES: Theme[] = [
  'members',
  'members',
  'unheard',
  'foreign',
  'foreign',
  'forgery',
  'flakes',
  'flakes',
  'outage',
  'filters',
  'skew',
]
const OTHER_THEMES: Theme[] = ['freezes', 'red', 'order']

function setupOf(r: Random, themes: Theme[], pulls: number): BaseSetup {
  const has = (theme: Theme) => themes.includes(theme)
  const train = themes.some((theme) => TRAIN_THEMES.includes(theme))
    ? r.chance(0.93)
    : r.chance(0.4)
  const strict = maybe(r, train ? 0.04 : 0.3)
  const lag = (most: number) => (r.chance(0.15) ? r.between(500, most) : undefined)
  const outcome = (...hows: Outcome['how'][]) => ({
    how: r.pick(...hows),
    ms: r.between(500, 20_000),
  })
  const troubled = has('flakes') || has('forgery')
  const filtered = has('filters') || undefined
  return {
    policy: {
      approvals: r.pick(0, 0, 1),
      method: has('skew') ? r.pick('squash', 'rebase') : r.pick('squash', 'merge', 'rebase'),
      settle: r.pick(0, 0, 0, 3),
      train: train ? r.pick(1, 1, 1, 2, 8, 8) : undefined,
      parallel: r.pick(1, 2, 4, 4, 4),
      pauseOnRed: maybe(r, has('red') ? 0.85 : 0.2),
      dependsOn: maybe(r, has('order') ? 0.9 : 0.3),
      updateBranch: maybe(r, strict ? 0.9 : 0.05),
      outsidersMerge: maybe(r, 0.5),
    },
    rules: {
      required: strict || r.chance(0.4) ? ['ci', ...r.pick([], ['clearhead'])] : [],
      strict,
      closed: maybe(r, 0.02),
      noWorkflows: maybe(r, 0.2),
      statuses: filtered ? undefined : maybe(r, has('forgery') ? 0.35 : 0.1),
      filtered,
      everyBranch: maybe(r, 0.08),
      leftRed: maybe(r, 0.3),
    },
    quirks: {
      unknownMs: lag(8000),
      checkLagMs: lag(5000),
      mergeLagMs: lag(40_000),
      skewedLandings: has('skew') ? [r.between(1, pulls)] : undefined,
    },
    latency: r.pick(60, 150, 600),
    trainCi: r.list(troubled || filtered ? 2 : 0, troubled || filtered ? 4 : 2, () => {
      if (filtered) return outcome('honest', 'flaky', 'skipped')
      if (!troubled) return outcome('honest')
      return r.chance(0.25)
        ? outcome('hung', 'silent', 'skipped')
        : outcome('honest', 'flaky', 'flaky')
    }),
    baseCi: r.list(0, 2, () =>
      troubled || has('red') ? outcome('honest', 'honest', 'flaky', 'hung') : outcome('honest'),
    ),
    updateCi: strict ? r.list(0, 1, () => outcome('honest', 'flaky', 'hung')) : [],
  }
}

function openingOf(
  r: Random,
  index: number,
  pulls: number,
  themes: Theme[],
  clashing: boolean,
): Opening {
  const fork = maybe(r, 0.12)
  const rare = r.pick<Work>('deep', 'workflow', line(r), line(r), line(r))
  const usual = r.chance(0.25) ? rare : 'plain'
  const work = themes.includes('red') && r.chance(0.3) ? 'fix' : usual
  // One more than there are pull requests is a dependency that is missing.
  const dependency = () => r.between(1, r.chance(0.2) ? pulls + 1 : Math.max(index, 1))
  const depends = r.chance(themes.includes('order') ? 0.6 : 0.04) && (index > 0 || r.chance(0.2))
  return {
    author: fork && r.chance(0.7) ? 'stranger' : r.pick('alice', 'bob'),
    work: clashing && r.chance(0.6) ? 'clash' : work,
    fork,
    onTopOf: index > 0 && r.chance(0.08) ? r.between(0, index - 1) : undefined,
    dependsOn: depends ? [...new Set(r.list(1, 2, dependency))] : undefined,
    urgent: maybe(r, 0.2),
    unapproved: maybe(r, fork ? 0.4 : 0.05),
    behind: maybe(r, 0.7),
    ciMs: r.chance(0.85) ? 0 : r.between(0, 12_000),
  }
}

/** A longer run passes after the first has failed twice, or skips the check that failed. Chance seldom does that. */
function outliveFailures(setup: BaseSetup) {
  const quick: Outcome = { how: 'flaky', ms: 1500 }
  const slow: Outcome = { how: 'honest', ms: 20_000 }
  Object.assign(setup.policy, { train: 1, parallel: 4 })
  setup.trainCi = setup.rules.filtered
    ? [quick, { how: 'skipped', ms: 8000 }, slow, slow]
    : [quick, slow, slow, quick]
}

export function generateBase(seed: number): BaseHistory {
  const r = new Random(seed)
  const themes = r.list(1, 2, () => r.pick(...TRAIN_THEMES, ...OTHER_THEMES, 'freezes', 'red'))
  const pulls = r.pick(2, 2, 2, 2, 2, 2, 3, 3, 3, r.pick(3, 4, 5))
  const setup = setupOf(r, themes, pulls)
  const clashing = r.chance(0.2)
  // A forged result matters most where the real one never comes.
  if (themes.includes('forgery') && r.chance(0.35)) setup.trainCi[0].how = 'silent'
  if (
    seed % 8 === 5 &&
    setup.policy.train &&
    themes.some((one) => one === 'flakes' || one === 'filters')
  )
    outliveFailures(setup)
  const steps: BaseStep[] = []
  const add = (
    after: number,
    [verb, ...args]: Move,
    ambush?: BaseStep['ambush'],
    pull = r.between(0, pulls - 1),
  ) => steps.push({ after, verb, pull, args, ambush })

  const duringBatch = ([verb, which]: Move) => {
    const landing: BaseMoment[] = ['landing', 'landed']
    let moments = setup.policy.train
      ? [...landing, 'building', 'published', 'published', 'tested']
      : landing
    if (verb === 'forgeOnTrain') moments = ['published', 'published', 'tested']
    if (verb === 'tamper') moments = which === 'scratch' ? ['building'] : ['published', 'tested']
    if (verb === 'outage' || verb === 'keepMovingBase') moments = ['published']
    if (verb === 'rerunTrain') moments = ['tested']
    const moment = r.pick(...moments) as BaseMoment
    const skip = r.between(0, moment === 'building' ? 3 : r.pick(0, 0, 1))
    const delay = moment === 'published' ? r.between(0, 3000) : undefined
    return { moment, skip, stall: r.pick(0, 0, 1500), delay }
  }
  const trouble = () => {
    if (r.chance(0.5)) {
      const move = fault(r)
      return r.chance(0.6) ? add(0, move, duringBatch(move)) : add(0, move)
    }
    const what = r.pick('base', 'base', 'object', 'all')
    const moment = what === 'object' ? 'await' : 'base-await'
    const anywhere = { moment, skip: r.between(0, r.pick(40, 150, 400)), stall: 0 } as const
    add(0, ['restart', what], r.chance(0.7) ? anywhere : duringBatch(['restart']))
  }

  if (r.chance(0.15)) add(0, weather(r))
  if (themes.includes('red') && r.chance(0.4)) add(0, ['moveBase', 'poison'])
  r.list(0, 2, trouble)
  if (themes.includes('unheard')) {
    // The last member changes while CI runs, when no pass is due, and no webhook says so.
    setup.trainCi[0] = { how: 'honest', ms: 4000 }
    setup.policy.train &&= 8
    const ambush = { moment: 'published', skip: 0, stall: 0, delay: 2500 } as const
    add(0, ['webhooks', 'lose', 1, 1], ambush)
    add(0, ['onLastMember', ...change(r)], ambush)
  }
  const timed: Move[] = []
  for (let left = r.between(1, 3); left > 0; left--) {
    const theme = r.pick(...themes)
    const move: Move = THEMES[theme](r)
    const onTrain = ['forgeOnTrain', 'tamper', 'rerunTrain'].includes(move[0])
    if (!onTrain && r.chance(OTHER_THEMES.includes(theme) ? 0.7 : 0.2)) {
      timed.push(move)
      continue
    }
    const ambush = duringBatch(move)
    if (r.chance(0.4)) add(0, ['webhooks', 'lose', 1, r.pick(1, 4, 30)], ambush)
    add(0, move, ambush)
  }
  for (let index = 0; index < pulls; index++) {
    const opening = openingOf(r, index, pulls, themes, clashing)
    add(r.between(0, index > 0 && r.chance(0.2) ? 8000 : 100), ['open', opening], undefined, index)
  }
  for (const move of timed) add(r.between(0, r.pick(300, 3000, 10_000)), move)
  for (let pull = 0; pull < pulls; pull++) {
    const after = pull === 0 ? r.between(15_000, 45_000) : 0
    add(after, r.chance(0.85) ? ['putRight'] : ['wait'], undefined, pull)
  }
  // These come from the seed and not from the random stream, so that the known seeds keep their histories.
  for (const { verb, args } of steps)
    if (verb === 'tamper' && args.join() === 'scratch,push')
      args[1] = ['push', 'head', 'conflict'][seed % 3]
  return { kind: 'base', seed, setup, steps }
}
