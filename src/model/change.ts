/** What the model is told about a pull request. */
import { isOwnCheck } from '../clearance/inputs/checks.ts'
import type { Snapshot } from '../clearance/inputs/snapshot.ts'
import { type Answer, askModel, failed, MAX_DIFF, type Model } from './ask.ts'

/** More changed lines than this cannot fit, so the diff is not even fetched. */
export const MAX_LINES = MAX_DIFF / 2

/** `diff` is null if it was too large to fetch. The model is never shown a part of one. */
export async function askAboutChange(
  model: Model,
  { pull, description, checks, app }: Snapshot,
  diff: string | null,
): Promise<Answer> {
  if (diff === null || diff.length > MAX_DIFF)
    return failed(`the diff is over ${MAX_DIFF} characters, too large to send whole`)
  return askModel(model, {
    title: pull.title,
    description: description.text,
    checks: (checks ?? [])
      .filter((check) => !isOwnCheck(check, app))
      .map(({ name, conclusion }) => ({ name, conclusion })),
    diff,
  })
}
