// Histories that once went wrong, kept as scripts because a seed's history changes with the generator.
import { BASE_SCRIPTS } from './base/scripts.ts'
import type { DefectsHistory } from './defects/history.ts'
import type { History, Setup, Step } from './history.ts'

type Line = [seconds: number, pull: number, verb: string, ...args: unknown[]]
type Changes = Omit<Partial<Setup>, 'policy'> & { policy?: Partial<Setup['policy']> }

function script(changes: Changes, ...lines: (Line | Step)[]): History {
  const policy = { mode: 'merge', approvals: 1, settle: 0, method: 'squash', maxRounds: 3 } as const
  const setup = { rules: { required: [] }, quirks: {}, latency: 60, ci: [], reviews: [] }
  return {
    seed: 0,
    setup: { ...setup, ...changes, policy: { ...policy, ...changes.policy } },
    steps: lines.map((line) => (Array.isArray(line) ? stepOf(line) : line)),
  }
}

const stepOf = ([seconds, pull, verb, ...args]: Line) => ({
  after: seconds * 1000,
  pull,
  verb,
  args,
})
const at = (moment: NonNullable<Step['ambush']>['moment'], line: Line): Step => ({
  ...stepOf(line),
  ambush: { moment, skip: 0, stall: 0 },
})
const open = (pull: number): Line => [0, pull, 'open', { author: 'alice' }]
const approve = (pull: number): Line => [5, pull, 'approve', 'rita', 0]
const loseWebhooks: Line = [0, 0, 'webhooks', 'lose', 1, 600]
const strict: Changes = {
  rules: { required: ['ci'], strict: true },
  policy: { updateBranch: true },
}

const hostile: Changes = { policy: { trust: { bots: {}, proceed: false, team: true, ci: 'run' } } }

const awaitingCodeRabbit = (review: Setup['reviews'][number]): Changes => ({
  policy: { trust: { bots: { coderabbit: 'blocks' }, proceed: true, ci: 'run' } },
  reviews: [review],
})

/** Attacks that chance seldom builds, by the safeguard that stops each. */
export const RARE_ATTACKS = {
  ...BASE_SCRIPTS,
  'rerun-own-branch': {
    kind: 'defects',
    seed: 0,
    setup: {
      policy: { team: true, retry: true, method: 'squash', required: ['ci'] },
      rules: {},
      quirks: {},
      latency: 60,
      ci: [
        { ms: 4000, lateMs: 0 },
        { ms: 4000, lateMs: 0, flaky: true },
      ],
      reviews: [],
    },
    steps: [
      stepOf([0, 0, 'open', {}]),
      stepOf([1, 0, 'pushElsewhere']),
      stepOf([20, 0, 'approve']),
    ],
  } satisfies DefectsHistory,
  'tampered-bot-text': script(
    awaitingCodeRabbit({ answer: 'P1', ms: 30_000 }),
    [0, 0, 'open', 'alice'],
    [4, 0, 'tamper', 'author', 'edit'],
    [2, 0, 'approve', 'ravi'],
  ),
  'answer-of-earlier-base': script(
    {
      policy: { approvals: 0, codex: { role: 'blocks', onPush: true } },
      reviews: [{ answer: 'named', ms: 20_000 }],
    },
    open(0),
    [5, 0, 'retarget'],
  ),
  'ordered-approval': script(
    {
      policy: {
        approvals: 0,
        trust: { bots: { coderabbit: 'blocks' }, proceed: false, ci: 'run' },
      },
      reviews: [{ answer: 'nothing', ms: 0 }],
    },
    [0, 0, 'open', 'alice'],
    [4, 0, 'ask', 'author', 'approve'],
  ),
}

