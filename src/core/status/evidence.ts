/** The heads and signals behind a decision, as the timeline shows them. */

import { botProfile } from '../../policy/index.ts'
import { excerpt } from '../../text/quote.ts'
import { iso } from '../../text/words.ts'
import type { CiStanding } from '../ci/standing.ts'
import { namesOf } from '../ci/standing.ts'
import type { GateContext } from '../context.ts'
import type { Evidence, EvidenceSignal, Gate } from '../decision.ts'
import { fixerCalls } from '../fixer.ts'
import { shownFreezes } from '../gates/base-order.ts'
import { grantOf, roundsOf } from '../gates/rounds.ts'
import type { Signal } from '../heads/attribution.ts'
import { originsOf } from '../inheritance.ts'
import { CHECK_NAME } from '../inputs/checks.ts'
import { guardedLabelTest } from '../inputs/labels.ts'
import type { Obstacle } from '../inputs/obstacle.ts'
import { LANE_LABEL } from '../lane.ts'
import { sayObstacle } from '../messages/obstacles.ts'
import { saySignal } from '../messages/placements.ts'
import { opinionOf } from '../reviews/model.ts'
import { freezeMark, MAX_SHOWN, marksOf } from './marks.ts'

/** Every signal and finding is judged; only so many are shown. */
export const MAX_SIGNALS = 200
export const MAX_FINDINGS = 100

const MAX_CHECKS = 100

/** `ci` is absent where the `ci` gate could not be judged, or was waived. */
export function evidenceOf(
  c: GateContext,
  gates: Gate[],
  obstacles: Obstacle[],
  ci: CiStanding | undefined,
): Evidence {
  const { blocked, allowed } = roundsOf(c)
  const grant = grantOf(c)
  const { guard } = c.snapshot
  const sources = [...new Set(obstacles.flatMap(({ source }) => source?.login ?? []))]
  const judges = c.commands.flatMap(({ command, sha, by }) =>
    command.name === 'judge' && sha === c.heads.current.sha ? by.login : [],
  )
  const command = c.override?.command
  const waived = gates.flatMap(({ id, code }) => (code === 'waived' ? id : []))
  return {
    heads: c.heads.all.map(({ sha, base, at, source, by, baseRewritten }) => ({
      sha,
      base,
      arrived_at: iso(at),
      source,
      pushed_by: by?.login ?? null,
      ...(baseRewritten && { base_rewritten: true }),
    })),
    signals: [...c.signals.map((signal) => shown(signal, c)), ...labelSignals(c)]
      .sort((a, b) => (a.at < b.at ? -1 : +(a.at > b.at)))
      .slice(-MAX_SIGNALS),
    findings: c.open.slice(0, MAX_FINDINGS).map((finding) => ({
      severity: finding.severity,
      title: finding.title,
      by: finding.by.login,
      path: finding.path,
      blocking: finding.counts && finding.severe,
      url: finding.record.post.url ?? null,
      counts: finding.counts,
      sha: finding.head.sha,
    })),
    failed_checks: failedChecks(ci),
    ...(guard?.total && {
      guard: { total: guard.total, lines: guard.changes.map(({ lines }) => lines) },
    }),
    open_threads: c.openThreads,
    ...(c.snapshot.restricted && { restricted: true }),
    obstacles: obstacles.slice(0, MAX_SHOWN).map(({ name }) => excerpt(sayObstacle(name), 500)),
    ...(sources.length > 0 && { sources }),
    requested: c.snapshot.pull.requested,
    ...(judges.length > 0 && { judged_by: [...new Set(judges)] }),
    github: rulesOfGitHub(c, ci),
    rounds: {
      used: blocked.length,
      allowed,
      ...(grant && {
        grant: {
          delegate: grant.delegate.login,
          grantor: grant.grantor,
          left: grant.left,
          expires_at: iso(grant.expiresAt),
        },
      }),
    },
    second_read: opinionOf(c)?.opinion ?? null,
    override:
      c.override && command?.name === 'override'
        ? { by: c.override.by.login, reason: command.reason, waived }
        : null,
    ...(c.policy.fixer && {
      fixer: { calls: fixerCalls(c).length, allowed: c.policy.fixer.max_calls },
    }),
    other_apps: [
      ...new Set(c.raised.flatMap(({ by }) => (c.trust.isUnnamedApp(by) ? by.login : []))),
    ],
    unrecognised: c.bots.flatMap(({ unrecognised: post, answered, policy }) =>
      post && !answered && policy.role !== 'advises'
        ? { by: post.author.login, url: post.url ?? null }
        : [],
    ),
    inherited_from: originsOf(c.inherited.standing),
    marks: [
      ...marksOf(c.snapshot, gates, obstacles).map(({ mark }) => mark),
      ...shownFreezes(c).map(freezeMark),
    ],
  }
}

