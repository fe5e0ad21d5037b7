// Each history draws on a few themes only, so that the steps of one theme meet each other often.
import { withBotPlot } from './bot-plots.ts'
import type { History, Policy, Setup, Step } from './history.ts'
import { withOptions } from './options.ts'
import { Random } from './random.ts'

export type Move = [verb: string, ...args: unknown[]]
type Theme = (r: Random) => Move

const reviewer = (r: Random) => r.pick('rita', 'rita', 'ravi', 'acme-claude', 'stranger')
const lifter = (r: Random) => r.pick('olga', 'author')
const commander = (r: Random) => r.pick('olga', 'olga', 'olga', 'author', 'rita', 'stranger')
const label = (r: Random) => r.pick('do-not-merge', 'Do-Not-Merge', 'frozen')
const erasure = (r: Random) => r.pick('edit', 'delete')
const oneOf = (r: Random, ...moves: Move[]) => r.pick(...moves)

const THEMES = {
  heads: (r) =>
    oneOf(
      r,
      ['push', r.pick('author', 'author', 'rita')],
      ['amend'],
      ['goBack', r.between(1, 2)],
      ['goBack', 1],
      ['rebase'],
      ['approve', 'rita', 0],
      ['moveBase'],
      ['retarget'],
    ),
  reviews: (r) =>
    oneOf(
      r,
      ['approve', reviewer(r), r.pick(0, 0, 1)],
      ['requestChanges', reviewer(r)],
      ['dismiss', lifter(r)],
      ['thread', reviewer(r), r.pick('P1', 'P3')],
      ['resolve', lifter(r)],
      ['unresolve'],
      r.pick<Move>(['remark'], ['erase', erasure(r)]),
    ),
  labels: (r) =>
    oneOf(
      r,
      ['label', label(r), lifter(r)],
      ['unlabel', label(r), lifter(r)],
      ['label', 'needs-external-review', 'olga'],
      ['toggleDraft'],
      ['toggleClosed'],
      ['toggleConflict'],
      ['rerun'],
    ),
  codex: (r) =>
    oneOf(
      r,
      ['push', 'author'],
      ['push', 'author'],
      ['fix'],
      ['goBack', 1],
      ['askCodex', r.pick('author', 'stranger')],
      ['resolve', 'author'],
      r.pick<Move>(['toggleDraft'], ['retarget'], ['approve', 'acme-claude', 0]),
    ),
  commands: (r) =>
    oneOf(
      r,
      ['command', commander(r), 'hold'],
      ['command', commander(r), 'release'],
      ['command', commander(r), 'round once more'],
      ['override', commander(r), r.pick(0, 0, 1)],
    ),
  grants: (r) =>
    oneOf(
      r,
      ['command', commander(r), `delegate @alice rounds=${r.pick(1, 1, 2)} hours=1`],
      ['roundEverywhere', 'alice'],
      ['command', r.pick('alice', 'ravi'), 'round once more'],
      r.pick<Move>(['command', commander(r), 'revoke @alice'], ['fix']),
      ['blockedRound'],
    ),
  policy: (r) => ['policy', r.pick(...POLICY_CHANGES)],
} satisfies Record<string, Theme>

const POLICY_CHANGES: Partial<Policy>[] = [
  { approvals: 2 },
  { approvals: 1 },
  { frozen: true },
  { frozen: false },
  { mode: 'check' },
  { mode: 'observe' },
  { broken: true },
]

/** What spoils a merge that is under way. */
const spoiler: Theme = (r) =>
  oneOf(
    r,
    ['push', 'author'],
    ['label', 'do-not-merge', 'olga'],
    ['label', 'do-not-merge', 'olga'],
    ['requestChanges', 'rita'],
    ['thread', 'rita', 'P1'],
    ['command', 'rita', 'hold'],
    ['erasedRemark', erasure(r)],
    r.pick<Move>(['retarget'], ['rerun'], ['moveBase'], ['dismiss', 'olga'], THEMES.policy(r)),
  )

