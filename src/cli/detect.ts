/** Derives a first policy from the habits that a repository's past merges show. Each line says what was seen. */

import { namesOf } from '../core/ci/standing.ts'
import { DEPENDABOT } from '../core/dependabot.ts'
import { type Account, isApp } from '../core/inputs/account.ts'
import { CHECK_NAME, type Check, passed } from '../core/inputs/checks.ts'
import type { Snapshot } from '../core/inputs/snapshot.ts'
import { isPattern } from '../policy/index.ts'
import { BOT_NAMES, botNamed, botOfCheck, isBuiltIn } from '../reviewers/index.ts'
import { count } from '../text/words.ts'
import { CHECKS_HIDDEN } from './backtest/doubts.ts'
import { printBacktest, runBacktest } from './backtest/run.ts'
import {
  longLived,
  type Merge,
  RENOVATE,
  releaseScopes,
  renovateScopes,
  USUAL,
} from './detect-scopes.ts'
import { PullReader } from './explain/reader.ts'
import { refuseToReplace, writePolicyFile } from './local/policy.ts'
import { type Repo, resolveRepo } from './local/target.ts'
import { mergeBotTest } from './merge-bots.ts'
import { listMerged } from './survey/list.ts'
import { connectReader, reportGaps, survey } from './survey/survey.ts'
import { EXIT, type Io } from './terminal/io.ts'
import { printJson, safe } from './terminal/render.ts'

/** Under this policy, the readers fetch what every built-in bot said. */
const LISTENING_POLICY = `bots: { ${BOT_NAMES.map((name) => `${name}: { role: advises }`).join(', ')} }`

const MAX_LISTED = 30

function detectedPolicy(habits: Habits, repo: string): string {
  const approvals = approvalsOf(habits)
  const mode = [
    `# Detected from the last ${count(habits.merges, 'merged pull request')} of ${repo}.`,
    'mode: observe # It only records decisions. Move to check, then to merge, once you agree with them.',
  ]
  const scopes = [...renovateScopes(habits.all), ...releaseScopes(habits.all, approvals)]
  const sections = [
    mode,
    review(habits, approvals),
    bots(habits, approvals),
    ci(habits),
    dependabot(habits),
    longLived(habits.all),
    scopes.length > 0 ? ['scopes: # Rules for some pull requests only.', ...scopes] : [],
  ]
  return `${sections.flatMap((lines) => (lines[0] ? lines.join('\n') : [])).join('\n\n')}\n`
}

function approvalsOf({ approvals, authored }: Habits): number {
  const having = (least: number): number => approvals.filter((n) => n >= least).length
  if (authored > 0 && having(2) >= authored * USUAL) return 2
  return having(1) >= authored / 2 ? 1 : 0
}

function review(habits: Habits, needed: number): string[] {
  const { approvals, approvers, authored } = habits
  const least = Math.max(1, needed)
  const having = approvals.filter((n) => n >= least).length
  const listed = approvers.slice(0, MAX_LISTED)
  const who = listed.map(([login, pulls]) => `${login} ${pulls}`).join(', ')
  return [
    `review: # ${listed[0] ? `Pull requests approved: ${who}.` : 'No person approved a pull request.'}`,
    `  approvals: ${needed} # ${having} of ${authored} had at least ${count(least, 'approval')} from people with write access.`,
    ...(listed[0]
      ? [
          `  # reviewers: [${listed.map(([login]) => login).join(', ')}] # Without this line, anyone with write access is a reviewer.`,
        ]
      : []),
  ]
}

function bots(habits: Habits, approvals: number): string[] {
  const { bots, otherBots, authored, all, botsOnRenovate } = habits
  const updates = all.filter(({ author }) => author === RENOVATE).length
  const skipsRenovate = (bot: string): boolean =>
    renovateScopes(all).length > 0 && (new Map(botsOnRenovate).get(bot) ?? 0) < updates * USUAL
  const [first] = bots
  // Where no person reviews, the bot that answers most must clear every pull request.
  const clears = approvals === 0 && first && first[1] >= authored * USUAL ? first[0] : null
  const seen = (pulls: number): string => `It reviewed ${pulls} of ${authored}.`
  const known = bots.map(([name, pulls]) => {
    const role = name === clears ? 'clears' : pulls >= authored * USUAL ? 'blocks' : 'advises'
    if (role === 'blocks' && skipsRenovate(name))
      return `  ${name}: { role: blocks, on_unavailable: proceed } # ${seen(pulls)} It skips Renovate's, so its silence calls no owner.`
    return `  ${name}: { role: ${role} } # ${seen(pulls)}`
  })
  const others = otherBots.slice(0, MAX_LISTED - known.length).flatMap(([login, pulls]) => {
    const name = login.replace('[bot]', '').toLowerCase()
    if (isBuiltIn(name) || !/^[a-z][a-z0-9-]*$/.test(name)) return []
    return `  ${name}: { login: '${login}', role: advises } # ${seen(pulls)} Clearhead has no parser of its own for it.`
  })
  const lines = [...known, ...others]
  const lane = [
    '',
    'external_review: # People seldom review here, and a bot nearly always does.',
    `  lines: 0 # So ${clears} must clear every pull request.`,
  ]
  return lines[0]
    ? ['bots: # The review bots that answered.', ...lines, ...(clears ? lane : [])]
    : []
}

