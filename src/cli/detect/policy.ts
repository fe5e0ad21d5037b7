/** Writes a first policy from a repository's habits. Each line says what was seen. Pure. */
import { isPattern } from '../../policy/index.ts'
import { BOT_NAMES, isBuiltIn } from '../../reviewers/index.ts'
import { count } from '../../text/words.ts'
import { safe } from '../terminal/render.ts'
import type { Habits } from './habits.ts'

/** Under this policy, the readers fetch what every built-in bot said. */
export const LISTENING_POLICY = `bots: { ${BOT_NAMES.map((name) => `${name}: { role: advises }`).join(', ')} }`

/** A habit becomes a rule when this share of the pull requests kept to it. */
const USUAL = 0.8
const MAX_LISTED = 30

export function detectedPolicy(habits: Habits, repo: string): string {
  const approvals = approvalsOf(habits)
  const mode = [
    `# Detected from the last ${count(habits.merges, 'merged pull request')} of ${repo}.`,
    'mode: observe # It only records decisions. Move to check, then to merge, once you agree with them.',
  ]
  const sections = [mode, review(habits, approvals), bots(habits, approvals), ci(habits)]
  return `${[...sections, dependabot(habits)].flatMap((lines) => (lines[0] ? lines.join('\n') : [])).join('\n\n')}\n`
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

function bots({ bots, otherBots, authored }: Habits, approvals: number): string[] {
  const [first] = bots
  // Where no person reviews, the bot that answers most must clear every pull request.
  const clears = approvals === 0 && first && first[1] >= authored * USUAL ? first[0] : null
  const seen = (pulls: number): string => `It reviewed ${pulls} of ${authored}.`
  const known = bots.map(([name, pulls]) => {
    const role = name === clears ? 'clears' : pulls >= authored * USUAL ? 'blocks' : 'advises'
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

function ci({ checksRan, checksPassed, merges }: Habits): string[] {
  if (!checksRan[0]) {
    return [
      'ci: # No check ran on any of them.',
      '  allow_none: true # Remove this line once the repository has CI.',
    ]
  }
  const passes = new Map(checksPassed)
  const checks = checksRan
    .filter(([name]) => !isPattern(name) && safe(name) === name)
    .map(([name, ran]) => ({ name, ran, passed: passes.get(name) ?? 0 }))
  const listOf = (key: string, why: string, some: typeof checks): string[] => {
    const items = some.slice(0, MAX_LISTED).map(({ name, ran, passed }) => {
      return `    - ${JSON.stringify(name)} # It ran on ${ran} of ${merges}, and passed on ${passed}.`
    })
    return items[0] ? [`  ${key}: # ${why}`, ...items] : []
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
  ]
  const red = checks
    .filter((check) => !kept.includes(check))
    .slice(0, MAX_LISTED)
    .map(({ name, ran, passed }) => {
      return `# The check ${JSON.stringify(name)} is not listed, since it passed on only ${passed} of ${ran}.`
    })
  return [...(lines[0] ? ['ci: # The checks on the last commit of each.', ...lines] : []), ...red]
}

function dependabot({ updates: { all, unapproved } }: Habits): string[] {
  if (all === 0 || unapproved < all * USUAL) return []
  return [
    `dependabot: # It opened ${all} of the pull requests.`,
    `  auto: [patch] # ${unapproved} of them merged with no approval. You can add minor and major.`,
  ]
}
