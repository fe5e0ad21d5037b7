/** Prepares a clone: the policy, the agents' instructions and hooks, and the train's trigger. */
import { structuredPatch } from 'diff'
import { TRAIN_BRANCHES } from '../../core/messages/gates/base.ts'
import { DEFAULT_POLICY, POLICY_PATHS, type Policy, parentOf } from '../../policy/index.ts'
import type { TemplateName } from '../../policy/templates.ts'
import { count, list } from '../../text/words.ts'
import { AGENT_NAMES, AGENTS, type AgentName, type AgentSettings } from '../init/agents.ts'
import { agentsIn, botIn, defaultBranchOf, detectedPolicy, templateFor } from '../init/clone.ts'
import { type Change, Files, naming } from '../init/files.ts'
import { withHook } from '../init/hooks.ts'
import { withImport, withInstructions } from '../init/instructions.ts'
import { firstPolicy, policyIn } from '../init/policy.ts'
import { addTrainTriggers, type TrainCi } from '../init/workflows.ts'
import { git } from '../local/git.ts'
import { EXIT, type Io } from '../terminal/io.ts'
import { paint, safe } from '../terminal/render.ts'

interface Options {
  yes?: boolean
  template?: TemplateName
  agent?: AgentName[]
}

export async function run(io: Io, options: Options) {
  const root = await git(io, 'rev-parse', '--show-toplevel')
  if (!root) throw new Error('Run this in a clone of your repository, or run "git init" first.')
  const files = new Files(root)
  const base = await defaultBranchOf(io)
  const agents = [...new Set([...(await agentsIn(io, files)), ...(options.agent ?? [])])]

  files.edit('AGENTS.md', withInstructions)
  for (const agent of agents.map((name): AgentSettings => AGENTS[name])) {
    if (agent.instructions) files.edit(agent.instructions, withImport)
    files.edit(agent.file, (text) => withHook(text, agent))
  }
  const ci = addTrainTriggers(files, base)
  const policy = await addPolicy(io, files, ci, options.template)

  const { changes } = files
  for (const change of changes) printChange(io, change)
  if (changes.length > 0 && !options.yes) {
    if (!io.ask) throw new Error('Nothing was written. To write these changes, add --yes.')
    const answer = await io.ask(`Write ${count(changes.length, 'file')}? [y/N] `)
    if (!/^y(es)?$/i.test(answer.trim())) throw new Error('Nothing was written.')
  }
  files.write()

  const done = changes[0]
    ? `Wrote ${count(changes.length, 'file')}, and committed nothing.`
    : 'Nothing to change.'
  const steps = stepsFor(io, policy, base).map((step, index) => `  ${index + 1}. ${step}`)
  io.out(`${[done, ...notesOn(agents, ci, policy), '', 'What remains:', ...steps].join('\n')}\n`)
  return EXIT.ok
}

/** A policy that is there already stays, and must be valid. */
async function addPolicy(
  io: Io,
  files: Files,
  { running }: TrainCi,
  chosen?: TemplateName,
): Promise<Policy> {
  const path = POLICY_PATHS.find((one) => files.has(one)) ?? POLICY_PATHS[0]
  if (!files.has(path)) {
    const detected = chosen ? null : await detectedPolicy(io)
    const template = chosen ?? (await templateFor(io))
    files.edit(path, () => firstPolicy({ template, detected, bot: botIn(files), running }))
  }
  const text = files.read(path) ?? ''
  // A parent is on GitHub, so the doctor must say what such a policy needs.
  return parentOf(text) ? DEFAULT_POLICY : naming(path, () => policyIn(text))
}

function printChange(io: Io, { path, before, after }: Change): void {
  io.out(`${paint(io, 'bold', `${before === null ? 'Create' : 'Edit'} ${safe(path)}`)}\n`)
  for (const { oldStart, lines } of structuredPatch('', '', before ?? '', after, '', '', {
    context: 2,
  }).hunks) {
    if (before !== null) io.out(`${paint(io, 'dim', `@ line ${oldStart}`)}\n`)
    for (const line of lines.filter((one) => !one.startsWith('\\'))) {
      // `safe` would lose the indentation.
      const shown = line.replace(/(?!\t)[\p{Cc}\p{Cf}]/gu, '')
      io.out(`${paint(io, line[0] === '+' ? 'green' : line[0] === '-' ? 'red' : 'dim', shown)}\n`)
    }
  }
  io.out('\n')
}

function notesOn(
  agents: AgentName[],
  { running, left }: TrainCi,
  { mode, merge }: Policy,
): string[] {
  const notes = left.map(({ path, why }) => `${safe(path)} will not run on the train: ${why}.`)
  if (left.length > 0)
    notes.push(
      `If such a workflow tests your code, make it fit, and add '${TRAIN_BRANCHES}' to its on.push.branches.`,
    )
  if (running.length === 0 && left.length === 0)
    notes.push(
      'No workflow here tests pull requests. Unless other CI does, add one, and run this again.',
    )
  if (running.length > 0 && mode === 'merge' && !merge.train.enabled)
    notes.push('The policy leaves the train off. To turn it on, set merge.train.enabled to true.')
  if (agents.length === 0)
    notes.push(
      `No coding agent was found. For the hook, add --agent with ${list(AGENT_NAMES, 'or')}.`,
    )
  if (agents.includes('codex'))
    notes.push('Codex will ask you to trust the hook, and skips it until you do.')
  return notes
}

function stepsFor({ env }: Io, { ci, mode }: Policy, base: string): string[] {
  const permission = ci.retry.length > 0
  return [
    `Commit these files to ${safe(base)}, and push.`,
    env.CLEARHEAD_URL
      ? ''
      : "Set CLEARHEAD_URL to your deployment's address, in the shell that starts your agents.",
    permission
      ? 'In the App\'s settings on GitHub, grant "Actions: write", so that it can run a failed job again.'
      : '',
    mode === 'check' && !permission
      ? `In the rules for ${safe(base)}, require the check "clearhead".`
      : '',
    'Run "clearhead doctor". It names whatever is still wrong.',
  ].filter(Boolean)
}
