/** The forms behind the buttons. Each carries the head, the base and the obstacles that this page shows. */

import type { Child } from 'hono/jsx'
import type { Offer } from '../../../../core/commands/table.ts'
import type { Status } from '../../../../core/decision.ts'
import { sayReply } from '../../../../core/messages/replies.ts'
import type { Grant } from '../../../../store/authority.ts'
import {
  type Argument,
  CALLS,
  type CommandName,
  LIMITS,
  syntaxOf,
} from '../../../../text/command.ts'
import { digest } from '../../../../util/digest.ts'
import type { Draft } from '../../buttons.ts'
import { capital } from '../shared/format.ts'
import { Notice, Section, Sha } from '../shared/parts.tsx'

interface Props {
  status: Status
  offers: Offer[]
  grants: Grant[]
  owner: boolean
  /** The form to open, with what was typed into it. */
  draft: Draft
  nonce: string
  action: string
}

/** The inputs for a command's arguments. The head's SHA is a hidden field of every form. */
function Fields({ name, draft, grants }: { name: CommandName; draft: Draft; grants: Grant[] }) {
  const { takes, reasonIsOptional } = syntaxOf(name)
  const number = (field: 'rounds' | 'hours', usual: string): Child => (
    <label>
      {capital(field)}
      <input
        type="number"
        name={field}
        min={1}
        max={LIMITS[field]}
        value={draft[field] ?? usual}
        required
      />
    </label>
  )
  const inputs: Record<Argument, Child> = {
    sha: null,
    reason: (
      <label>
        {reasonIsOptional ? 'Reason (optional)' : 'Reason'}
        <input
          name="reason"
          value={draft.reason}
          required={!reasonIsOptional}
          maxlength={LIMITS.reason}
          autocomplete="off"
        />
      </label>
    ),
    call: (
      <fieldset>
        <legend>The right call</legend>
        {CALLS.map((call) => (
          <label class="choice">
            <input type="radio" name="call" value={call} checked={call === draft.call} required />
            {call}
          </label>
        ))}
      </fieldset>
    ),
    login:
      name === 'revoke' ? (
        <label>
          Delegate
          <select name="login">
            {grants.map(({ delegate }) => (
              <option selected={delegate === draft.login}>{delegate}</option>
            ))}
          </select>
        </label>
      ) : (
        <label>
          GitHub login
          <input name="login" value={draft.login} required autocomplete="off" />
        </label>
      ),
    rounds: number('rounds', '2'),
    hours: number('hours', '24'),
  }
  const numbers = takes.filter((one) => one === 'rounds' || one === 'hours')
  return (
    <>
      {takes.map((one) => !numbers.some((other) => other === one) && inputs[one])}
      {numbers.length > 0 && <div class="pair">{numbers.map((one) => inputs[one])}</div>}
    </>
  )
}

export function Decide({ status, offers, grants, owner, draft, nonce, action }: Props) {
  const buttons = offers.filter(({ first }) => !first)
  const lost = !!draft.reason && !buttons.some(({ name }) => name === draft.command)
  if (offers.length === 0 && !lost) return null
  return (
    <Section
      id="decide"
      title="Decide"
      note={
        <>
          on <Sha sha={status.head.sha} />
        </>
      }
    >
      {lost && (
        <Notice look={['warn', 'alert']}>
          That button is no longer offered. You wrote: {draft.reason}
        </Notice>
      )}
      <div class="card decide">
        {buttons.map(({ name: button, title, effect, submit, danger }) => {
          return (
            <details name="decide" open={button === draft.command}>
              <summary>{title}</summary>
              <form method="post" action={action}>
                <p class="muted small">{effect}</p>
                <input type="hidden" name="command" value={button} />
                <input type="hidden" name="sha" value={status.head.sha} />
                <input type="hidden" name="base" value={digest(status.base)} />
                <input type="hidden" name="shown" value={status.evidence.marks?.join()} />
                <input type="hidden" name="nonce" value={nonce} />
                <Fields
                  name={button}
                  draft={button === draft.command ? draft : {}}
                  grants={grants}
                />
                <button type="submit" class={danger ? 'danger' : 'primary'}>
                  {submit}
                </button>
              </form>
            </details>
          )
        })}
      </div>
      {offers.map(({ first }) => first && <p class="muted small footnote">{sayReply(first)}</p>)}
      {!owner && <p class="muted small footnote">The other commands are for owners.</p>}
    </Section>
  )
}
