/** Tells a base's object of a push or a finished check on the base or on its train. */
import { z } from 'zod'
import { CHECK_NAME, passed } from '../core/inputs/checks.ts'
import { baseOfTrain } from '../github/base/names.ts'
import type { BaseEvent } from '../services/base.ts'
import type { Services } from '../services/services.ts'
import { listBases } from '../store/bases.ts'

const suite = z.object({ head_branch: z.string().nullish() })
const conclusion = z.string().nullish()
const EVENTS = {
  push: z.object({
    ref: z.string(),
    deleted: z.boolean().optional(),
    after: z.string().optional(),
    sender: z.object({ login: z.string() }).nullish(),
  }),
  check_run: z.object({
    check_run: z.object({
      name: z.string(),
      head_sha: z.string(),
      conclusion,
      check_suite: suite.optional(),
    }),
  }),
  check_suite: z.object({ check_suite: suite.extend({ conclusion }) }),
  status: z.object({
    sha: z.string(),
    context: z.string(),
    state: z.string(),
    branches: z.array(z.object({ name: z.string() })).default([]),
  }),
}

/**
 * Gives whether any base was concerned. `pullHead` is the event's commit, if that is the head of a pull
 * request. Anyone can open one at a base's tip or a train's commit, so such an event may still matter.
 */
export async function nudgeBases(
  services: Services,
  repoId: number,
  event: string,
  payload: unknown,
  pullHead?: string,
): Promise<boolean> {
  const news = newsOf(event, payload)
  const branches = news?.branches.filter(
    (branch) => branch && !branch.startsWith('clearhead/scratch/'),
  ) as string[] | undefined
  if (!news || !branches?.[0]) return false
  const trains = branches.flatMap((branch) => baseOfTrain(branch) ?? [])
  // Most events are passes on a pull request's head, and a base that polls can do without those.
  if (pullHead && trains.length === 0 && news.about !== 'failure') return false
  const names = await listBases(services.db, repoId, [...branches, ...trains].slice(0, 50))
  const about = news.about === 'deletion' && trains[0] ? 'push' : news.about
  const pushed = trains.length === 0 ? news.pushed : undefined
  await Promise.all(
    names.map((name) =>
      services
        .base({ repoId, name })
        .announce({ about, failed: news.failed, onlyAt: pullHead, pushed }),
    ),
  )
  return names.length > 0
}

function newsOf(
  event: string,
  payload: unknown,
): (BaseEvent & { branches: (string | null | undefined)[] }) | null {
  const result = (
    conclusion: string | null | undefined,
    branches: (string | null | undefined)[],
    check?: BaseEvent['failed'],
  ) => {
    if (!conclusion) return null
    return passed({ conclusion })
      ? ({ about: 'result', branches } as const)
      : ({ about: 'failure', branches, failed: check } as const)
  }
  switch (event) {
    case 'push': {
      const { ref, deleted, after, sender } = EVENTS.push.parse(payload)
      return {
        about: deleted ? 'deletion' : 'push',
        pushed: after && sender ? { sha: after, login: sender.login } : undefined,
        branches: [/^refs\/heads\/(.+)/.exec(ref)?.[1]],
      }
    }
    case 'check_run': {
      const {
        name,
        head_sha: sha,
        conclusion,
        check_suite,
      } = EVENTS.check_run.parse(payload).check_run
      return name === CHECK_NAME
        ? null
        : result(conclusion, [check_suite?.head_branch], { sha, name })
    }
    case 'check_suite': {
      const { conclusion, head_branch } = EVENTS.check_suite.parse(payload).check_suite
      return result(conclusion, [head_branch])
    }
    case 'status': {
      const { sha, context, state, branches } = EVENTS.status.parse(payload)
      const names = branches.map(({ name }) => name)
      return result(state === 'pending' ? null : state, names, { sha, name: context })
    }
    default:
      return null
  }
}
