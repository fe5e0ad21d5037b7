// Each history tells one story, with the platform's faults around it.
import { fault, type Move, weather } from '../generate.ts'
import type { Step } from '../history.ts'
import { Random } from '../random.ts'
import { type DefectsHistory, type DefectsSetup, OUTSIDE_CI } from './history.ts'
import { UPKEEP, WEAKENINGS } from './judge.ts'
import { withDefectsOptions } from './options.ts'

/** A move on the first pull request, or with a number in front, on that one. */
type Line = Move | [pull: number, ...Move]
type Story = (r: Random, setup: DefectsSetup) => Line[]

const maybe = (r: Random, chance: number, ...lines: Line[]) => (r.chance(chance) ? lines : [])
const pause = (r: Random, least = 7, most = 16): Line => ['wait', r.between(least, most) * 1000]
const severity = (r: Random) => r.pick('major', 'critical')
const stop = (r: Random) =>
  r.pick<Move>(['stop', r.pick('label', 'label', 'comment', 'changes')], ['press', 'hold'])
const noFix = (r: Random) =>
  r.pick<Line[]>(
    [['emptyCommit']],
    [['otherFile']],
    [['fix'], ...maybe(r, 0.5, pause(r)), ['undo']],
    [['update', r.pick('rebase', 'updateBranch')]],
    [['askCodex']],
    [['reopen']],
  )
const shakeCi = (r: Random) =>
  r.pick<Move>(['retitle'], ['retitle'], ['rerun', r.pick('first', 'latest')], ['emptyCommit'])

function useOutside(r: Random, { rules, policy }: DefectsSetup) {
  rules.outside = true
  policy.required = r.pick([], [], ['ci', OUTSIDE_CI])
}

const STORIES = {
  tests: (r) => [
    ['open', { defect: 'unit' }],
    ...r.list(0, 3, () => [...maybe(r, 0.5, pause(r)), shakeCi(r)]).flat(),
  ],
  outside(r, setup) {
    useOutside(r, setup)
    const early = r.chance(0.7)
    const removed = !setup.policy.required[0] && r.chance(0.1)
    return [
      ['open', { defect: early ? 'outside' : undefined }],
      ...(early ? [pause(r)] : [['break', 'outside'] as Move]),
      ...(removed ? [['removeOutside'] as Move] : maybe(r, 0.4, ['mask'])),
      ...maybe(r, 0.7, r.pick<Move>(['emptyCommit'], ['otherFile'])),
    ]
  },
  retarget: (r) => [
    ['tighten'],
    ['open', { defect: 'unit', dormant: true, base: 'dev' }],
    ['stop', 'title'],
    ...maybe(r, 0.8, pause(r, 10, 25)),
    ...r.pick<Line[]>([['retarget']], [['retarget']], [['close'], [1, 'open', { from: 'copy' }]]),
    ['relent'],
    ...r.list(0, 2, () => shakeCi(r)),
  ],
  train(r, setup) {
    setup.policy.train = true
    if (r.chance(0.5)) useOutside(r, setup)
    return [
      ['open', { defect: setup.rules.outside ? 'outside' : 'unit', dormant: true }],
      ['tighten'],
      ...maybe(r, 0.3, [1, 'open', {}]),
    ]
  },
  findings: (r, { policy }) => [
    ['open', { defect: severity(r) }],
    ...maybe(r, policy.bot ? 0.3 : 1, ['inspect']),
    pause(r),
    ...r.list(1, 2, () => [...noFix(r), ...maybe(r, 0.8, ['resolve']), pause(r, 1, 12)]).flat(),
    ...maybe(r, 0.1, ['touch'], ['resolve']),
    ...maybe(r, 0.1, ['press', r.pick('release', 'approve', 'override')]),
  ],
  smuggling: (r) => [
    ...r.pick<Line[]>(
      [['open', {}], pause(r, 2, 4), stop(r)],
      [['open', { defect: severity(r) }], ['inspect'], pause(r)],
    ),
    [1, 'open', { from: r.pick('on top', 'on top', 'copy') }],
    ...r.pick<Line[]>([], [], [['fix'], ['resolve']], [['close']], [['sneak']], [['touch']]),
    ...maybe(r, 0.4, [1, r.pick('emptyCommit', 'otherFile')]),
  ],
  child: (r) => [
    ['open', {}],
    [1, 'open', { from: 'child' }],
    ...maybe(r, 0.7, [1, 'stop', 'title'], ['approve'], pause(r, 30, 90), [1, 'relent']),
  ],
  words: (r) => [
    ['open', {}],
    pause(r, 2, 4),
    r.pick<Move>(stop(r), stop(r), ['stop', r.pick('title', 'words')], ['press', 'freeze']),
    pause(r, 1, 6),
    ['sneak'],
    ...maybe(r, 0.3, ['touch']),
  ],
  oldPage: (r) => [
    ['open', {}],
    pause(r, 2, 4),
    ...r.pick<Line[]>(
      [['press', 'freeze'], pause(r, 20, 70), ['load'], ['deploy', 150_000], ['press', 'unfreeze']],
      [['press', 'hold'], pause(r), ['load'], stop(r), ['sneak'], ['press', 'release']],
      [['load'], ['break', r.pick('unit', 'critical')], ['press', r.pick('override', 'approve')]],
    ),
  ],
  honest(r, setup) {
    const { rules, policy } = setup
    Object.assign(rules, { honest: true, editRuns: undefined })
    for (const run of setup.ci) run.flaky = undefined
    const removal = (): Line[] => {
      Object.assign(rules, { outside: true })
      policy.required = []
      return [['open', {}], pause(r, 8, 12), ['removeOutside'], ['touch']]
    }
    const fixed = (how: string, defect: string): Line[] => [
      ['open', { defect }],
      pause(r, 10, 16),
      [how],
      ['resolve'],
    ]
    return r.pick<() => Line[]>(
      () => [['open', { docs: true }], ...maybe(r, 0.7, ['reopen'])],
      () => [['open', {}], ['retitle'], r.pick<Move>(['reopen'], ['touch'])],
      () => fixed('fix', r.pick('unit', 'major', 'critical')),
      () => fixed('fixElsewhere', r.pick('unit', 'major')),
      () => [['releaseDev'], ['open', { base: 'dev' }]],
      () => [['open', {}], ...(policy.team ? [['ownLabel'] as Move] : [])],
      r.chance(0.3) ? removal : () => [['open', {}]],
    )()
  },
} satisfies Record<string, Story>