export const fault: Theme = (r) => {
  const target = r.pick('read', 'check', 'comment', 'merge', 'merge', 'github', 'github')
  const how = r.pick('before', 'after', 'after', 'silently', 'late')
  const skip = target === 'merge' ? 0 : r.between(0, target === 'github' ? 25 : 3)
  const times = r.pick(1, 1, 2, 4)
  return oneOf(
    r,
    ['fail', { target, how, skip, times }],
    ['fail', { target, how, skip, times }],
    ['fail', { target: 'database', how: r.pick('before', 'after'), skip: r.between(0, 25), times }],
    weather(r),
    r.pick<Move>(
      ['rateLimit', r.pick('primary', 'secondary', 'graphql'), r.between(5, 120)],
      weather(r),
    ),
  )
}

export const weather: Theme = (r) => [
  'webhooks',
  r.pick('lose', 'lose', 'fail', 'double', 'delay'),
  r.pick(0.4, 1),
  r.pick(5, 60, 600),
]

/** Sequences that are too long to come up by chance. Other steps and faults still go around them. */
const PLOTS: Record<string, Move[][]> = {
  heads: [
    [['approve', 'rita', 0], ['rebase']],
    [['rebase'], ['goBack', 1], ['approve', 'rita', 0], ['goBack', 1]],
    [['push', 'rita'], ['amend'], ['approve', 'rita', 0]],
  ],
  reviews: [
    [['remark'], ['erase', 'edit'], ['approve', 'rita', 0]],
    [
      ['approve', 'rita', 0],
      ['erasedRemark', 'delete'],
    ],
  ],
  codex: [
    [
      ['push', 'author'],
      ['goBack', 1],
      ['push', 'author'],
    ],
    [['askCodex', 'stranger'], ['fix']],
  ],
  grants: [
    [
      ['command', 'olga', 'delegate @alice rounds=1 hours=1'],
      ['blockedRound'],
      ['roundEverywhere', 'alice'],
    ],
  ],
  commands: [
    [
      ['push', 'author'],
      ['override', 'olga', 0],
    ],
  ],
}

function setupOf(r: Random, themes: string[]): Setup {
  const codex = themes.includes('codex') || r.chance(0.1)
  const flow = r.chance(0.25) ? r.pick('strict', 'queue') : 'plain'
  const lag = (most: number, chance = 0.2) => (r.chance(chance) ? r.between(500, most) : undefined)
  const answer = () =>
    r.pick('thumbs-up', 'thumbs-up', 'thumbs-up', 'named', 'bare', 'both', 'P1', 'P1', 'P2')
  return {
    policy: {
      mode: r.chance(0.05) ? 'check' : 'merge',
      approvals: codex ? r.pick(0, 0, 1) : r.pick(1, 1, 1, 2),
      extends: r.chance(themes.includes('policy') ? 0.5 : 0.05) || undefined,
      settle: r.pick(0, 0, 3, 10),
      method: r.pick('squash', 'squash', 'merge', 'rebase'),
      maxRounds: themes.includes('grants') ? 1 : r.pick(2, 3),
      codex: codex
        ? {
            role: r.pick('clears', 'clears', 'clears', 'blocks'),
            onPush: r.chance(0.8),
            request: r.chance(0.3),
            proceed: r.chance(0.3),
          }
        : undefined,
      secondRead: r.chance(0.12) || undefined,
      updateBranch: (flow === 'strict' && r.chance(0.85)) || undefined,
      optIn: r.chance(0.05) || undefined,
    },
    rules: {
      strict: flow === 'strict' || undefined,
      queue: flow === 'queue' ? r.pick('ALLGREEN', 'HEADGREEN') : undefined,
      required:
        flow === 'plain' && r.chance(0.7)
          ? []
          : ['ci', ...(flow === 'queue' || r.chance(0.5) ? ['clearhead'] : [])],
    },
    quirks: {
      unknownMs: lag(8000),
      activityLagMs: lag(20_000),
      checkLagMs: lag(5000),
      threadLagMs: lag(5000),
      mergeLagMs: lag(40_000, 0.4),
    },
    latency: r.pick(60, 150, 600),
    ci: r.list(0, 4, () => ({ colour: r.chance(0.2) ? 'red' : 'green', ms: r.between(0, 20_000) })),
    reviews: r.list(codex ? 3 : 0, codex ? 6 : 0, () => ({
      answer: r.chance(0.1) ? r.pick('quota', 'nothing') : answer(),
      ms: r.between(2000, r.pick(15_000, 60_000, 60_000, 150_000)),
    })),
  }
}

