import type { Pull, Repo } from '../github/index.ts'
import type { Violation } from './oracle/oracle.ts'

export interface Result {
  violation?: Violation
  counts: Record<string, number>
  /** Which pull requests merged, each with the number of its head: `#2@3`. */
  merges: string
}

/** Heads are counted from 1, because a commit's SHA changes with the number of earlier requests. */
export function mergesOf({ repo }: { repo: Repo }) {
  const merged = repo.pulls.filter(({ merges }) => merges[0])
  const headOf = ({ heads, merges }: Pull) =>
    heads.findLastIndex(({ sha }) => sha === merges[0].head)
  return merged.map((pull) => `#${pull.number}@${headOf(pull) + 1}`).join(' ')
}
