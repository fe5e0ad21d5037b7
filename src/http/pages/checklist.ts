/** The steps from installing the App to letting it merge, and how far a repository has come. Pure. */
import { CHECK_NAME } from '../../core/inputs/checks.ts'
import type { Links } from '../../doctor/links.ts'
import type { Problem, Setup } from '../../doctor/setup.ts'
import { POLICY_PATHS, type Policy } from '../../policy/index.ts'
import { count } from '../../text/words.ts'

export interface Step {
  title: string
  text: string
  /** `skipped`: the repository's GitHub plan does not allow it, or a later step was done without it. */
  state: 'done' | 'open' | 'unknown' | 'skipped'
  link: { label: string; href: string | undefined }
}

interface Progress {
  setup: Setup
  problems: Problem[]
  links: Links
  /** Null if the mode is unknown. */
  policy: Policy | null
  /** Whether Clearhead has recorded a merge. */
  merged: boolean
  /** How many decisions owners have judged. */
  judged: number
  inbox: string
}

const INSTALLATION = ['suspended', 'permissions', 'events', 'webhook-secret', 'webhook']
const CHECK = ['check-not-required', 'check-not-pinned', 'check-other-app', 'empty']

const stateOf = (known: unknown, done: boolean): Step['state'] =>
  known ? (done ? 'done' : 'open') : 'unknown'

export function checklistOf(progress: Progress): Step[] {
  const { setup, problems, links, policy, merged, judged, inbox } = progress
  const among = (ids: string[]) => problems.find(({ id }) => ids.includes(id))
  const [uninstalled, broken, unrequired] = [INSTALLATION, ['policy'], CHECK].map(among)
  const file = setup.policyFile?.value
  const path = file?.path ?? POLICY_PATHS[0]
  const reports = !!policy && policy.mode !== 'observe'
  const needed = policy?.merge.audited_decisions ?? 0
  const edit = { label: 'Edit the policy', href: links.policy }
  const judging: Step = {
    title: `Judge ${count(needed, 'decision')}`,
    text: `The policy merges nothing until owners have said what the right call was on that many pull requests. They have judged ${Math.min(judged, needed)} of ${needed}.`,
    state: stateOf(true, judged >= needed),
    link: { label: 'Open the inbox', href: inbox },
  }
  return [
    {
      title: 'Install the App',
      text: uninstalled
        ? `${uninstalled.problem} ${uninstalled.fix}`
        : 'It needs access to this repository, and its webhooks must reach the Worker.',
      state: stateOf(setup.installation.value, !uninstalled),
      link: { label: 'Open the settings', href: uninstalled?.url ?? links.installation },
    },
    {
      title: `Add ${path}`,
      text: broken
        ? `${broken.problem} ${broken.fix}`
        : 'This file says what a pull request needs. Until it exists, Clearhead observes with its defaults.',
      state: stateOf(setup.activePolicy.value, !!file && !broken),
      link: file === null ? { label: 'Create the file', href: links.policy } : edit,
    },
    {
      title: 'Compare its decisions with your own',
      text: reports
        ? 'Clearhead has seen no merge here yet. "clearhead backtest" shows which of your earlier merges it would have held, and why.'
        : 'Merge as usual for a few days. This page then shows which of those merges Clearhead would have held, and why. "clearhead backtest" does the same for your earlier merges.',
      state: merged ? 'done' : reports ? 'skipped' : 'open',
      link: { label: 'See the comparison', href: '#history' },
    },
    {
      title: 'Set "mode: check"',
      text: 'When you agree with its decisions, let Clearhead show them on GitHub as a check. People still do the merging.',
      state: stateOf(policy, reports),
      link: edit,
    },
    {
      title: `Require the ${CHECK_NAME} check`,
      text:
        among(['plan'])?.problem ??
        `In the default branch's rules, require "${CHECK_NAME}" with this App as its source. GitHub then refuses a merge that Clearhead holds.`,
      state: among(['plan']) ? 'skipped' : stateOf(setup.protection.value, !unrequired),
      link: { label: 'Open the rules', href: links.rules },
    },
    ...(needed > 0 ? [judging] : []),
    {
      title: 'Set "mode: merge"',
      text: 'Clearhead then merges each pull request that it clears. To begin with only some, add merge.rules.',
      state: stateOf(policy, policy?.mode === 'merge'),
      link: edit,
    },
  ]
}
