/** The words of the `guard` gate. They accuse nobody, since most such changes are honest. */

import { excerpt } from '../../../text/quote.ts'
import { count, sentence, short } from '../../../text/words.ts'
import { type By, type Head, ownerAct } from '../coded.ts'
import { sayCause } from '../scopes.ts'

export interface GuardedSummary {
  /** The first of `total` changes. */
  guarded: { path: string; text: string }[]
  total: number
  /** Set if GitHub's list of the files is incomplete. */
  unjudged: { listed: number; counted: number } | null
}

function summary({ guarded, total, unjudged }: GuardedSummary): string {
  const more = total - guarded.length
  const sentences = [
    total > 0 && 'It changes what judges it.',
    ...guarded.map(({ path, text }) => `${excerpt(path, 100)}: ${sentence(excerpt(text, 120))}`),
    more > 0 && `And ${count(more, 'more change')}.`,
    unjudged &&
      `${sayCause({ code: 'files-incomplete', ...unjudged })}, so the guard could not judge them all.`,
  ]
  return sentences.filter(Boolean).join(' ') || 'The guard has not read the change.'
}

export const GUARD_MESSAGES = {
  'guard-off': () => ({ reason: 'The policy turns the guard off.' }),
  'guard-clear': () => ({ reason: 'It changes nothing that judges it.' }),
  'guard-routine-update': () => ({ reason: 'A routine Dependabot update needs no person.' }),
  'guard-approved': (p: GuardedSummary & By & Head) => ({
    reason: `${p.by} approved ${short(p.head)}. ${summary(p)}`,
  }),
  'guard-noted': (p: GuardedSummary) => ({
    reason: summary(p),
    next: 'If the work does not need that change, undo it. Otherwise a person is asked to approve it last.',
  }),
  'guard-needs-person': (p: GuardedSummary & Head) => ({
    reason: `A person must approve ${short(p.head)}. ${summary(p)}`,
    next: `An owner can ${ownerAct({ button: true }, 'approve')}. An approval from a person outside the author's side counts too.`,
  }),
}
