/** Tries the second read's model with a tiny change. */
import { MODEL_FIXES } from '../core/messages/model-fixes.ts'
import { type Answer, askModel } from '../model/ask.ts'
import { modelSettingsOf, modelVersionOf } from '../model/settings.ts'
import type { Services } from '../services/services.ts'
import { readCursor, saveCursor } from '../store/cursors.ts'
import { sentence } from '../text/words.ts'
import { error, type Problem } from './setup.ts'

interface Trial {
  version: string | undefined
  at: number
  problem: Problem | null
}

/** Anyone who can read a repository can ask the doctor, and each trial costs the operator money. */
const KEEP = { passed: 3_600_000, failed: 60_000 }

const SAMPLE = {
  title: 'Correct a spelling',
  description: 'Corrects one word in the README.',
  checks: [{ name: 'test', conclusion: 'success' }],
  diff: '--- a/README.md\n+++ b/README.md\n@@ -1 +1 @@\n-Welcom\n+Welcome\n',
}

/** Without `ask`, it only repeats what the last trial of these settings found. */
export async function tryModel(services: Services, ask: boolean): Promise<Problem | null> {
  const { db, settings, modelFetch: fetch, now } = services
  const [model, version] = [modelSettingsOf(settings), modelVersionOf(settings)]
  if (!model) return null
  const stored = await readCursor<Trial>(db, 'model-trial')
  const last = stored?.version === version ? stored : undefined
  if (last && now() < last.at + (last.problem ? KEEP.failed : KEEP.passed)) return last.problem
  if (!ask) return last && now() < last.at + KEEP.passed ? last.problem : null

  const problem = problemOf(await askModel({ ...model, fetch, now }, SAMPLE))
  await saveCursor(db, 'model-trial', { version, at: now(), problem } satisfies Trial)
  return problem
}

function problemOf({ opinion, failure, fault, retry }: Answer): Problem | null {
  if (opinion) return null
  const problem = sentence(`A trial of the second read failed: ${failure}`)
  if (fault) return error('model-refused', problem, MODEL_FIXES[fault]())
  return retry
    ? error(
        'model-unavailable',
        problem,
        "Check MODEL_URL and the provider's status, then look again.",
      )
    : error(
        'model-unusable',
        problem,
        'Choose a model that answers with JSON, or raise its limit on tokens in MODEL_OPTIONS.',
      )
}
