/** Derives the rules for Renovate and for release branches from past merges. Pure. */
import { DEFAULT_POLICY, matchesBranch } from '../policy/index.ts'

export const RENOVATE = 'renovate[bot]'

/** A habit becomes a rule when this share of the pull requests kept to it. */
export const USUAL = 0.8

/** What one merged pull request shows. */
export interface Merge {
  author: string
  base: string
  paths: string[]
  /** How many people with write access approved it. */
  approvals: number
  /** The checks that passed on it, and that a policy can name. */
  passed: string[]
}

/** Files that list dependencies. Workflows are left out, because they judge the change. */
const MANIFESTS = [
  'package.json package-lock.json pnpm-lock.yaml pnpm-workspace.yaml yarn.lock bun.lock',
  'go.mod go.sum Cargo.toml Cargo.lock Gemfile Gemfile.lock composer.json composer.lock',
  'pyproject.toml poetry.lock uv.lock requirements.txt Pipfile Pipfile.lock',
  'pom.xml build.gradle build.gradle.kts libs.versions.toml Directory.Packages.props Dockerfile',
].flatMap((names) => names.split(' '))

const quoted = (names: string[]): string =>
  `[${names.map((name) => JSON.stringify(name)).join(', ')}]`

/** Empty unless Renovate's updates usually merge with no approval. */
export function renovateScopes(merges: Merge[]): string[] {
  const all = merges.filter(({ author }) => author === RENOVATE)
  const unapproved = all.filter(({ approvals }) => approvals === 0)
  const files = unapproved.flatMap(({ paths }) => paths.map((path) => path.split('/').at(-1)))
  const globs = MANIFESTS.filter((name) => files.includes(name)).map((name) => `**/${name}`)
  if (globs.length === 0 || unapproved.length < all.length * USUAL) return []
  return [
    `  - name: renovate # ${unapproved.length} of its ${all.length} updates merged with no approval.`,
    `    when: { authors: ['${RENOVATE}'], only_paths: ${quoted(globs)} } # The manifests that those changed.`,
    '    waive: [body, approval, external-review] # They merge on green CI alone.',
    '  - name: major updates # In renovate.json, set "major": { "addLabels": ["major"] }.',
    `    when: { authors: ['${RENOVATE}'], labels: [major] } # Renovate's updates with that label.`,
    '    require: { approvals: 1 } # Remove this scope to let them merge alone too.',
  ]
}

/** The glob for a release branch and those like it. Null for any other branch. */
function releaseGlob(base: string): string | null {
  const family = /^(?:releases?|stable|maintenance|support)(?:\/|-(?=v?\d))/.exec(base)?.[0]
  if (family) return `${family}${base.slice(family.length).includes('/') ? '**' : '*'}`
  return /^v?\d+(?:[.-](?:\d+|x))+(?:-stable)?$/.test(base) ? base : null
}

/**
 * A check that runs for only some bases cannot be required of all, so each side gets a scope for its own.
 * `approvals` is what the rest of the policy asks for.
 */
export function releaseScopes(merges: Merge[], approvals: number): string[] {
  const releases = merges.filter(({ base }) => releaseGlob(base))
  const others = merges.filter(({ base }) => !releaseGlob(base))
  if (releases.length === 0 || others.length === 0) return []
  const ownChecks = (some: Merge[]): string[] =>
    passedOnAll(some).filter((name) => !passedOnAll(merges).includes(name))
  const usual = [2, 1].find(
    (least) => releases.filter((one) => one.approvals >= least).length >= releases.length * USUAL,
  )
  const scope = (name: string, key: string, some: Merge[], more: string[]): string[] => {
    const checks = ownChecks(some)
    const needs = [...more, ...(checks.length > 0 ? [`checks: ${quoted(checks)}`] : [])]
    if (needs.length === 0) return []
    return [
      `  - name: ${name} # ${some.length} of ${merges.length} merged into these.`,
      `    ${key}: { bases: ${quoted(releaseGlobs(merges))} } # The release branches.`,
      `    require: { ${needs.join(', ')} } # What they had beyond the rest of this policy.`,
    ]
  }
  const more = usual && usual > approvals ? [`approvals: ${usual}`] : []
  return [
    ...scope('release branches', 'when', releases, more),
    ...scope('other branches', 'unless', others, []),
  ]
}

/** Nothing clears into a branch whose own pull request has merged, unless it is long-lived. */
export function longLived(merges: Merge[]): string[] {
  const usual = DEFAULT_POLICY.merge.long_lived
  const globs = releaseGlobs(merges.filter(({ base }) => !matchesBranch(usual, base)))
  if (globs.length === 0) return []
  return [
    'merge: # Release branches go on taking pull requests.',
    `  long_lived: ${quoted([...usual, ...globs])} # The usual ones, and yours.`,
  ]
}

function releaseGlobs(merges: Merge[]): string[] {
  return [...new Set(merges.flatMap(({ base }) => releaseGlob(base) ?? []))].sort()
}

function passedOnAll([first, ...rest]: Merge[]): string[] {
  return (first?.passed ?? []).filter((name) => rest.every(({ passed }) => passed.includes(name)))
}
