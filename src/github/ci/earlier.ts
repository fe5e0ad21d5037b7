/** Reads what CI reported on a pull request's earlier heads. */

import type { Heads } from '../../core/heads/heads.ts'
import type { Account } from '../../core/inputs/account.ts'
import {
  CHECK_NAME,
  type Check,
  type CiEvidence,
  isActions,
  isAnyones,
  passed,
  pushedWorkflow,
} from '../../core/inputs/checks.ts'
import { digest } from '../../util/digest.ts'
import { allFinished, chunks } from '../../util/lists.ts'
import { DAY } from '../../util/time.ts'
import { WHO_FRAGMENT } from '../client/graphql.ts'
import { parseCheck, type RawCi, readAllChecks, rollupFields } from './checks.ts'
import { type CiReader, readStatuses, replacedBy, withRunApp } from './hidden.ts'
import { HIDDEN_CI_FIELDS } from './suites.ts'

type EarlierChecks = NonNullable<CiEvidence['earlierChecks']>

const HEADS_IN_A_QUERY = 10
const MAX_PAGES = 5
/** A build of a head may report for this long after the next push. */
const REPORTS_FOR = 3_600_000

export async function readEarlierChecks(
  reader: CiReader,
  heads: Heads,
  author: Account,
): Promise<EarlierChecks> {
  const { lookups, github } = reader
  const replacedAt = new Map(
    heads.all.map(({ sha, index }) => [sha, heads.all[index + 1]?.at ?? Infinity]),
  )
  replacedAt.delete(heads.current.sha)
  const read = chunks([...replacedAt], HEADS_IN_A_QUERY).map((some) => {
    const shas = some.map(([sha]) => sha)
    const over = some.every(([, at]) => github.connection.now() > at + REPORTS_FOR)
    const key = `earlier-checks:${digest(shas.join()).slice(0, 12)}:${over}`
    return lookups.get({ key, keep: over ? 7 * DAY : undefined }, () =>
      readChecks(reader, shas, author),
    )
  })
  const all = (await allFinished(read)).flat()
  const unpassed = all.flatMap(({ checks }) => checks.filter((check) => !passed(check)))
  const doubted = new Set(unpassed.map((check) => pushedWorkflow(check)?.id))
  const matters = (check: Check): boolean =>
    isOutside(check) || doubted.has(pushedWorkflow(check)?.id)
  return all
    .map((head) => ({ ...head, checks: head.checks.filter(matters) }))
    .filter(({ checks, unread }) => checks.length > 0 || unread)
}

function isOutside({ kind, by, name }: Check): boolean {
  return (kind === 'status' || !isActions(by)) && name !== CHECK_NAME
}

/** Of the jobs that always passed, one is enough to show that their workflow ran. */
function fewJobs(checks: Check[]): Check[] {
  const jobs = checks.filter(pushedWorkflow)
  const unpassed = new Set(jobs.filter((job) => !passed(job)).map(({ name }) => name))
  const passes = jobs.filter(
    ({ name, conclusion }) => conclusion === 'success' && !unpassed.has(name),
  )
  return [
    ...jobs.filter(({ name }) => unpassed.has(name)),
    ...new Map(passes.map((job) => [job.origin, job])).values(),
  ]
}

async function readChecks(
  reader: CiReader,
  shas: string[],
  author: Account,
): Promise<EarlierChecks> {
  const { github, name } = reader
  const commits = shas.map(
    (sha, at) =>
      `c${at}: object(oid: "${sha}") { ... on Commit { ${rollupFields('first: 100')} } }`,
  )
  const { repository } = await github.graphql<{
    repository: Record<string, Pick<RawCi, 'statusCheckRollup'> | null>
  }>(
    `query EarlierChecks($owner: String!, $repo: String!, $checks: Boolean = true) {
      repository(owner: $owner, name: $repo) { ${commits.join(' ')} }
    } ${WHO_FRAGMENT}`.replace(/\s+/g, ' '),
    { ...name },
    HIDDEN_CI_FIELDS,
  )

  return allFinished(
    shas.map(async (sha, at): Promise<EarlierChecks[number]> => {
      const first = repository[`c${at}`]?.statusCheckRollup?.contexts
      const nodes = await readAllChecks(reader, sha, first, MAX_PAGES)
      if (!nodes) return { sha, checks: [], unread: true }
      const reported = nodes.map(parseCheck)
      const checks = reported.filter(isOutside)
      const mayHide = (check: Check): boolean =>
        check.kind === 'status' &&
        passed(check) &&
        (isAnyones(check) || check.by.login === author.login)
      const all = checks.some(mayHide) ? await readStatuses(reader, sha) : []
      if (!all) return { sha, checks: [], unread: true }
      const complete = async (check: Check): Promise<Check> => {
        if (check.kind === 'run') return withRunApp(reader, check)
        return mayHide(check) ? { ...check, replaced: replacedBy(check, all) } : check
      }
      return { sha, checks: [...(await allFinished(checks.map(complete))), ...fewJobs(reported)] }
    }),
  )
}
