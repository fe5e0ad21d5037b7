/** The Worker's own decision on a pull request that was read from here. */
import { decide } from '../../core/decide.ts'
import type { Status } from '../../core/decision.ts'
import type { Fact, ModelOpinion } from '../../core/inputs/facts.ts'
import { subjectOf } from '../../core/reviews/model.ts'
import { statusOf } from '../../core/status/status.ts'
import { type GitHub, timedFetch } from '../../github/client/client.ts'
import { readDiff } from '../../github/pull/changes.ts'
import { type Answer, askAboutChange, MAX_LINES, type Model } from '../../model/ask.ts'
import { modelSettingsOf } from '../../model/settings.ts'
import type { Place } from '../terminal/io.ts'
import { type Assumption, assumptionsOf } from './assumptions.ts'
import type { PullRead } from './reader.ts'

export interface Explanation extends Omit<Status, 'revision' | 'problem'> {
  policy: PullRead['policySource']
  /** Never empty: the state holds only as far as these do. */
  assumptions: Assumption[]
  /** Present if the model was asked. Null if it gave no verdict. */
  second_read?: ModelOpinion | null
}

/** `answer` is the model's, if it was asked. It moves a gate only if the policy has a second read. */
export function explain(read: PullRead, answer?: Answer): Explanation {
  const { activePolicy, snapshot, ledger } = read
  const now = Date.now()
  const subject = subjectOf(snapshot)
  const opinions: Fact[] = answer
    ? [{ kind: 'opinion', key: `opinion:${subject}`, at: now, subject, ...answer }]
    : []
  const facts = [...ledger.facts, ...opinions]
  const decision = decide(activePolicy, snapshot, { ...ledger, facts }, now)
  const {
    revision: _,
    problem: __,
    ...status
  } = statusOf(decision, snapshot.pull, activePolicy.policy, now)
  return {
    ...status,
    policy: read.policySource,
    assumptions: assumptionsOf(read, decision, read.guessed).filter(
      (assumption) => assumption.id !== 'second-read' || !answer?.opinion,
    ),
    ...(answer && { second_read: answer.opinion }),
  }
}

// Asks the model from this machine, so a model that only this machine can reach works too.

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
