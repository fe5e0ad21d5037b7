/** The lists of pull requests on a base's page. */
import type { Child } from 'hono/jsx'
import type { Repo } from '../../../../db/repos.ts'
import { excerpt } from '../../../../text/quote.ts'
import { count } from '../../../../text/words.ts'
import type { BaseStatus } from '../../../bases/status.ts'
import { pullPath } from '../shared/format.ts'
import { Ago, Badge, Empty, Rows, Section, Sha } from '../shared/parts.tsx'
import { Reason } from '../shared/reason.tsx'

export interface BaseProps {
  repo: Repo
  status: BaseStatus
  now: number
}

export function PullLink({ repo, status, number }: BaseProps & { number: number }) {
  return (
    <a href={pullPath(repo, number)}>
      <span class="muted">#{number}</span>{' '}
      <span class="title">{excerpt(status.titles[number] ?? '', 200)}</span>
    </a>
  )
}

export function PullNumbers({ repo, status, numbers }: BaseProps & { numbers: number[] }) {
  const links = numbers.map(
    (number, index): Child => [
      index > 0 ? ', ' : '',
      <a href={pullPath(repo, number)} title={excerpt(status.titles[number] ?? '', 200)}>
        #{number}
      </a>,
    ],
  )
  return <span class="numbers">{links}</span>
}

export function Waiting(props: BaseProps) {
  const { status, now } = props
  const { waiting, batch } = status
  if (waiting.length === 0)
    return (
      <Section title="Waiting to land">
        <Empty>{batch ? 'Nobody waits behind the batch.' : 'Nobody is in line.'}</Empty>
      </Section>
    )
  // A pull request's check counts the batch's members as ahead of it too.
  const first = 1 + (batch?.members.filter(({ landed }) => !landed).length ?? 0)
  const items = waiting.map(({ number, sha, priority, since }, index) => (
    <li class="place">
      <span class="muted">{first + index}</span>
      <div>
        <PullLink {...props} number={number} />{' '}
        {priority && <Badge look={['urgent', 'tag']}>Priority</Badge>}
        <p class="muted small">
          <Sha sha={sha} />, joined the line <Ago at={since} now={now} />
        </p>
      </div>
    </li>
  ))
  return (
    <Section title="Waiting to land" note={`${count(waiting.length, 'pull request')}, in order`}>
      <Rows items={items} shown={10} />
    </Section>
  )
}

/** A setback's reason ends with the address of the batch's checks, if it had any. */
const CI_URL = /\. See (https?:\/\/\S+\/checks)$/

export function SetAside(props: BaseProps) {
  const { set_aside } = props.status
  if (set_aside.length === 0) return null
  const items = set_aside.map(({ number, reason }) => (
    <li>
      <PullLink {...props} number={number} />
      <p class="muted small">
        <Reason text={reason} ciUrl={CI_URL.exec(reason)?.[1] ?? null} />
      </p>
    </li>
  ))
  return (
    <Section title="Set aside" note="Each one's page says who must act">
      <Rows items={items} shown={5} />
    </Section>
  )
}

export function UpdateTurn(props: BaseProps) {
  const turn = props.status.update_turn
  if (!turn) return null
  const holder = (
    <li>
      <PullLink {...props} number={turn.number} />
      <p class="muted small">
        It has the turn, which ends <Ago at={turn.until} now={props.now} /> at the latest.
      </p>
    </li>
  )
  const next = (
    <li>
      Next: <PullNumbers {...props} numbers={turn.waiting} />
    </li>
  )
  return (
    <Section title="Update turn" note="One branch is brought up to date at a time">
      <Rows items={turn.waiting[0] ? [holder, next] : [holder]} />
    </Section>
  )
}