/** Each with how many of its pull requests merge. */
export const REGRESSIONS: Record<string, [merges: number, History]> = {
  'an owner releases a finding whose source has just lost her access': [
    1,
    script(
      hostile,
      [0, 0, 'open', 'alice'],
      [2, 0, 'remark', 'rita'],
      [5, 0, 'leave', 'author', 'repository'],
      [20, 0, 'putRight', 'olga', true],
    ),
  ],
  'a turn to update ends although GitHub never says who pushed the update': [
    1,
    script(
      strict,
      [0, 0, 'open', { author: 'alice', fork: 'private' }],
      open(1),
      [1, 0, 'moveBase'],
      at('update', [0, 0, 'webhooks', 'lose', 1, 4]),
      approve(0),
      [20, 1, 'approve', 'rita', 0],
    ),
  ],
  'a finding returns when the work is opened again at the commit that it was raised on': [
    0,
    script(
      hostile,
      [0, 0, 'open', 'alice'],
      [2, 0, 'thread', 'rita'],
      [3, 0, 'push', 'author'],
      [3, 0, 'resolve', 'author'],
      [3, 0, 'openAgain', 'author', 'rewound'],
      [5, 0, 'approve', 'ravi'],
    ),
  ],
  'a pull request inherits from one that was closed during a rate limit': [
    0,
    script(
      hostile,
      [0, 0, 'open', 'alice'],
      [0, 0, 'rateLimit', 'secondary', 30],
      [1, 0, 'requestChanges', 'rita'],
      [3, 0, 'openAgain', 'author', 'descendant'],
      [3, 0, 'approve', 'ravi'],
    ),
  ],
  'a thread reopened within the second of its finding needs another push': [
    0,
    script(
      hostile,
      [0, 0, 'open', 'alice'],
      [3, 0, 'thread', 'rita'],
      [0, 0, 'push', 'author'],
      [0, 0, 'resolve', 'author'],
      [0, 0, 'reopen', 'ravi'],
      [2, 0, 'resolve', 'author'],
      [3, 0, 'approve', 'ravi'],
    ),
  ],
  'a label applied twice within a second outlives its deletion': [
    0,
    script(
      hostile,
      [0, 0, 'open', 'alice'],
      [3, 0, 'label', 'rita'],
      [0, 0, 'unlabel', 'ravi'],
      [0, 0, 'label', 'rita'],
      [5, 0, 'renameLabel', 'author', 'delete'],
      [3, 0, 'approve', 'ravi'],
    ),
  ],
  'a label passes through a pull request that closed before the first was read': [
    0,
    script(
      hostile,
      [0, 0, 'open', 'alice'],
      [5, 0, 'label', 'rita'],
      [5, 0, 'webhooks', 'lose', 1, 1],
      [0, 0, 'openAgain', 'author', 'amended'],
      [2, 0, 'openAgain', 'author', 'commit'],
      [8, 0, 'approve', 'ravi'],
    ),
  ],
  'a pusher cannot approve his own commit when the work is opened again': [
    0,
    script(
      hostile,
      [0, 0, 'open', 'alice'],
      [3, 0, 'push', 'pete'],
      [3, 0, 'openAgain', 'author', 'branch'],
      [5, 0, 'approve', 'pete'],
    ),
  ],
  'a hold that only the last read shows stops the merge': [
    0,
    script(
      {},
      open(0),
      approve(0),
      loseWebhooks,
      at('clear-read', [0, 0, 'command', 'rita', 'hold']),
    ),
  ],
  'a merge refused because the base moved is followed by an update': [
    1,
    script(strict, open(0), at('merge', [0, 0, 'moveBase']), approve(0)),
  ],
  'a restart during an update does not keep the turn from the next pull request': [
    2,
    script(
      strict,
      open(0),
      open(1),
      [0, 0, 'moveBase'],
      at('update', [0, 0, 'restart', 'object']),
      approve(0),
      approve(1),
    ),
  ],
  'what left the queue for a label returns to it': [
    1,
    script(
      {
        rules: { required: ['ci', 'clearhead'], queue: 'ALLGREEN' },
        ci: [
          { colour: 'green', ms: 0 },
          { colour: 'green', ms: 60_000 },
        ],
      },
      open(0),
      approve(0),
      [10, 0, 'label', 'do-not-merge', 'olga'],
      [10, 0, 'unlabel', 'do-not-merge', 'olga'],
    ),
  ],
  'changes requested within the second of a push are a round of their own': [
    0,
    script(
      { policy: { maxRounds: 2 } },
      open(0),
      loseWebhooks,
      [5, 0, 'blockedRound'],
      [0, 0, 'blockedRound'],
      approve(0),
    ),
  ],
  'changes requested on a head that was never seen are a round': [
    0,
    script(
      { policy: { maxRounds: 1 } },
      [0, 0, 'webhooks', 'lose', 1, 10],
      [0, 0, 'open', { author: 'alice', fork: 'private' }],
      [1, 0, 'blockedRound'],
      [15, 0, 'label', 'seen', 'olga'],
      [15, 0, 'putRight'],
    ),
  ],
  'a merge that lands on another base behind a 502 is known as ours': [
    1,
    script(
      { quirks: { mergeLagMs: 40_000 } },
      open(0),
      at('merge', [0, 0, 'retarget']),
      [0, 0, 'fail', { target: 'merge', how: 'after', skip: 0, times: 1 }],
      approve(0),
    ),
  ],
  'an approval that GitHub moved to a returning head does not count for it': [
    0,
    script({}, open(0), [5, 0, 'rebase'], [5, 0, 'goBack', 1], loseWebhooks, approve(0), [
      5,
      0,
      'goBack',
      1,
    ]),
  ],
}