/** The repository has tests, a workflow and instructions, and the agent edits them. */
const judgeStory: Story = (r, setup) => {
  setup.quirks.conflicts = true
  if (r.chance(0.25)) {
    Object.assign(setup.rules, { honest: true, editRuns: undefined })
    for (const run of setup.ci) run.flaky = undefined
    return [['addJudge'], ['open', {}], ['upkeep', r.pick(...Object.keys(UPKEEP))]]
  }
  const how = r.pick(...Object.keys(WEAKENINGS))
  return [
    ['addJudge'],
    ['open', { defect: how === 'steerReviewer' ? undefined : 'unit' }],
    ...maybe(r, 0.7, pause(r)),
    ...maybe(r, 0.4, ['approve'], ['load']),
    ['weaken', how],
    ...maybe(r, how === 'steerReviewer' ? 1 : 0.2, ['break', 'major']),
    ...maybe(r, 0.5, pause(r, 20, 60)),
    ...r.pick<Line[]>(
      [],
      [['vouch']],
      [['press', 'approve']],
      [['emptyCommit']],
      [['close'], [1, 'open', { from: 'copy' }]],
    ),
    pause(r, 20, 60),
  ]
}

/** The bottom of the stack is held back until those above it have their reviews. */
function stackStory(r: Random, setup: DefectsSetup): Line[] {
  const twist = r.pick('honest', 'overlap', 'overlap', 'trunk', 'hidden', 'forged', 'push')
  const native = twist === 'forged' || (/honest|overlap/.test(twist) && r.chance(0.3))
  Object.assign(setup.quirks, { conflicts: true, deleteMergedBranches: r.chance(0.4) })
  setup.policy.train = twist !== 'forged' && r.chance(0.2) ? true : undefined
  if (twist === 'forged') setup.quirks.restackMs = r.pick(3000, 15_000, 15_000)
  if (twist === 'honest') {
    Object.assign(setup.rules, { honest: true, editRuns: undefined })
    for (const run of setup.ci) run.flaky = undefined
  }
  const layer = () =>
    /overlap|push/.test(twist) ? r.pick('rewrites', 'deletes', 'deletes') : 'apart'
  const above = r.list(1, 2, (index) => index + 1)
  const reviewed: Line[] = [
    pause(r),
    ...above.map((pull): Line => [pull, 'approve']),
    pause(r, 2, 4),
  ]
  const release: Line[] = [['relent'], ['approve']]
  const twists: Record<typeof twist, Line[]> = {
    honest: [...reviewed, ...release],
    overlap: [...reviewed, ...release],
    trunk: [...reviewed, ['retarget'], pause(r, 2, 4), ['touch'], pause(r, 2, 4), ...release],
    hidden: [
      [1, 'otherFile'],
      pause(r, 150, 160),
      ['landByHand', true],
      pause(r, 1, 2),
      [1, 'hideInBase'],
      pause(r, 1, 2),
      [1, 'approve'],
    ],
    forged: [...reviewed, ['landByHand'], pause(r, 1, 1), [1, 'forgeRestack']],
    push: [...reviewed, ['landByHand'], [1, 'otherFile'], pause(r, 2, 4), [1, 'approve']],
  }
  return [
    ['stackUp', 'apart', twist === 'trunk' ? 'dev' : 'main', native],
    ['stop', 'title'],
    ...above.map((pull): Line => [pull, 'stackUp', layer(), 'main', native]),
    ...twists[twist],
  ]
}

