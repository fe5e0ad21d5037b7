/** A base's freezes, with the buttons that make and lift them. */
import type { FreezeRow } from '../../../../store/freezes.ts'
import { type BaseVisit, isOwnFreeze, MAX_REASON, markOf } from '../../base-buttons.ts'
import { basePath } from '../shared/format.ts'
import { Ago, Empty, Rows, Section } from '../shared/parts.tsx'

interface Props {
  at: BaseVisit
  owner: boolean
  /** The reason that was typed, if the press was refused. */
  draft: string | undefined
  now: number
}

const WAYS: Record<FreezeRow['via'], string> = {
  comment: 'By comment',
  page: 'By button',
  api: 'By the API',
}

export function Freezes({ at, owner, draft, now }: Props) {
  const { viewer, repo, access, base, freezes } = at
  const action = basePath(repo, base)
  const writes = repo.active && access !== 'read'
  const liftable = freezes.filter((one) => writes && (owner || isOwnFreeze(one, viewer)))
  const unfreeze = (rows: FreezeRow[], word: string, label?: string) => (
    <form method="post" action={action}>
      <input type="hidden" name="command" value="unfreeze" />
      <input type="hidden" name="shown" value={rows.map(markOf).join()} />
      <button type="submit" aria-label={label}>
        {word}
      </button>
    </form>
  )
  const items = freezes.map((one) => (
    <li class="line">
      <div>
        <p class="title">{one.by}</p>
        {one.reason && <p>{one.reason}</p>}
        <p class="muted small">
          {WAYS[one.via]}, <Ago at={one.at} now={now} />
          {one.expiresAt !== null && (
            <>
              , ends <Ago at={one.expiresAt} now={now} />
            </>
          )}
        </p>
      </div>
      {liftable.includes(one) ? unfreeze([one], 'Unfreeze', `Unfreeze: ${one.by}`) : <span />}
    </li>
  ))
  const all = liftable.length > 1 && liftable.length === freezes.length
  const pressedBefore = freezes.some((one) => one.via === 'page' && isOwnFreeze(one, viewer))
  return (
    <Section id="freezes" title="Freezes" note={all && unfreeze(liftable, 'Unfreeze all')}>
      {items[0] ? <Rows items={items} shown={4} /> : <Empty>Not frozen.</Empty>}
      {writes && liftable.length < freezes.length && (
        <p class="muted footnote">Only whoever made a freeze, or an owner, may lift it.</p>
      )}
      {writes && !pressedBefore && (
        <form class="card freeze" method="post" action={action}>
          <p class="muted small">
            During a freeze Clearhead clears no pull request into this branch, except by an owner's
            override. A person can still merge by hand unless GitHub requires the clearhead check.
          </p>
          <input type="hidden" name="command" value="freeze" />
          <label>
            Reason (optional)
            <input name="reason" value={draft} maxlength={MAX_REASON} autocomplete="off" />
          </label>
          <button type="submit" class="primary">
            Freeze
          </button>
        </form>
      )}
    </Section>
  )
}
