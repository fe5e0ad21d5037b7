/** Turns the press of a button into a command for the pull request's object, and fetches the answer. */

import { and, eq } from 'drizzle-orm'
import { hasButton } from '../../core/commands/table.ts'
import type { Status } from '../../core/decision.ts'
import { MAX_SHOWN } from '../../core/status/marks.ts'
import type { Services } from '../../services/services.ts'
import type { Db, PullKey } from '../../store/db.ts'
import { addressOf } from '../../store/repos.ts'
import { facts } from '../../store/schema.ts'
import { type Command, commandFrom, isCommandName } from '../../text/command.ts'
import { excerpt } from '../../text/quote.ts'
import { digest } from '../../util/digest.ts'
import { refuse } from '../context.ts'
import type { Visit } from './auth/visit.ts'

export interface Reply {
  accepted: boolean | null
  text: string
  /** The fields of the form, if the press was refused. */
  draft?: Draft
}

/** What a person typed into a button's form. `command` names the button. */
export type Draft = Record<string, string | undefined>

export function draftOf(fields: object): Draft {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, String(value)]))
}

function commandOf(field: (name: string) => string): Command {
  const name = field('command')
  if (!isCommandName(name) || !hasButton(name)) refuse(400, 'There is no such button.')
  const command = commandFrom(name, field)
  return 'problem' in command ? refuse(400, `${command.problem}.`) : command
}

/** Hands the press to the pull request's object, and gives the name under which it is answered. */
export async function press(
  { pull, now }: Services,
  { viewer: { id, login }, repo }: Visit,
  status: Status,
  form: Record<string, unknown>,
): Promise<string> {
  const field = (name: string): string =>
    typeof form[name] === 'string' ? excerpt(form[name], 1000) : ''
  const [sha, nonce] = [field('sha'), field('nonce')]
  const command = commandOf(field)
  // The page of a pull request that was never read may know no head.
  const knowsHead = /^[0-9a-f]{40}$/.test(sha) || (sha === '' && status.head.sha === '')
  if (!knowsHead || !/^[0-9a-f]{32}$/.test(nonce))
    refuse(400, 'The form is incomplete. Look again, then press again.')
  // A change of base leaves the SHA alone, yet makes it a different change. A hold only withholds.
  if (command.name !== 'hold' && field('base') !== digest(status.base))
    refuse(409, `The base branch is now ${status.base}, which is not what the page showed.`)
  const marks =
    String(form.shown ?? '')
      .match(/[0-9a-f]{10}/g)
      ?.slice(0, 2 * MAX_SHOWN) ?? []
  // The page's own random number, so that a double click is one press.
  const name = digest(JSON.stringify([id, nonce, sha, command])).slice(0, 24)
  const { number } = status
  await pull({ repoId: repo.id, number }).refresh({
    address: addressOf(repo),
    number,
    facts: [
      { kind: 'button', key: `button:${name}`, at: now(), by: { id, login }, command, sha, marks },
    ],
  })
  return name
}

export async function replyTo(db: Db, { repoId, number }: PullKey, name: string): Promise<Reply> {
  const row = await db
    .select({ fact: facts.fact })
    .from(facts)
    .where(
      and(
        eq(facts.repoId, repoId),
        eq(facts.number, number),
        eq(facts.key, `command:button:${name}`),
      ),
    )
    .get()
  if (row?.fact.kind === 'command') {
    const { accepted, reply, command } = row.fact
    const draft = accepted ? undefined : draftOf({ ...command, command: command.name })
    return { accepted, text: reply, draft }
  }
  const text =
    'No answer yet. Clearhead rules on a press as soon as it can read GitHub: load this page again rather than pressing twice.'
  return { accepted: null, text }
}
