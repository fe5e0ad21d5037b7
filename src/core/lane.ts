/**
 * Chooses a pull request's lane. The external lane needs a review from outside the author's side,
 * and the internal lane does not. The lane is worked out afresh on every pass.
 */
import { isPolicyPath, labelKey, matchesPath, type Policy } from '../policy/index.ts'
import type { Fact } from './inputs/facts.ts'
import { labelEvents } from './inputs/labels.ts'
import type { ChangedFile, Pull, Snapshot } from './inputs/snapshot.ts'
import type { Cause } from './messages/scopes.ts'
import type { Trust } from './trust/trust.ts'

export const LANE_LABEL = 'needs-external-review'

const LOCKFILES = new Set([
  'npm-shrinkwrap.json',
  'package-lock.json',
  'packages.lock.json',
  'pnpm-lock.yaml',
  'bun.lockb',
  'go.sum',
  'gradle.lockfile',
  'package.resolved',
  '.terraform.lock.hcl',
])

export interface LaneCause {
  cause: Cause
  /** It follows from the size or paths of the change alone. */
  routine: boolean
}

export function pathsOf(file: ChangedFile): string[] {
  return file.from ? [file.path, file.from] : [file.path]
}

/** GitHub cuts long lists short, and sometimes states a count that its own list contradicts. */
export function filesAreComplete(pull: Pull, files: ChangedFile[]): boolean {
  return files.length === pull.changedFiles
}

export function isLaneLabel(label: string): boolean {
  return labelKey(label) === LANE_LABEL
}

export function mayChangePolicy(pull: Pull, files: ChangedFile[]): boolean {
  return !filesAreComplete(pull, files) || files.flatMap(pathsOf).some(isPolicyPath)
}

/** Why the pull request is in the external lane, or null if it is in the internal lane. */
export function laneCause(
  policy: Policy,
  snapshot: Snapshot,
  facts: Fact[],
  trust: Trust,
): LaneCause | null {
  const { pull, files, labels, events } = snapshot
  const paths = files.flatMap(pathsOf)

  const applied = labelEvents(isLaneLabel, events, facts).filter(({ kind }) => kind === 'applied')
  const asker = applied.find((event) => !trust.isUs(event.by))
  if (asker)
    return {
      cause: { code: 'label-applied', by: asker.by.login, label: LANE_LABEL },
      routine: false,
    }
  if (!filesAreComplete(pull, files)) {
    const cause: Cause = {
      code: 'files-incomplete',
      listed: files.length,
      counted: pull.changedFiles,
    }
    return { cause, routine: false }
  }
  if (paths.some(isPolicyPath)) return { cause: { code: 'policy-file' }, routine: false }

  // The label can show before the timeline says who applied it.
  const unexplained = applied.length === 0 && labels.some(isLaneLabel)
  const routine = !unexplained
  const { lines, paths: globs } = policy.external_review
  const guarded = paths.find((path) => matchesPath(globs, path))
  if (guarded) return { cause: { code: 'protected-path', path: guarded }, routine }
  const generated = files.filter((file) => pathsOf(file).every(isGenerated))
  const counted = generated.reduce((sum, file) => sum - file.lines, pull.lines)
  if (counted >= lines) {
    return { cause: { code: 'size', lines: counted, threshold: lines }, routine }
  }
  return unexplained ? { cause: { code: 'label-present', label: LANE_LABEL }, routine } : null
}

function isGenerated(path: string): boolean {
  const name = path.slice(path.lastIndexOf('/') + 1).toLowerCase()
  return LOCKFILES.has(name) || /\.(lock|min\.[cm]?js|min\.css)$/.test(name)
}
