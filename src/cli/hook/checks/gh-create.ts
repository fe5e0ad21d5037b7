/** Refuses `gh pr create` if the description breaks the policy. */
import { bodyProblems } from '../../../core/gates/body.ts'
import { sayReason } from '../../../core/messages/gates/index.ts'
import { readPolicyFile } from '../../../github/repo/policy-file.ts'
import { connectGitHub, policyFrom } from '../../local/github.ts'
import { resolveRepo } from '../../local/target.ts'
import type { Place } from '../../terminal/io.ts'
import { parseFlags } from '../flags.ts'
import { clonePlace, namedRepo } from '../place.ts'
import type { Call } from '../shell/calls.ts'
import { isKnown } from '../shell/words.ts'

const FLAGS = `assignee/a= attach= base/B= body/b= body-file/F= draft/d dry-run editor/e fill/f fill-first
  fill-verbose head/H= help/h label/l= milestone/m= no-maintainer-edit project/p= recover= repo/R=
  reviewer/r= template/T= title/t= web/w`

export async function checkCreate(hook: Place, call: Call): Promise<void> {
  const flags = parseFlags('gh pr create', call.words, FLAGS)
  flags.assertUnderstood()
  if (flags.on('help') || flags.on('dry-run')) return

  const file = flags.value('body-file')
  const body = file ? call.read(file) : flags.value('body')
  if (!isKnown(body ?? '')) {
    throw new Error(
      'The description cannot be read before the command runs. Write it to a file first, then pass --body-file.',
    )
  }

  const named = namedRepo(hook, call.scope, flags.value('repo'))
  const repo = await resolveRepo(named ? hook : clonePlace(hook, call.scope), named)
  const github = await connectGitHub(hook)
  const { policy, problem } = await policyFrom(github, await readPolicyFile(github, repo))
  // A broken policy is repaired through a pull request, so creating one must stay possible. The
  // server holds every other pull request until then.
  if (problem) return

  const problems = bodyProblems(policy, body ?? '').map((problem) => sayReason(problem).reason)
  if (problems.length === 0) return
  const hint = body === undefined ? ' Pass the description with --body or --body-file.' : ''
  throw new Error(`The description breaks the policy. ${problems.join(' ')}${hint}`)
}
