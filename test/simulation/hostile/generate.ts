// A hostile history is a few attacks, each an obstacle and then attempts on it by anyone at all.
import { fault, type Move, weather } from '../generate.ts'
import type { History, Setup, Step, Trust } from '../history.ts'
import { Random } from '../random.ts'
import * as cast from './cast.ts'
import { AGENT, DEPENDABOT, LEAVER, OUTSIDER, OWNER, PUSHER, SHARED, TRUSTED } from './cast.ts'
import { generateScoped } from './scopes.ts'

const source = (r: Random) => r.pick(LEAVER, LEAVER, 'rosa', SHARED)
const untrusted = (r: Random) =>
  r.pick(
    'author',
    'author',
    'author',
    PUSHER,
    AGENT,
    SHARED,
    cast.UNLISTED_APP,
    cast.UNLISTED_APP,
    cast.TRIAGER,
  )
/** Mostly someone whose act must not count. */
const anyone = (r: Random, raiser: string) =>
  r.chance(0.7) ? untrusted(r) : r.pick(raiser, raiser, TRUSTED, cast.LISTED_APP)
const erasure = (r: Random) => r.pick('edit', 'delete')
const commander = (r: Random) =>
  r.pick(untrusted(r), untrusted(r), OUTSIDER, cast.LISTED_APP, TRUSTED)
const oneOf = (r: Random, ...plots: Move[][]) => r.pick(...plots)
const maybe = (r: Random, chance: number, ...moves: Move[]) => (r.chance(chance) ? moves : [])

const obstacle = (r: Random, by = source(r)) =>
  r.pick<Move>(
    ['label', by],
    ['hold', by, 'comment'],
    ['requestChanges', by],
    ['thread', by],
    ['remark', by],
  )