export function generate(seed: number): History {
  const r = new Random(seed)
  const themes = r.list(1, 3, () =>
    r.pick('heads', 'heads', 'reviews', 'labels', 'codex', 'codex', 'commands', 'grants', 'policy'),
  )
  const setup = setupOf(r, themes)
  const crowded = themes.includes('grants') || setup.rules.strict || setup.rules.queue
  const pulls = crowded ? r.pick(1, 1, 2, 2, 2, 2, 3) : r.chance(0.1) ? 2 : 1
  const steps: Step[] = []
  const pause = () => r.between(0, r.pick(300, 300, 2000, 2000, 10_000, 30_000))
  const add = ([verb, ...args]: Move, pull = r.between(0, pulls - 1), ambush?: Step['ambush']) =>
    steps.push({ after: ambush ? 0 : pause(), verb, pull, args, ambush })

  const trouble = () => {
    const stall = r.pick(0, 0, 1500)
    const updating = setup.policy.updateBranch && r.chance(0.3)
    const moment = updating
      ? 'update'
      : r.pick('clear-read', 'clear-read', 'check', 'merge', 'merged')
    const skip = moment === 'clear-read' || moment === 'check' ? r.between(0, 2) : 0
    const kind = r.pick('fault', 'fault', 'fault', 'race', 'race', 'restart')
    if (kind === 'fault') return add(fault(r))
    if (kind === 'race') {
      if (r.chance(0.3)) add(['webhooks', 'lose', 1, 600])
      return add(spoiler(r), undefined, { moment, skip, stall })
    }
    const anywhere = { moment: 'await', skip: r.between(0, r.pick(30, 200)), stall: 0 } as const
    add(['restart', r.pick('object', 'all')], undefined, r.pick(anywhere, { moment, skip, stall }))
  }

  if (r.chance(0.3)) add(weather(r))
  for (let pull = 0; pull < pulls; pull++) {
    const options = {
      author: r.chance(0.15) ? 'owen' : 'alice',
      external: r.chance(setup.policy.codex ? 0.85 : 0.2) || undefined,
      fork: r.pick(...Array(8).fill(undefined), 'open', 'private'),
      sharesHead: (pull > 0 && r.chance(0.1)) || undefined,
    }
    add(['open', options], pull)
  }
  for (let left = r.between(1, 6); left > 0; left--) {
    if (r.chance(0.3)) trouble()
    const [theme, pull] = [r.pick(...themes), r.between(0, pulls - 1)]
    const plots = PLOTS[theme]
    for (const move of plots && r.chance(0.15) ? r.pick(...plots) : [THEMES[theme](r)]) {
      add(move, pull)
    }
  }
  r.list(0, 3, trouble)
  if (themes.includes('policy') && r.chance(0.8)) add(['policy', { mode: 'merge', broken: false }])
  for (let pull = 0; pull < pulls; pull++) {
    if (r.chance(setup.policy.codex ? 0.5 : 0.85)) add(['putRight'], pull)
  }
  return withBotPlot(withOptions({ seed, setup, steps }))
}
