/** Asks the model from this machine, so a model that only this machine can reach works too. */
import type { ModelOpinion } from '../../clearance/inputs/facts.ts'
import { type GitHub, timedFetch } from '../../github/client/client.ts'
import { readDiff } from '../../github/pull/changes.ts'
import type { Answer, Model } from '../../model/ask.ts'
import { askAboutChange, MAX_LINES } from '../../model/change.ts'
import { modelSettingsOf } from '../../model/settings.ts'
import type { Place } from '../terminal/io.ts'
import type { PullRead } from './reader.ts'

/** A model on a laptop is far slower than a hosted one. */
const TIMEOUT = 300_000

/** Null if no model is set. */
export function modelOf({ env }: Place): Model | null {
  const settings = modelSettingsOf(env)
  if (settings) return { ...settings, fetch: timedFetch(TIMEOUT), now: Date.now }
  const [set, unset] = env.MODEL_URL ? ['MODEL_URL', 'MODEL_NAME'] : ['MODEL_NAME', 'MODEL_URL']
  if (env[set]) throw new Error(`${set} is set, but ${unset} is not. The second read needs both.`)
  return null
}

export async function secondRead(github: GitHub, model: Model, read: PullRead): Promise<Answer> {
  const { live, snapshot } = read
  const { owner, repo } = live.repo
  const { lines, head } = snapshot.pull
  const diff =
    lines > MAX_LINES ? null : await readDiff(github, { owner, repo }, live.baseTip, head)
  return askAboutChange(model, snapshot, diff)
}

export function modelProblem({ failure, retry, fault }: Answer): string {
  const fix =
    retry || fault
      ? ' Check that the model is running, and that MODEL_URL, MODEL_NAME and MODEL_API_KEY are right.'
      : ''
  return `The model gave no verdict: ${failure}.${fix}`
}

export function sayOpinion({ verdict, confidence, reason }: ModelOpinion): string {
  return `The model says "${verdict}", with confidence ${confidence}: ${reason}`
}