function ci({ checksRan, checksPassed, mergeBotChecks, merges }: Habits): string[] {
  const old = mergeBotChecks.filter(([name]) => canName(name)).slice(0, MAX_LISTED)
  const ignore = old[0]
    ? [
        "  ignore: # A merge bot's own checks. Take them out of GitHub's branch rules when you remove that bot.",
        ...old.map(
          ([name, ran]) => `    - ${JSON.stringify(name)} # It ran on ${ran} of ${merges}.`,
        ),
      ]
    : []
  if (!checksRan[0]) {
    return [
      'ci: # No check ran on any of them.',
      '  allow_none: true # Remove this line once the repository has CI.',
      ...ignore,
    ]
  }
  const passes = new Map(checksPassed)
  const checks = checksRan
    .filter(([name]) => canName(name))
    .map(([name, ran]) => ({ name, ran, passed: passes.get(name) ?? 0 }))
  const listOf = (key: string, why: string, some: typeof checks): string[] => {
    const items = some.slice(0, MAX_LISTED).map(({ name, ran, passed }) => {
      return `    - ${JSON.stringify(name)} # It ran on ${ran} of ${merges}, and passed on ${passed}.`
    })
    return items.length > 0 ? [`  ${key}: # ${why}`, ...items] : []
  }
  const kept = checks.filter(({ ran, passed }) => passed >= ran * USUAL)
  const lines = [
    ...listOf(
      'required',
      'These ran on every pull request.',
      kept.filter(({ ran }) => ran === merges),
    ),
    ...listOf(
      'if_present',
      'These ran on some, so they must pass only when they run.',
      kept.filter(({ ran }) => ran < merges),
    ),
    ...ignore,
  ]
  const red = checks
    .filter((check) => !kept.includes(check))
    .slice(0, MAX_LISTED)
    .map(({ name, ran, passed }) => {
      return `# The check ${JSON.stringify(name)} is not listed, since it passed on only ${passed} of ${ran}.`
    })
  return [
    ...(lines.length > 0 ? ['ci: # The checks on the last commit of each.', ...lines] : []),
    ...red,
  ]
}

function canName(check: string): boolean {
  return !isPattern(check) && safe(check) === check
}

function dependabot({ updates: { all, unapproved } }: Habits): string[] {
  if (all === 0 || unapproved < all * USUAL) return []
  return [
    `dependabot: # It opened ${all} of the pull requests.`,
    `  auto: [patch] # ${unapproved} of them merged with no approval. You can add minor and major.`,
  ]
}

// Counts who reviewed, which bots answered and which checks ran in some merged pull requests. Pure.

/** In how many pull requests each thing was seen, the commonest first. */
type Counts = [name: string, pulls: number][]

interface Habits {
  /** How many merges were read, and how many of those were not Dependabot's, nor Renovate's under a waiver. */
  merges: number
  authored: number
  /** For each of the latter, how many people with write access approved. */
  approvals: number[]
  approvers: Counts
  /** By built-in name. */
  bots: Counts
  /** By login. */
  otherBots: Counts
  checksRan: Counts
  checksPassed: Counts
  mergeBotChecks: Counts
  botsOnRenovate: Counts
  all: Merge[]
  /** Dependabot's pull requests, and those of them that no person approved. */
  updates: { all: number; unapproved: number }
}

