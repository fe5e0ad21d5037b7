/** A decision as a check run and as comments. Nothing here depends on the time. */

import type { Gate, Status } from '../core/decision.ts'
import { waitsFor } from '../core/gates/registry.ts'
import type { State } from '../core/inputs/snapshot.ts'
import { holdingGates } from '../core/status/status.ts'
import type { CheckContent } from '../github/write/actions.ts'
import { REVIEWERS } from '../reviewers/index.ts'
import { excerpt, inert, unlinked } from '../text/quote.ts'
import { count, short } from '../text/words.ts'
import type { Memory } from './memory.ts'

const CONCLUSIONS: Partial<Record<State, CheckContent['conclusion']>> = {
  cleared: 'success',
  merged: 'success',
  blocked: 'failure',
  escalated: 'action_required',
}
const MARKS: Record<Gate['status'], string> = {
  pass: '✅ pass',
  wait: '⏳ wait',
  fail: '❌ fail',
  off: '➖ off',
}
const TURNS = {
  author: "the author's turn",
  reviewer: "a reviewer's turn",
  owner: "an owner's turn",
  machine: 'nobody needs to act',
}
/** With these limits a summary stays below GitHub's 65,535 bytes. */
const MAX_FINDINGS = 15
const MAX_SCOPES = 10
const MAX_GUARDED = 10

export function pageUrl({ origin, address, number }: Memory): string | null {
  return origin
    ? `${origin.replace(/\/+$/, '')}/repos/${address.owner}/${address.name}/pulls/${number}`
    : null
}

/** `others` are the open pull requests that share the head, and so the check. */
export function checkOf(status: Status, others: number[], url: string | null): CheckContent {
  const { state, gates, head, lane, auto_merge, evidence, next, number } = status
  const cleared = auto_merge.eligible
    ? 'Cleared: Clearhead merges it.'
    : `Cleared. ${auto_merge.reason}`
  const cell = (text: string, max: number): string => checkMarkdown(text, max, status.url)
  const findings = evidence.findings
    .slice(0, MAX_FINDINGS)
    .map(
      ({ severity, by, title, path, blocking, url }) =>
        `- ${blocking ? '❌' : '⚠️'} ${severity}, from ${cell(`${by}${path ? ` in ${excerpt(path, 100)}` : ''}: ${title}`, 300)}${findingLink(url, status.url)}`,
    )
  const scopes = (status.scopes ?? []).map(
    ({ name, reason, effect }) => `${name}: ${reason} ${effect}`,
  )
  const unexplained = status.scopes?.slice(MAX_SCOPES).map(({ name }) => name) ?? []
  const scopeLines = [
    ...scopes.slice(0, MAX_SCOPES).map((line) => `- ${cell(line, 300)}`),
    ...(unexplained[0]
      ? [`- And ${unexplained.length} more: ${cell(unexplained.join(', '), 600)}`]
      : []),
  ]
  const guarded = (status.guard ?? [])
    .slice(0, MAX_GUARDED)
    .map(({ kind, path, text }) => `- ${kind}: ${cell(`${excerpt(path, 100)}: ${text}`, 240)}`)
  const unlisted = (evidence.guard?.total ?? 0) - guarded.length
  if (unlisted > 0) guarded.push(`- And ${unlisted} more.`)
  const shared = others.map((other) => `#${other}`).join(', ')
  const holding = holdingGates(gates)
  const leads = (gate: Gate): number => +(gate.next === next)
  const steps = holding
    .toSorted((a, b) => leads(b) - leads(a))
    .map((gate) => {
      const { id, status: mark, reason, next: step } = gate
      const link = waitsFor(gate, 'checks', 'passing-checks')
        ? findingLink(`${status.url}/checks`, status.url)
        : ''
      const advice = step ? `\n  **Next:** ${cell(step, 500)}` : ''
      return `- ${mark === 'fail' ? '❌' : '⏳'} **${id}**: ${cell(reason, 600)}${link}${advice}`
    })
  const rest = gates.filter((gate) => !holding.includes(gate))
  const turn = status.actor && state !== 'cleared' ? ` · ${TURNS[status.actor]}` : ''
  const summary = [
    `**${state}**${turn} · head \`${short(head.sha)}\` · ${lane} lane`,
    steps.join('\n'),
    findings[0] && `**Open findings**\n\n${findings.join('\n')}`,
    guarded[0] && `**Changes to what judges it**\n\n${guarded.join('\n')}`,
    shared &&
      `This commit is the head of #${number} and of ${shared}. The check passes when all are cleared.`,
    scopeLines[0] && `**Scopes**\n\n${scopeLines.join('\n')}`,
    `**Merging:** ${cell(auto_merge.reason, 1000)}`,
    rest[0] && `<details><summary>${count(rest.length, 'other gate')}</summary>`,
    rest[0] &&
      [
        '| Gate | Status | Why |',
        '|---|---|---|',
        ...rest.map((g) => `| ${g.id} | ${MARKS[g.status]} | ${cell(g.reason, 600)} |`),
        '\n</details>',
      ].join('\n'),
  ]
  return {
    conclusion: CONCLUSIONS[state] ?? null,
    title: `${others.length > 0 ? `#${number}: ` : ''}${checkTitle(next ?? cleared)}`,
    summary: summary.filter(Boolean).join('\n\n'),
    url,
  }
}

