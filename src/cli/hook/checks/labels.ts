/** Refuses to take a blocking label away. An agent often has the login of whoever applied it. */
import { isBlockingLabel } from '../../../core/inputs/labels.ts'
import type { Schema } from '../../../github/client/schema.ts'
import { readPolicyFile } from '../../../github/repo/policy-file.ts'
import { labelKey } from '../../../policy/index.ts'
import { connectGitHub, policyFrom } from '../../local/github.ts'
import { type Pull, parseRepo, type Repo, resolveRepo } from '../../local/target.ts'
import type { Place } from '../../terminal/io.ts'
import { parseFlags, unknowable } from '../flags.ts'
import { clonePlace, namedRepo } from '../place.ts'
import type { Call } from '../shell/calls.ts'
import { isKnown } from '../shell/words.ts'

export async function checkRemoval(hook: Place, repo: Repo, labels: string[]): Promise<void> {
  if (labels.length === 0) return
  if (!labels.every(isKnown)) throw unknowable('The label')
  const github = await connectGitHub(hook)
  const { policy, problem } = await policyFrom(github, await readPolicyFile(github, repo))
  if (problem) throw new Error(`It removes a label, and the policy cannot be read: ${problem}`)
  const blocking = labels.find((label) => isBlockingLabel(policy, label))
  if (blocking)
    throw new Error(`It removes the blocking label "${blocking}". Ask an owner to decide.`)
}

/** For a call that replaces all the labels with those in `kept`. */
export async function checkReplacement(hook: Place, pull: Pull, kept: string[]): Promise<void> {
  const github = await connectGitHub(hook)
  const { labels } = await github.rest<Schema<'issue'>>(
    'GET /repos/{owner}/{repo}/issues/{issue_number}',
    { owner: pull.owner, repo: pull.repo, issue_number: pull.number },
  )
  const names = labels.map((label) => (typeof label === 'string' ? label : (label.name ?? '')))
  const dropped = names.filter((name) => !kept.map(labelKey).includes(labelKey(name)))
  await checkRemoval(hook, { owner: pull.owner, repo: pull.repo }, dropped)
}

const FLAGS = `add-assignee= add-label= add-project= add-reviewer= base/B= body/b= body-file/F= color/c=
  description/d= milestone/m= name/n= remove-assignee= remove-label= remove-project= remove-reviewer=
  repo/R= title/t=`

/** `command` is `pr edit`, `issue edit`, `label edit` or `label delete`. */
export async function checkGhLabels(hook: Place, call: Call, command: string): Promise<void> {
  const flags = parseFlags(`gh ${command}`, call.words, FLAGS)
  const losesLabel = command === 'label delete' || (command === 'label edit' && flags.value('name'))
  const labels = losesLabel
    ? flags.operands
    : flags.values('remove-label').flatMap((list) => list.split(','))
  if (labels.length === 0) return

  const ofUrl = /^https?:\/\/[^/]+\/[^/]+\/[^/]+/.exec(flags.operands[0] ?? '')?.[0]
  const named = ofUrl ? undefined : namedRepo(hook, call.scope, flags.value('repo'))
  const repo =
    (ofUrl && parseRepo(ofUrl)) ||
    (await resolveRepo(named ? hook : clonePlace(hook, call.scope), named))
  await checkRemoval(hook, repo, labels)
}
