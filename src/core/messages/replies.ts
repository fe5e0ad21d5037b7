/** The answers to commands. */
import { count, list, short, when } from '../../text/words.ts'
import { type By, type Coded, type Head, wordsFrom } from './coded.ts'
import { type Reason, sayReason } from './gates/index.ts'
import { type ObstacleName, sayObstacle, sayObstacles } from './obstacles.ts'

type Gate = { id: string; reason: string }
type Step = Gate & { next: string | null }
type Base = { base: string }
type Grantor = { grantor: string }
type Act = { act: 'approval' | 'override' }

/** Why a comment may be an agent's doing. */
export const DOUBTS = {
  agent: ({ by }: By) => `${by} is an agent's identity`,
  shared: ({ by }: By) => `agents use the login ${by} too`,
  'author-side': ({ by }: By) => `${by} is on the author's side`,
}
export type Doubt = keyof typeof DOUBTS

/** What a page did not show. */
export const CHANGES = {
  state: () => 'The pull request was closed or reopened.',
  base: () => 'The base branch was changed or force-pushed.',
  obstacle: ({ name }: { name: ObstacleName }) => `Now standing: ${sayObstacle(name)}.`,
  freeze: () => 'The base has another freeze.',
  'more-obstacles': () => 'More obstacles stand than a page lists.',
  gate: ({ id, reason }: Gate) => `${id}: ${reason}`,
}
export type Change = Coded<typeof CHANGES>

const OWN_REVIEW = 'A new head still needs its own review.'