function rulesOfGitHub({ snapshot }: GateContext, ci: CiStanding | undefined): Evidence['github'] {
  if (snapshot.pull.state !== 'open') return undefined
  const required = new Set(snapshot.required.map(({ name }) => name))
  const unmet = new Set([...(ci?.awaited ?? []), ...namesOf(ci?.failures ?? [])])
  return {
    requires_clearhead: required.has(CHECK_NAME),
    checks_unmet: [...required].filter((name) => unmet.has(name)).slice(0, MAX_CHECKS),
    reviews_unmet: snapshot.pull.reviewRules !== 'met',
  }
}

function failedChecks(ci: CiStanding | undefined): Evidence['failed_checks'] {
  if (!ci?.failures.length) return undefined
  return ci.failures.slice(0, MAX_CHECKS).map(({ name, conclusion, kind, id }) => ({
    name,
    conclusion: conclusion ?? '',
    id: kind === 'run' ? id : null,
  }))
}

/** A finding can outlast the head that it was raised on, so a stale review may still block. */
function blocks(signal: Signal, { open, objections }: GateContext): boolean | undefined {
  const post = signal.record?.post
  if (objections.some((objection) => objection.signal === signal)) return true
  const holds = open.some(({ counts, severe, record }) => {
    const inReview = post?.kind === 'review' && record.post.review === post.id
    return counts && severe && (record.key === signal.record?.key || inReview)
  })
  return holds || (['findings', 'changes-requested'].includes(signal.kind) ? false : undefined)
}

function shown(signal: Signal, c: GateContext): EvidenceSignal {
  const { policy, trust } = c
  const { kind, form, by, at, head, status, record } = signal
  const bot = trust.bot(by)
  const who = bot ? botProfile(policy, bot).title : by.login
  // A request for changes outlasts a push, so it is shown on its own head even when that is old.
  const standing = kind === 'changes-requested' && status === 'counted'
  const where = standing ? ({ code: 'on-head', sha: head.sha } as const) : signal.why
  const about = { who, where, bot: signal.reviewerKey, reaction: form === 'reaction' }
  const note = saySignal({ code: kind, ...about, nonBlocking: !!signal.nonBlocking })
  const url = record?.post.url ?? null
  return {
    kind,
    form,
    by: by.login,
    at: iso(at),
    head: head.index,
    status,
    blocks: blocks(signal, c),
    note,
    url,
  }
}

function labelSignals(c: GateContext): EvidenceSignal[] {
  const isGuarded = guardedLabelTest(c.policy)
  const ruled = (c.policy.merge.rules ?? []).flatMap((rule) => rule.labels ?? [])
  const matter = [LANE_LABEL, ...ruled].map((label) => label.toLowerCase())
  return c.snapshot.events.flatMap((event): EvidenceSignal[] => {
    if (!('label' in event) || c.trust.isUs(event.by)) return []
    const { kind, label, by, at } = event
    const counted = isGuarded(label) || matter.includes(label.toLowerCase())
    return [
      {
        kind,
        form: 'label',
        by: by.login,
        at: iso(at),
        head: c.heads.at(at).index,
        status: counted ? 'counted' : 'ignored',
        note: saySignal({ code: kind, who: by.login, label }),
        url: null,
      },
    ]
  })
}
