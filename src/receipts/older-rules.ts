/**
 * Lets today's rules decide as versions 1 and 2 did. Those took some things for granted, such as that
 * every push is a fix, so their receipts hold no evidence of them. This writes each into the inputs.
 */

import { requiresChecks } from '../core/ci/wanted.ts'
import { contextOf } from '../core/context.ts'
import { decide } from '../core/decide.ts'
import { mayAskNow } from '../core/gates/awaiting-bots.ts'
import { comparisonKey } from '../core/heads/comparisons.ts'
import { Heads } from '../core/heads/heads.ts'
import { GHOST, isApp } from '../core/inputs/account.ts'
import { type Check, isIdle } from '../core/inputs/checks.ts'
import { type Fact, factsOf } from '../core/inputs/facts.ts'
import type { Post } from '../core/inputs/snapshot.ts'
import type { BotStanding } from '../core/reviews/bots.ts'
import { matchesName } from '../policy/index.ts'
import type { Inputs } from './format.ts'

export function withAssumptionsOf(rules: number | undefined, inputs: Inputs): Inputs {
  if ((rules ?? 1) > 2) return inputs
  return [
    everyPushFixes,
    everyResultCounts,
    anyTitleIsReady,
    fewerFindings,
    everyThreadIsListed,
    fewerObstacles,
    everyAnswerIsOfItsBase,
    nobodyAsksAgain,
  ].reduce((all, assume) => assume(all), inputs)
}

function withFacts(inputs: Inputs, facts: Fact[]): Inputs {
  return { ...inputs, ledger: { ...inputs.ledger, facts: [...inputs.ledger.facts, ...facts] } }
}

function everyPushFixes(inputs: Inputs): Inputs {
  const { snapshot, ledger, now } = inputs
  const posts = [...snapshot.posts, ...factsOf(ledger.facts, 'post').map(({ post }) => post)]
  const places = posts.flatMap((post) => [
    post,
    ...(post.reading.type === 'finding' ? post.reading.findings : []),
  ])
  const paths = [...new Set(places.flatMap(({ path }) => path ?? []))]
  const heads = new Heads(snapshot, ledger.facts, now).all.map(({ sha }) => sha)
  const inherited = (ledger.earlier ?? []).flatMap(({ left }) => left?.obstacles ?? [])
  const commits = [...heads, ...inherited.flatMap(({ onlyAt = [] }) => onlyAt)]
  const pairs = commits.flatMap((from) => heads.map((to) => ({ from, to })))
  const changed = { kind: 'comparison', at: 0, differs: true, paths } as const
  return withFacts(
    inputs,
    pairs.map((pair) => ({ ...changed, ...pair, key: comparisonKey(pair), unsure: [] })),
  )
}

/** A skip replaced the result before it, a run counted for any base, and other checks did not matter. */
function everyResultCounts(inputs: Inputs): Inputs {
  const { policy, snapshot } = inputs
  const { checks, suites, required } = snapshot
  const { ci } = policy.policy
  const replaces = (newer: Check, { id, origin, name }: Check): boolean =>
    isIdle(newer) && newer.id > id && newer.origin === origin && newer.name === name
  const others = (requiresChecks({ ci }, required) ? (checks ?? []) : [])
    .map(({ name }) => name)
    .filter((name) => !ci.if_present.some((pattern) => matchesName(pattern, name)))
  return {
    ...inputs,
    policy: {
      ...policy,
      policy: { ...policy.policy, ci: { ...ci, ignore: [...ci.ignore, ...others] } },
    },
    snapshot: {
      ...snapshot,
      checks: checks?.filter((check) => !checks.some((newer) => replaces(newer, check))) ?? null,
      // This event differs from `pull_request` only in that it tests no merge.
      suites:
        suites?.map(({ workflow, ...suite }) => ({
          ...suite,
          workflow:
            workflow?.event === 'pull_request'
              ? { ...workflow, event: 'pull_request_target' }
              : workflow,
        })) ?? suites,
    },
  }
}

function anyTitleIsReady(inputs: Inputs): Inputs {
  const { policy } = inputs.policy
  const title = { ...policy.title, allow_unready: true }
  return { ...inputs, policy: { ...inputs.policy, policy: { ...policy, title } } }
}

