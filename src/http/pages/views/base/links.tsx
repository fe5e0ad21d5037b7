/** Links to the pull requests that a base's page names. */
import type { Child } from 'hono/jsx'
import type { Repo } from '../../../../store/repos.ts'
import { excerpt } from '../../../../text/quote.ts'
import type { BaseStatus } from '../../../bases/status.ts'
import { pullPath } from '../shared/format.ts'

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