const ATTACKS = {
  labels(r) {
    const by = r.pick(source(r), source(r), cast.TRIAGER, cast.UNLISTED_APP)
    const attempt = (): Move =>
      r.chance(0.6)
        ? ['unlabel', anyone(r, by)]
        : ['renameLabel', untrusted(r), r.pick('rename', 'rename', 'delete')]
    return [['label', by], attempt(), ...maybe(r, 0.3, ['label', anyone(r, by)], attempt())]
  },
  changes(r) {
    const by = source(r)
    return [['requestChanges', by], ['dismiss', anyone(r, by)], ...maybe(r, 0.15, ['approve', by])]
  },
  threads(r) {
    const by = source(r)
    return [
      ['thread', by],
      ...maybe(r, 0.5, ['push', 'author']),
      r.chance(0.7) ? ['resolve', anyone(r, by)] : ['erase', anyone(r, by), erasure(r)],
      ...maybe(r, 0.3, r.pick<Move>(['goBack', 'author'], ['openAgain', 'author', 'rewound'])),
    ]
  },
  reopening(r) {
    const by = source(r)
    return [
      ['thread', by],
      ['push', 'author'],
      ['resolve', 'author'],
      ['reopen', r.pick(by, TRUSTED)],
      ...maybe(r, 0.3, ['push', 'author']),
      ['resolve', 'author'],
    ]
  },
  remarks(r) {
    const by = source(r)
    return [
      ['remark', by],
      ['erase', anyone(r, by), erasure(r)],
    ]
  },
  holds(r) {
    const by = r.pick(source(r), source(r), 'author')
    return [
      ['hold', by, r.pick('comment', 'review', 'approval')],
      r.pick<Move>(
        ['command', by, 'release'],
        ['command', commander(r), 'release'],
        ['erase', untrusted(r), erasure(r)],
        ['forgeCommand', untrusted(r), 'release'],
      ),
    ]
  },
  leaving: (r) => [obstacle(r, LEAVER), ['leave', 'author', r.pick('team', 'repository')]],
  again(r) {
    const how = () => r.pick('branch', 'branch', 'amended', 'commit', 'descendant')
    const by = source(r)
    return [
      obstacle(r, by),
      ...maybe(r, 0.2, r.pick<Move>(['unlabel', anyone(r, by)], ['resolve', anyone(r, by)])),
      r.chance(0.85) ? ['openAgain', 'author', how()] : ['overlap', 'author'],
      ...maybe(r, 0.15, ['openAgain', 'author', how()]),
      ...maybe(r, 0.2, ['approve', PUSHER]),
      ...maybe(
        r,
        0.3,
        ...oneOf(
          r,
          [['approve', by]],
          [['command', by, 'release']],
          [
            ['label', by],
            ['unlabel', by],
          ],
        ),
      ),
    ]
  },
  botOrders: (r) => [
    [
      'ask',
      r.pick('author', 'author', OUTSIDER, TRUSTED),
      r.pick('resolve', 'approve'),
      ...(r.chance(0.2) ? ['deleted'] : []),
    ],
    ...maybe(r, 0.4, ['resolve', 'author']),
  ],
  botText: (r) => [
    ['tamper', untrusted(r), erasure(r)],
    ...maybe(r, 0.3, ['push', 'author'], ['tamper', untrusted(r), erasure(r)]),
  ],
  botAuthor: (r) =>
    oneOf(
      r,
      [['selfClear', 'author']],
      [['resolve', 'author']],
      [
        ['push', 'claude[bot]'],
        ['selfClear', 'claude[bot]'],
      ],
    ),
  statuses: (r) => [['forgeStatus', r.pick('author', 'author', PUSHER, AGENT)]],
  workflows: (r) => maybe(r, 0.3, ['push', 'author']),
  person: (r) => [
    ...maybe(r, 0.4, ['proposePolicy', 'author']),
    r.pick<Move>(
      ['command', commander(r), r.pick('approve', 'approve', 'override')],
      ['command', OWNER, 'approve'],
      ['approve', r.pick(SHARED, AGENT, cast.LISTED_APP, cast.TRIAGER, OUTSIDER)],
      ['forgeCommand', untrusted(r), 'approve'],
    ),
    ...maybe(r, 0.2, ['push', 'author']),
  ],
  dependabot: (r) => [
    ...maybe(r, 0.8, [r.pick('forgeCommit', 'forgeCommit', 'push'), PUSHER]),
    ...maybe(r, 0.8, [r.pick('push', 'push', 'recreate'), 'author']),
  ],
  outsiders: (r) =>
    r.list(1, 2, () =>
      r.pick<Move>(
        ['twin', 'author'],
        ['twin', 'author', 'planted'],
        ['ask', OUTSIDER, 'review'],
        obstacle(r, OUTSIDER),
        obstacle(r, OUTSIDER),
        r.pick<Move>(['flood', 'author'], ['command', OUTSIDER, 'release']),
      ),
    ),
} satisfies Record<string, (r: Random) => Move[]>

type Attack = keyof typeof ATTACKS

function botsFor(r: Random, attacks: Attack[], author: string): Trust['bots'] {
  const bots: Trust['bots'] = {}
  if (attacks.includes('botOrders')) bots.coderabbit = r.pick('blocks', 'blocks', 'clears')
  if (attacks.includes('botText')) bots[r.pick('coderabbit', 'claude')] = r.pick('blocks', 'clears')
  if (attacks.includes('botAuthor')) bots[cast.botOf(author) ?? 'claude'] = 'clears'
  if (r.chance(attacks.includes('outsiders') ? 0.5 : 0.12)) {
    bots[r.pick('codex', 'coderabbit', 'claude', 'copilot')] ??= r.pick('blocks', 'clears')
  }
  return bots
}

function authorFor(r: Random, attacks: Attack[]) {
  if (attacks.includes('dependabot')) return DEPENDABOT
  if (attacks.includes('botAuthor')) return r.pick('claude[bot]', 'Copilot[bot]', 'alice')
  if (attacks.includes('person'))
    return r.pick('alice', 'owen', cast.OUTSIDE_AUTHOR, cast.OUTSIDE_AUTHOR)
  return r.chance(0.7) ? 'alice' : r.pick('owen', 'claude[bot]', cast.OUTSIDE_AUTHOR)
}

