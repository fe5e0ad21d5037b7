/** The comments that call an owner. Each is a list of plain lines. */
import { count, list, short } from '../../text/words.ts'
import { type BotState, sayBotState } from './bots.ts'
import { type By, type Coded, wordsFrom } from './coded.ts'
import { type Reason, sayReason } from './gates/index.ts'

type Said = By & { text: string | null }

const quoted = (text: string | null): string => (text ? `: "${text}"` : '.')

/** The sides of a disagreement. */
export const POSITIONS = {
  raises: ({ by, text }: Said) => `${by}${quoted(text)}`,
  rebuts: ({ by, text }: Said) =>
    `${by}: ${text ? `"${text}"` : 'resolved the thread without a reply.'}`,
  approves: ({ by, text }: Said) => `${by} approves${quoted(text)}`,
  objects: ({ by, text }: Said) => `${by} requests changes${quoted(text)}`,
}
export type Position = Coded<typeof POSITIONS>

function around(cause: Reason, lines: string[]): string[] {
  const { reason, next } = sayReason(cause)
  return [reason, ...lines, ...(next ? [next] : [])]
}

export const NOTICES = {
  escalation: ({ reason }: { reason: Reason }) => around(reason, []),
  disagreement: ({ reason, positions }: { reason: Reason; positions: Position[] }) =>
    around(reason, positions.map(wordsFrom(POSITIONS))),
  'second-read': ({ reason, held }: { reason: Reason; held: string[] }) =>
    around(reason, [held[0] ? `The rules hold it at ${list(held)}.` : 'The rules would merge it.']),
  outage: ({ state }: { state: BotState }) => [
    sayBotState(state),
    `An approval from a reviewer outside the author's side ends this, and so does a later answer from ${state.bot}.`,
  ],
}

const AWAITED = {
  author: 'its author',
  reviewer: 'a reviewer',
  owner: 'an owner',
  machine: 'CI, a bot or GitHub',
}

export function sayStuck(actor: keyof typeof AWAITED, minutes: number): string {
  return `This pull request has waited for ${AWAITED[actor]} for over ${count(minutes, 'minute')}.`
}

/** The button works for every owner, and a comment not for one who wrote the change. */
export const PRESS_REVERT =
  "An owner can undo the merge with Revert, on the pull request's Clearhead page."

export function sayLateFinding(by: string, severity: string, title: string): string[] {
  return [`${by} raised a ${severity} finding after the merge: "${title}".`, PRESS_REVERT]
}

export function sayOtherTree(batch: number, expected: string, found: string): string[] {
  return [
    `This merge was raced: it left the base with the tree ${short(found)}, but run ${batch} of the train had built ${short(expected)}. CI has not passed what is on the base.`,
    `The rest of the run was stopped, and is tested again. ${PRESS_REVERT}`,
  ]
}

export type NoticeReason = Coded<typeof NOTICES>
export const sayNotice = wordsFrom(NOTICES)