function habitsOf(snapshots: Snapshot[]): Habits {
  const by = (login: string): Snapshot[] =>
    snapshots.filter(({ pull }) => pull.author.login === login)
  const isMergeBots = mergeBotTest(snapshots)
  const reported = ({ checks, pull }: Snapshot): Check[] =>
    (checks ?? []).filter(
      ({ name, startedAt }) =>
        name !== CHECK_NAME && !botOfCheck(name) && (startedAt ?? 0) <= (pull.merged?.at ?? 0),
    )
  // Renovate's own statuses hold its updates without being listed.
  const checksOf = (one: Snapshot): Check[] =>
    reported(one).filter((check) => !isMergeBots(check) && check.by.login !== RENOVATE)
  const passedOn = (one: Snapshot): string[] => namesOf(checksOf(one).filter(passed))
  const all = snapshots.map((one) => ({
    author: one.pull.author.login,
    base: one.pull.base,
    paths: one.files.map(({ path }) => path),
    approvals: approversOf(one).length,
    passed: passedOn(one).filter(canName).slice(0, MAX_LISTED),
  }))
  const updates = by(DEPENDABOT)
  const waived = renovateScopes(all).length > 0 ? by(RENOVATE) : []
  const authored = snapshots.filter((one) => !updates.includes(one) && !waived.includes(one))
  const builtIn = (one: Snapshot): string[] => botsOf(one).flatMap((login) => botNamed(login) ?? [])
  const botsOf = (snapshot: Snapshot): string[] => reviewingApps(snapshot).map(({ login }) => login)
  return {
    merges: snapshots.length,
    authored: authored.length,
    approvals: authored.map((snapshot) => approversOf(snapshot).length),
    approvers: tally(authored, approversOf),
    bots: tally(authored, builtIn),
    botsOnRenovate: tally(waived, builtIn),
    otherBots: tally(authored, (one) => botsOf(one).filter((login) => !botNamed(login))),
    checksRan: tally(snapshots, (one) => checksOf(one).map(({ name }) => name)),
    checksPassed: tally(snapshots, passedOn),
    mergeBotChecks: tally(snapshots, (one) => namesOf(reported(one).filter(isMergeBots))),
    all,
    updates: {
      all: updates.length,
      unapproved: updates.filter((one) => !approversOf(one)[0]).length,
    },
  }
}

function approversOf({ posts, access, pull }: Snapshot): string[] {
  const approvers = posts
    .filter(({ state, at }) => state === 'approved' && at <= (pull.merged?.at ?? 0))
    .map(({ author }) => author.login)
    .filter((login) => ['write', 'admin'].includes(access[login.toLowerCase()] ?? ''))
  return [...new Set(approvers)]
}

/** An unknown App counts only if it submitted a review, since many Apps comment without reviewing. */
function reviewingApps({ posts, reactions, pull }: Snapshot): Account[] {
  const reviews = posts.filter(
    ({ author, kind, reading }) =>
      kind === 'review' || (botNamed(author.login) && reading.type !== 'none'),
  )
  const reacted = (reactions ?? []).flatMap(({ by }) => (botNamed(by.login) ? by : []))
  return [...reviews.map(({ author }) => author), ...reacted].filter(
    (account) => isApp(account) && account.id !== pull.author.id,
  )
}

function tally(snapshots: Snapshot[], namesOf: (snapshot: Snapshot) => string[]): Counts {
  const counts = new Map<string, number>()
  for (const name of snapshots.flatMap((one) => [...new Set(namesOf(one))]))
    counts.set(name, (counts.get(name) ?? 0) + 1)
  return [...counts].sort(([a, m], [b, n]) => n - m || a.localeCompare(b, 'en'))
}

export interface DetectOptions {
  repo?: string
  json?: boolean
  print?: boolean
  force?: boolean
  last: number
}

/** Reads the latest merges, and gives the policy that fits them. That is null if none could be read. */
export async function readMerges(io: Io, repo: Repo, last: number) {
  const name = `${repo.owner}/${repo.repo}`
  const { github } = await connectReader(io)
  const numbers = await listMerged(github, repo, last)
  if (numbers.length === 0) {
    throw new Error(
      `${name} has no merged pull requests to learn from. Start from a template: clearhead policy init team.`,
    )
  }

  const listener = new PullReader(github, LISTENING_POLICY)
  const seen = await survey(io, numbers, (number) => listener.read({ ...repo, number }))
  const snapshots = seen.pulls.map(({ snapshot }) => snapshot)
  const code = reportGaps(io, seen)
  if (snapshots.some(({ checksHidden }) => checksHidden)) throw new Error(CHECKS_HIDDEN)
  const policy = snapshots[0] ? detectedPolicy(habitsOf(snapshots), name) : null
  return { github, seen, snapshots, code, policy }
}

/** Writes a policy that fits the latest merges, and then tests it on them. */
export async function detect(io: Io, options: DetectOptions): Promise<number> {
  const writes = !options.print && !options.json
  if (writes) await refuseToReplace(io, options.force)
  const repo = await resolveRepo(io, options.repo)
  const { github, seen, snapshots, code, policy } = await readMerges(io, repo, options.last)
  if (policy === null) return EXIT.error
  // With --print the policy is all of standard output, so that it can be sent to a file.
  const report = options.print ? { ...io, out: io.err } : io
  if (writes) {
    const file = await writePolicyFile(io, policy, options.force)
    io.out(`${policy}\nWrote this to ${file}. Edit it, then commit it to the default branch.\n\n`)
  } else if (!options.json) io.out(policy)

  const read = snapshots.map(({ pull }) => pull.number)
  const backtest = seen.stopped
    ? null
    : await runBacktest(io, new PullReader(github, policy), repo, read)
  if (options.json) printJson(io, { policy, backtest })
  else if (backtest) printBacktest(report, backtest)
  return (backtest && reportGaps(io, backtest)) || code
}