/** The author's own review raised no finding, and neither did an owner who was no reviewer. */
function fewerFindings(inputs: Inputs): Inputs {
  const { policy, snapshot, ledger, now } = inputs
  const { trust } = contextOf(policy, snapshot, ledger, now)
  const stoodOnce = factsOf(ledger.facts, 'standing').filter(({ findings }) => findings)
  const counted = (post: Post): Post => {
    const { author, kind, reading } = post
    if (reading.type !== 'finding' || isApp(author)) return post
    const wasReviewer = trust.isReviewer(author) || stoodOnce.some(({ by }) => by.id === author.id)
    const ignored =
      (trust.isAuthor(author) && kind === 'review') || (trust.isOwner(author) && !wasReviewer)
    return ignored ? { ...post, reading: { type: 'none' } } : post
  }
  const facts = ledger.facts.map((fact) =>
    fact.kind === 'post' ? { ...fact, post: counted(fact.post) } : fact,
  )
  return {
    ...inputs,
    snapshot: { ...snapshot, posts: snapshot.posts.map(counted) },
    ledger: { ...ledger, facts },
  }
}

/**
 * The `findings` gate did not wait for a thread that GitHub was late to show. The blanks that fill
 * its place are nobody's, so a bot's review is still not whole without it.
 */
function everyThreadIsListed(inputs: Inputs): Inputs {
  const { snapshot } = inputs
  const blank = { kind: 'reply', author: GHOST, reading: { type: 'none' } } as const
  const blanks = snapshot.posts
    .flatMap(({ id, at, comments = 0 }) =>
      Array.from({ length: comments }, () => ({ review: id, at })),
    )
    .map((place, index): Post => ({ ...blank, ...place, id: -1 - index }))
  return { ...inputs, snapshot: { ...snapshot, posts: [...snapshot.posts, ...blanks] } }
}

/** A judgement held nothing, and a source could always take its own obstacle back. */
function fewerObstacles(inputs: Inputs): Inputs {
  const { policy, snapshot, ledger, now } = inputs
  const lifted = decide(policy, snapshot, ledger, now)
    .plan.obstacles.filter(
      ({ selfLifted, name, key }) =>
        selfLifted || name.code === 'judgement' || key.startsWith('critical:'),
    )
    .map(({ key }) => key)
  const release = { command: { name: 'release' }, via: 'page', accepted: true, lifted } as const
  const unspoken = { by: GHOST, sha: snapshot.pull.head, reply: '', spoken: false }
  return withFacts(inputs, [{ kind: 'command', key: 'assumed', at: 0, ...release, ...unspoken }])
}

/** A bot's answer counted for the base of its moment, as if every earlier review had ended. */
function everyAnswerIsOfItsBase(inputs: Inputs): Inputs {
  const { policy, snapshot, ledger, now } = inputs
  const doubted = contextOf(policy, snapshot, ledger, now)
    .bots.filter(({ signal }) => signal?.why.code === 'maybe-earlier-base')
    .map((bot) => [bot.name, { ...bot.policy, timeout_seconds: 0 }] as const)
  const bots = { ...policy.policy.bots, ...Object.fromEntries(doubted) }
  return { ...inputs, policy: { ...policy, policy: { ...policy.policy, bots } } }
}

/** An unavailable bot was an owner's turn at once, unless `request: true` left Clearhead a try. */
function nobodyAsksAgain(inputs: Inputs): Inputs {
  const { policy, snapshot, ledger, now } = inputs
  const c = contextOf(policy, snapshot, ledger, now)
  const { sha } = c.heads.current
  const hasTry = (bot: BotStanding): boolean =>
    bot.policy.request &&
    mayAskNow(c, bot) &&
    factsOf(ledger.facts, 'ask').filter((ask) => ask.bot === bot.name && ask.sha === sha).length < 2
  const ask = { kind: 'ask', at: c.heads.retargetedAt, sha } as const
  const asks = c.bots
    .filter((bot) => bot.state === 'unavailable' && !hasTry(bot))
    .flatMap(({ name }) =>
      [1, 2].map((nth) => ({ ...ask, key: `assumed:${name}:${nth}`, bot: name })),
    )
  return withFacts(inputs, asks)
}