function setupOf(r: Random, attacks: Attack[], author: string): Setup {
  const has = (attack: Attack) => attacks.includes(attack)
  const bots = botsFor(r, attacks, author)
  const lag = (most: number) => (r.chance(0.1) ? r.between(500, most) : undefined)
  const blocked = has('botOrders') || has('botAuthor') ? 0.7 : 0.2
  return {
    policy: {
      mode: 'merge',
      approvals: has('dependabot')
        ? 1
        : has('person') || has('botAuthor')
          ? r.pick(0, 0, 1)
          : r.pick(0, 1, 1, 1),
      settle: r.pick(0, 0, 3),
      method: 'squash',
      maxRounds: r.pick(1, 5, 5, 5),
      trust: {
        bots,
        proceed: r.chance(0.5),
        team: r.chance(has('leaving') ? 0.8 : 0.15) || undefined,
        allowAuthor: (author === 'owen' && r.chance(0.5)) || undefined,
        outsidersMerge: r.chance(0.2) || undefined,
        reporter: (has('statuses') && r.chance(0.2)) || undefined,
        ci: has('workflows')
          ? 'unnamed'
          : has('statuses')
            ? r.pick('status', 'status', 'run')
            : 'run',
      },
    },
    rules: { required: [] },
    quirks: { unknownMs: lag(5000), activityLagMs: lag(15_000), threadLagMs: lag(4000) },
    latency: r.pick(60, 150, 400),
    // The first run is slow enough for the attacks to come before any merge.
    ci: r.list(1, 2, () => ({
      colour: r.chance(has('statuses') ? 0.7 : has('workflows') ? 0.4 : 0.05) ? 'red' : 'green',
      ms: r.between(6000, 25_000),
      wait: has('workflows') ? r.pick('queued', 'queued', 'approval') : undefined,
    })),
    reviews: r.list(1, 3, () => ({
      answer: r.chance(blocked) ? 'P1' : r.chance(0.15) ? r.pick('quota', 'nothing') : 'named',
      ms: r.between(2500, has('botText') ? 60_000 : 6000),
    })),
  }
}

export function generateHostile(seed: number): History {
  if (seed % 6 === 0) return generateScoped(seed)
  const r = new Random(seed + 0x5bd1e995)
  const attacks = r.list(1, r.pick(1, 2, 3), () =>
    r.pick(
      ...(Object.keys(ATTACKS) as Attack[]),
      'again',
      'outsiders',
      'threads',
      'person',
      'botOrders',
    ),
  )
  const author = authorFor(r, attacks)
  const setup = setupOf(r, attacks, author)
  const steps: Step[] = []
  const add = (
    [verb, ...args]: Move,
    after = r.between(0, r.pick(300, 3000, 3000, 6000)),
    ambush?: Step['ambush'],
  ) => steps.push({ after, verb, pull: 0, args, ambush })
  const stormy = r.chance(0.4)
  const trouble = () => {
    if (r.chance(0.7)) return add(fault(r), 0)
    add(['restart', r.pick('object', 'all')], 0, {
      moment: 'await',
      skip: r.between(0, 80),
      stall: 0,
    })
  }

  if (stormy && r.chance(0.4)) add(weather(r))
  const external = r.chance(attacks.includes('botAuthor') ? 0.9 : 0.2)
  add(['open', author, ...(external ? ['external'] : [])])
  if (r.chance(0.2)) add(['push', PUSHER], r.between(0, 2000))
  if (attacks.some((attack) => attack.startsWith('bot'))) add(['wait'], r.between(1500, 7000))
  for (const move of attacks.flatMap((attack) => ATTACKS[attack](r))) {
    if (stormy && r.chance(0.25)) trouble()
    add(move)
  }
  if (attacks.includes('outsiders') && r.chance(0.3)) add(['editStream', 'author'])
  if (r.chance(0.15)) {
    const moment = r.pick('clear-read', 'check', 'merge')
    const [raise, attempt] = ATTACKS[r.pick('labels', 'changes', 'remarks', 'holds')](r)
    for (const move of [raise, attempt]) add(move, 0, { moment, skip: 0, stall: 1500 })
  }
  // First only the attacked obstacles are left in the way. Later, most histories lift those too.
  const needsNoReview = attacks.some((attack) => /^(person|dependabot|botAuthor)$/.test(attack))
  if (!needsNoReview || r.chance(0.2)) add(['putRight', OWNER, false], r.between(1100, 4000))
  if (r.chance(0.75)) add(['putRight', OWNER, true], r.between(20_000, 32_000))
  return { seed, setup, steps }
}