export const REPLIES = {
  usage: ({ usage }: { usage: string }) => usage,
  merged: () => 'The pull request has already merged.',
  closed: () => 'The pull request is closed.',
  'not-owner': ({ by, command }: By & { command: string }) =>
    `Only an owner may ${command === 'round' ? 'add a round' : command}, and ${by} is not one.`,
  doubted: ({ by, doubt }: By & { doubt: Doubt }) =>
    `This comment carries no owner's authority, because ${DOUBTS[doubt]({ by })}. An owner can use the button on the pull request's Clearhead page.`,
  'page-head-moved': ({ shown, head }: Head & { shown: string }) =>
    `The page showed ${short(shown)}, but the head is now ${short(head)}.`,
  'page-outdated': ({ changes }: { changes: Change[] }) =>
    `This has changed since the page was loaded. ${changes.slice(0, 5).map(wordsFrom(CHANGES)).join(' ')} Look again, then press again.`,
  'other-commit': ({ act, sha, head }: Act & Head & { sha: string }) =>
    `An ${act} is for one commit, and ${short(sha)} is not the head. That is ${short(head)}.`,
  retargeted: ({ act }: Act) => `The base branch changed after this ${act} was given.`,

  help: ({ writers, owners }: { writers: string[]; owners: string[] }) =>
    [
      'Each command goes on a line of its own, after "/clearhead".',
      `With write access: ${writers.join(', ')}.`,
      `For owners: ${owners.join(', ')}.`,
    ].join('\n'),
  status: (p: Head & { standing: string; actor: string | null; steps: Step[] }) =>
    [
      `The pull request is ${p.standing} at ${short(p.head)}.${p.actor ? ` It is the ${p.actor}'s turn.` : ''}`,
      ...p.steps.map(({ id, reason, next }) => `${id}: ${reason} ${next ?? ''}`.trim()),
    ].join('\n'),
  'needs-write': () => 'That needs write access.',

  held: () =>
    'The pull request is on hold. It does not merge, even by override, until the hold is released.',
  'held-in-observe': () =>
    'The hold is recorded, but the mode is observe, so it does not stop anyone from merging.',
  'hold-too-late': () => 'The hold came while the merge was under way, too late to stop it.',
  'hold-needs-write': () => 'A hold needs write access.',
  released: ({ obstacles }: { obstacles: ObstacleName[] }) =>
    `Released ${sayObstacles(obstacles)}.`,
  'release-awaits-person': () =>
    "An agent may be using your login, so this counts once a trusted person approves the head. The Release button on the pull request's Clearhead page counts at once.",
  'nothing-to-release': () => 'Nothing stands that a release lifts.',
  approved: ({ head }: Head) =>
    `Approved ${short(head)}. This counts as one approval, and waives nothing.`,
  'approve-needs-button': () =>
    "An agent may be commenting under the author's login, so a comment cannot approve here. Use the Approve button on the pull request's Clearhead page.",
  'merge-asked': ({ head }: Head) => `Clearhead merges ${short(head)} once every gate passes.`,
  'merge-awaits-person': ({ head }: Head) =>
    `An agent can comment under anyone's login, so this counts once a trusted person approves ${short(head)}. The Merge button on the pull request's Clearhead page counts at once.`,
  'merge-needs-button': ({ reason }: { reason: string }) =>
    `${reason} An agent can comment under anyone's login, so a comment cannot ask for this merge. Use the Merge button on the pull request's Clearhead page.`,
  'merge-needs-owner': ({ base, hidden }: Base & { hidden: boolean }) =>
    hidden
      ? `${base} has classic branch protection, which hides who may push to it, so only an owner may ask for a merge.`
      : `${base} restricts who may push, so only an owner may ask for a merge.`,
  'merge-not-needed': ({ reason }: { reason: string }) =>
    `Clearhead already merges it once every gate passes. ${reason}`,
  'merge-not-possible': ({ reason }: { reason: string }) => reason,
  'merge-head-moved': ({ head }: Head) =>
    `The head or the base has changed since then. Look at ${short(head)}, and ask again.`,
  overridden: ({ head, waived, kept }: Head & { waived: Gate[]; kept: Reason | null }) => {
    const lines = waived.map(({ id, reason }) => `Waived ${id}: ${reason}`)
    if (kept)
      lines.push(`Not waived by a comment from the author's side: ${sayReason(kept).reason}`)
    return [
      `Overridden for ${short(head)} alone.`,
      ...(lines.length > 0 ? lines : ['Nothing needed waiving.']),
    ].join('\n')
  },
  'override-open-threads': ({ threads }: { threads: number }) =>
    `An override needs every thread resolved, of any severity. Open: ${count(threads, 'thread')}.`,
  'override-not-possible': ({ id, reason }: Gate) =>
    `An override does not waive the ${id} gate. ${reason}`,
  judged: ({ head, call }: Head & { call: string }) =>
    `Recorded: the right call on ${short(head)} is "${call}".${call === 'merge' ? '' : ' It does not merge as it is.'}`,

  'base-frozen': ({ base }: Base) =>
    `${base} is frozen. Clearhead clears nothing into it, except by an owner's override, until it is unfrozen.`,
  'frozen-mid-landing': ({ base }: Base) =>
    `The train was landing several pull requests, so the tip of ${base} may be one that CI has not tested. Clearhead's page for ${base} says whether it is.`,
  'frozen-in-observe': () =>
    'The freeze is recorded, but the mode is observe, so it does not stop anyone from merging.',
  'too-many-freezes': ({ max }: { max: number }) =>
    `This repository already has ${max} freezes, which is the limit.`,
  unfrozen: ({ base, others }: Base & { others: string[] }) =>
    others[0]
      ? `That freeze is lifted, but ${base} is still frozen by ${list(others)}.`
      : `${base} is no longer frozen.`,
  'nothing-to-unfreeze': ({ base }: Base) => `${base} is not frozen.`,
  'not-your-freeze': ({ base, others }: Base & { others: string[] }) =>
    `${base} is frozen by ${list(others)}. Only whoever froze it, or an owner, may unfreeze it. If you froze it with the button, or are on this pull request's author's side, use the button.`,
  retrying: () => 'The pull request goes on the train again.',
  'nothing-to-retry': () => 'Nothing has gone wrong for this head on the train.',

  'round-added': () => `One more review round. ${OWN_REVIEW}`,
  'round-from-grant': ({ grantor, left }: Grantor & { left: number }) =>
    `One more review round, under ${grantor}'s grant (${left} left). ${OWN_REVIEW}`,
  delegated: ({ login, rounds, hours }: { login: string; rounds: number; hours: number }) =>
    `${login} may add ${count(rounds, 'review round')} in this repository within ${count(hours, 'hour')}.`,
  revoked: ({ login }: { login: string }) => `${login}'s grant is revoked.`,
  'no-such-account': ({ login }: { login: string }) => `GitHub has no account named ${login}.`,
  'delegate-lacks-access': ({ login }: { login: string }) =>
    `${login} has no access to this repository. Check the spelling, or add them as a collaborator.`,
  'no-grant': ({ by }: By) => `${by} has no grant.`,
  'grant-revoked': ({ grantor }: Grantor) => `${grantor} revoked the grant.`,
  'grant-expired': ({ grantor, at }: Grantor & { at: string }) =>
    `${grantor}'s grant expired at ${when(at)}.`,
  'grant-came-later': ({ grantor }: Grantor) => `${grantor}'s grant came after this command.`,
  'grant-spent': ({ grantor }: Grantor) => `${grantor}'s grant is spent.`,

  reverting: () => 'Opening a revert.',
  reverted: ({ number }: { number: number }) =>
    `Opened #${number}. This counts against the decision to merge.`,
  'revert-needs-merge': () => 'Only a merged pull request can be reverted.',
  'revert-in-observe': () => 'In observe mode Clearhead writes nothing to GitHub.',
  'revert-exists': ({ number }: { number: number }) =>
    `A revert of this pull request was opened already: #${number}.`,
  'revert-refused': ({ message }: { message: string }) => `GitHub refused the revert: ${message}`,
  'revert-unconfirmed': () =>
    'GitHub did not confirm the revert. Ask again: if it did open, Clearhead finds it and opens no other.',
}

/** A revert's number is stored only in the text of the reply `reverted`. */
export function revertIn(reply: string): number | undefined {
  return Number(/Opened #(\d+)/.exec(reply)?.[1]) || undefined
}

/** A stored reply without the sentence that `sayOutcome` gave it. */
export function withoutOutcome(reply: string): string {
  return reply.replace(/^(?:Done|Refused): .*? asked for(?: on the page)?\. /, '')
}

/** The sentence that opens a reply. */
export function sayOutcome(by: string, command: string, accepted: boolean, via: string): string {
  const what = command === 'invalid' ? 'a command' : command
  const where = via === 'page' ? ' on the page' : ''
  return `${accepted ? 'Done' : 'Refused'}: ${what}, which ${by} asked for${where}.`
}

export type Reply = Coded<typeof REPLIES>
export const sayReply = wordsFrom(REPLIES)
