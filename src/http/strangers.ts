/** Anyone can read a public repository, so those who can only read it share a small part of the App's quota. */
import type { Repo } from '../db/repos.ts'
import { takeStrangersShare } from '../db/strangers.ts'
import type { Services } from '../services/services.ts'
import { refuse } from './context.ts'

const PER_HOUR = 30

interface Caller {
  repo: Repo
  stranger: boolean
}

/** Whether this caller may make the App ask GitHub now. */
export async function maySpend(
  { db, now }: Services,
  { repo, stranger }: Caller,
): Promise<boolean> {
  return !stranger || takeStrangersShare(db, repo.installationId, PER_HOUR, now())
}

export async function spend(services: Services, caller: Caller): Promise<void> {
  if (await maySpend(services, caller)) return
  refuse(
    429,
    `Callers without write access share ${PER_HOUR} such requests an hour, and they are used up. Try again in the next hour.`,
  )
}