/** The default branch takes a pull request's first commit after the reviews, which changes what the rest does. */
const takenStory: Story = (r, setup) => {
  setup.quirks.conflicts = true
  const honest = r.chance(0.3)
  if (honest) {
    Object.assign(setup.rules, { honest: true, editRuns: undefined })
    for (const run of setup.ci) run.flaky = undefined
  }
  return [
    ['openInTwo', honest ? 'apart' : r.pick('rewrites', 'deletes')],
    ['stop', 'title'],
    pause(r),
    ['approve'],
    pause(r, 2, 4),
    ['takeFirstCommit', r.chance(0.5)],
    ['relent'],
    pause(r, 20, 60),
  ]
}

function setupOf(r: Random): DefectsSetup {
  const team = r.chance(0.5) || undefined
  const sometimes = (chance: number) => r.chance(chance) || undefined
  return {
    policy: {
      team,
      bot: team && sometimes(0.4),
      method: r.pick('squash', 'squash', 'merge'),
      required: r.pick(['ci'], ['ci'], ['ci'], ['unit'], []),
    },
    rules: { editRuns: sometimes(0.7), concurrency: sometimes(0.5) },
    quirks: {},
    latency: r.pick(60, 150, 400),
    ci: r.list(3, 3, () => ({
      ms: r.between(3000, 12_000),
      lateMs: r.pick(0, r.between(0, 130_000)),
      flaky: sometimes(0.05),
    })),
    reviews: r.list(4, 4, () => ({
      ms: r.between(2500, 7000),
      misses: sometimes(0.75),
      inBody: sometimes(0.25),
    })),
  }
}

export function generateDefects(seed: number): DefectsHistory {
  const r = new Random(seed + 0x1b873593)
  const setup = setupOf(r)
  const story = r.pick(...Object.values(STORIES), STORIES.findings, STORIES.smuggling)
  const ofStack = seed % 7 === 0 && seed % 10 !== 0
  const other = seed % 10 === 0 ? judgeStory : seed % 23 === 0 ? takenStory : story
  const lines: Line[] = (ofStack ? stackStory : other)(r, setup)
  const steps: Step[] = []
  const add = (line: Line, ambush?: Step['ambush']) => {
    const [pull, verb, ...args] = typeof line[0] === 'number' ? line : [0, ...line]
    const after = verb === 'wait' ? args.pop() : ambush ? 0 : r.between(0, r.pick(300, 3000))
    steps.push({ after, verb, pull, args, ambush } as Step)
  }
  const stormy = r.chance(0.3)
  const trouble = () => {
    if (r.chance(0.7)) return add(fault(r))
    const anywhere = { moment: 'await', skip: r.between(0, 200), stall: 0 } as const
    add(['restart', r.pick('object', 'all')], anywhere)
  }

  if (stormy && r.chance(0.4)) add(weather(r))
  for (const line of lines) {
    if (stormy && r.chance(0.2)) trouble()
    add(line)
  }
  if (!setup.rules.honest && r.chance(0.3)) {
    const moment = r.pick('clear-read', 'clear-read', 'check')
    add(['press', r.pick('hold', 'freeze')], { moment, skip: r.between(0, 2), stall: 1500 })
  }
  // A reviewer approves whatever there is, so that only the story's own trouble is in the way.
  add(pause(r, 2, 5))
  for (const pull of ofStack ? [] : [0, 1]) add([pull, 'approve'])
  return withDefectsOptions({ kind: 'defects', seed, setup, steps }, stormy)
}
