import type { Repo } from '../../../../db/repos.ts'
import { excerpt } from '../../../../text/quote.ts'
import { type BaseIndex, namesIn } from '../../../bases/status.ts'
import { basePath } from '../shared/format.ts'
import { Badge, Rows, Section } from '../shared/parts.tsx'

export interface BasesProps {
  repo: Repo
  bases: BaseIndex
  /** Undefined if it could not be read. */
  defaultBranch: string | undefined
}

/** Links to the page of each base. */
export function Bases({ repo, bases, defaultBranch }: BasesProps) {
  const names = [...new Set([...(defaultBranch ? [defaultBranch] : []), ...namesIn(bases)])]
  if (names.length === 0) return null
  const items = names.map((name) => (
    <li class="line">
      <a href={basePath(repo, name)}>{excerpt(name, 300)}</a>
      {bases.freezes.some(({ base }) => base === name) ? (
        <Badge look={['warn', 'slash']}>Frozen</Badge>
      ) : (
        <span />
      )}
    </li>
  ))
  return (
    <Section title="Base branches" note="health, freezes and the train">
      <Rows items={items} shown={5} />
    </Section>
  )
}