export function faultCheck(problem: string, memory: Memory): CheckContent {
  const summary = `${checkMarkdown(problem, 1000)}\n\nNothing merges meanwhile. Clearhead keeps trying.`
  return { conclusion: null, title: checkTitle(problem), summary, url: pageUrl(memory) }
}

/**
 * The group's own pull request comes last, and only it can fail the check. GitHub answers a failure by
 * ejecting that one, whereas one ahead of it will leave by itself, and the group is then built again.
 */
export function groupCheck(
  members: { number: number; state: State | null }[],
  url: string | null,
): CheckContent {
  const failing = members
    .slice(-1)
    .find(({ state }) => state === 'blocked' || state === 'escalated' || state === 'closed')
  const open = failing ?? members.find(({ state }) => state !== 'cleared' && state !== 'merged')
  return {
    conclusion: failing ? 'failure' : open ? null : 'success',
    title: open
      ? `#${open.number} is not cleared.`
      : 'Every pull request in this group is cleared.',
    summary: members
      .map(({ number, state }) => `- #${number}: ${state ?? 'not judged at this head'}`)
      .join('\n'),
    url,
  }
}

export function commentOf(lines: string[], url: string | null): string {
  return [...lines.map(inert), ...(url ? [`[Details](${url})`] : [])].join('\n\n')
}

// Text for a check run. A gate's sentence can quote anyone, so nothing in it may become a link.

/** GitHub allows 255 characters, and a pull request's number may go in front. */
const MAX_TITLE = 240

const literal = (text: string): string => text.replace(/[^\w\s@-]/g, '\\$&')

/** A check run triggers no bot, so here a trigger can stay fit for copying. */
const TRIGGERS = Object.values(REVIEWERS)
  .flatMap(({ request }) => ('comment' in request ? literal(request.comment) : []))
  // Most configured bots are asked in this form.
  .concat('@[\\w-]{1,39} review')
  .join('|')

/** Splits the text so that each odd part is a match of `kept`. */
function around(text: string, kept: string): string[] {
  return text.split(new RegExp(`(?<=^|[\\s("\`])(${kept})(?![\\w/#…-])`))
}

/** GitHub shows a title as plain text, but e-mail and chat clients link what they find in it. */
function checkTitle(text: string): string {
  const parts = around(excerpt(text, MAX_TITLE), TRIGGERS)
  const line = parts.map((part, i) => (i % 2 ? part : unlinked(part))).join('')
  return line.length > MAX_TITLE ? `${line.slice(0, MAX_TITLE - 1).replace(/\p{Cs}$/u, '')}…` : line
}

/**
 * One line of Markdown that shows at most `max` characters of the text. The only links that stay
 * live go to pull requests of the same repository as `pullUrl`, and to comments on them.
 */
function checkMarkdown(text: string, max: number, pullUrl = ''): string {
  const pulls = /^.+\/pull\//.exec(pullUrl)?.[0]
  const kept = pulls ? `${TRIGGERS}|${literal(pulls)}\\d+(?:/files)?(?:#[\\w-]+)?` : TRIGGERS
  return around(excerpt(text, max), kept)
    .map((part, i) => {
      if (i % 2 === 0) return unlinked(part).replace(/[\\`*_[\]<>|~&$]/g, '\\$&')
      return pulls && part.startsWith(pulls) ? `<${part}>` : `<code>${part}</code>`
    })
    .join('')
}

/** What follows a finding's title: its link, if that stays on the same GitHub as `pullUrl`. */
function findingLink(url: string | null, pullUrl: string): string {
  const site = /^https?:\/\/[^/]+\//.exec(pullUrl)?.[0]
  return site && url?.startsWith(site) && /^[\w:/.#?=-]+$/.test(url) ? ` ([view](${url}))` : ''
}
