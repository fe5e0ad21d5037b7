import { createHash } from 'node:crypto'
import type { Pull, Repo } from '../github/index.ts'
import type { Violation } from './oracle/oracle.ts'
import type { Platform } from './platform/platform.ts'

export interface Result {
  violation?: Violation
  counts: Record<string, number>
  digest: string
}

/** What merged, and a hash each of the decisions and of the writes to GitHub. */
export function digestOf(stage: Platform<{ seed: number }> & { repo: Repo }) {
  const writes = stage.world.requests
    .filter(({ method, body }) => method !== 'GET' && !body?.query?.trim().startsWith('query'))
    .filter(({ path }) => !path.endsWith('/access_tokens'))
    .map(({ method, path, body }) => [method, path, body])
  const hash = (all: unknown[]) =>
    createHash('sha256').update(JSON.stringify(all)).digest('hex').slice(0, 8)
  return `${mergesOf(stage.repo) || '-'} decisions:${hash(stage.decisions)} writes:${hash(writes)}`
}

/** Heads are counted from 1, because a commit's SHA changes with the number of earlier requests. */
function mergesOf(repo: Repo) {
  const merged = repo.pulls.filter(({ merges }) => merges[0])
  const headOf = ({ heads, merges }: Pull) =>
    heads.findLastIndex(({ sha }) => sha === merges[0].head)
  return merged.map((pull) => `#${pull.number}@${headOf(pull) + 1}`).join(' ')
}
