import { type ParsedPolicy, POLICY_PATHS, parentOf, parsePolicy } from '../../../policy/index.ts'
import { policyWarnings } from '../../../policy/warnings.ts'
import { connectGitHub, policyFrom } from '../../local/github.ts'
import { findPolicyFile } from '../../local/policy.ts'
import { EXIT, type Io, readInput } from '../../terminal/io.ts'
import { printJson, safe } from '../../terminal/render.ts'

export async function run(io: Io, options: { parent?: string; json?: boolean }, named?: string) {
  const file = named ?? (await findPolicyFile(io))
  if (!file) {
    throw new Error(`There is no ${POLICY_PATHS[0]} here. "clearhead policy init" writes one.`)
  }
  const text = await readInput(io, file)
  const result = options.parent
    ? parsePolicy(text, await readInput(io, options.parent))
    : await parseWithParent(io, text)

  const name = file === '-' ? 'The policy' : safe(file)
  const warnings = result.ok ? policyWarnings(result.policy) : []
  if (options.json) printJson(io, result.ok ? { ...result, warnings } : result)
  else if (result.ok) io.out(`${name} is valid, in ${result.policy.mode} mode.\n`)
  else io.err(`${name} is invalid. ${safe(result.problem)}\n`)
  if (!options.json)
    for (const { problem, fix } of warnings) io.err(`Warning: ${safe(`${problem} ${fix}`)}\n`)
  return result.ok ? EXIT.ok : EXIT.error
}

/** Needs a token only if the policy extends another. */
async function parseWithParent(io: Io, text: string): Promise<ParsedPolicy> {
  if (!parentOf(text)) return parsePolicy(text)
  const { policy, problem } = await policyFrom(await connectGitHub(io), { text })
  return problem ? { ok: false, problem } : { ok: true, policy }
}
