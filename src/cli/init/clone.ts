/** What a clone and its history say about how the repository is worked on. */
import type { TemplateName } from '../../policy/templates.ts'
import { readMerges } from '../detect.ts'
import { git } from '../local/git.ts'
import { problemOf } from '../local/github-problems.ts'
import { resolveRepo } from '../local/target.ts'
import { githubToken } from '../local/token.ts'
import type { Io } from '../terminal/io.ts'
import { safe } from '../terminal/render.ts'
import { AGENT_NAMES, AGENTS, type AgentName } from './agents.ts'
import type { Files } from './files.ts'

const COMMITS = '--max-count=200'
const MERGES = 50

const BOT_FILES = {
  coderabbit: ['.coderabbit.yaml', '.coderabbit.yml'],
  greptile: ['greptile.json', '.greptile'],
  bugbot: ['.cursor/BUGBOT.md'],
}

export const botIn = (files: Files): string | undefined =>
  Object.entries(BOT_FILES).find(([, paths]) => paths.some((path) => files.has(path)))?.[0]

/** How an agent signs a commit, as `name <address>`. A name alone may be a person's. */
const SIGNATURES: Record<AgentName, RegExp> = {
  claude: /<noreply@anthropic\.com>|^claude\[bot\]/im,
  codex: /<(codex|noreply)@openai\.com>/i,
  copilot: /\+copilot@users\.noreply\.github\.com>/i,
  cursor: /<cursoragent@cursor\.com>/i,
  gemini: /^gemini-cli\b/im,
}

export async function agentsIn(io: Io, files: Files): Promise<AgentName[]> {
  const format = '--format=%aN <%aE>%n%(trailers:key=Co-authored-by,valueonly)'
  const signed = (await git(io, 'log', COMMITS, format)) ?? ''
  return AGENT_NAMES.filter(
    (name) => SIGNATURES[name].test(signed) || AGENTS[name].signs.some((path) => files.has(path)),
  )
}

/** One person often commits under two addresses, or spells a name in two ways. */
export async function templateFor(io: Io): Promise<TemplateName> {
  const people = ((await git(io, 'log', COMMITS, '--format=%aN <%aE>')) ?? '')
    .toLowerCase()
    .split('\n')
    .filter(
      (one) =>
        !one.includes('[bot]') && !Object.values(SIGNATURES).some((agent) => agent.test(one)),
    )
  const distinct = (part: number): number =>
    new Set(people.map((one) => one.split(' <')[part])).size
  return Math.min(distinct(0), distinct(1)) > 1 ? 'team' : 'solo'
}

export async function defaultBranchOf(io: Io): Promise<string> {
  const head = await git(io, 'symbolic-ref', '--quiet', '--short', 'refs/remotes/origin/HEAD')
  return head?.replace(/^origin\//, '') ?? 'main'
}

/** Null, after saying why, if the latest merges cannot be read. */
export async function detectedPolicy(io: Io): Promise<string | null> {
  try {
    const repo = await resolveRepo(io).catch(() => null)
    if (!repo) throw new Error('This clone has no remote on GitHub.')
    if (!(await githubToken(io))) throw new Error('There is no GitHub token.')
    const { policy } = await readMerges(io, repo, MERGES)
    if (policy === null) throw new Error('None of them could be read.')
    return policy
  } catch (error) {
    io.err(
      `The policy comes from a template, and not from past merges. ${safe(problemOf(error))}\n`,
    )
    return null
  }
}
