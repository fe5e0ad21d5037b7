/** Whether a pull request needs a review from outside the author's side. Derived, never stored. */
import { isPolicyPath, matchesPath, type Policy } from '../policy/index.ts'
import type { People } from './people.ts'
import type { ChangedFile, Pull, Snapshot } from './snapshot.ts'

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
  /** As the end of "Needs external review: …". */
  text: string
  /** It follows from the size or paths of the change alone. */
  routine: boolean
}

export function pathsOf(file: ChangedFile): string[] {
  return file.from ? [file.path, file.from] : [file.path]
}

export function mayChangePolicy(pull: Pull, files: ChangedFile[]): boolean {
  return files.length < pull.changedFiles || files.flatMap(pathsOf).some(isPolicyPath)
}

/** Null in the internal lane. */
export function laneCause(policy: Policy, snapshot: Snapshot, people: People): LaneCause | null {
  const { pull, files, labels, events } = snapshot
  const paths = files.flatMap(pathsOf)
  const isLabel = (label: string): boolean => label.toLowerCase() === LANE_LABEL

  const applied = events.filter((event) => event.kind === 'labeled' && isLabel(event.label))
  const asker = applied.find((event) => !people.isUs(event.by))
  if (asker) return { text: `${asker.by.login} applied ${LANE_LABEL}`, routine: false }
  if (files.length < pull.changedFiles) {
    return {
      text: `GitHub lists only ${files.length} of its ${pull.changedFiles} files`,
      routine: false,
    }
  }
  if (paths.some(isPolicyPath)) return { text: 'it changes the policy file', routine: false }

  const { lines, paths: globs } = policy.external_review
  const guarded = paths.find((path) => matchesPath(globs, path))
  if (guarded) return { text: `it changes the protected path ${guarded}`, routine: true }
  const generated = files.filter((file) => pathsOf(file).every(isGenerated))
  const counted = generated.reduce((sum, file) => sum - file.lines, pull.lines)
  if (counted >= lines) {
    return { text: `it changes ${counted} lines, and the threshold is ${lines}`, routine: true }
  }
  // The label can show before the timeline says who applied it.
  if (applied.length === 0 && labels.some(isLabel)) {
    return { text: `it carries ${LANE_LABEL}`, routine: false }
  }
  return null
}

function isGenerated(path: string): boolean {
  const name = path.slice(path.lastIndexOf('/') + 1).toLowerCase()
  return LOCKFILES.has(name) || /\.(lock|min\.[cm]?js|min\.css)$/.test(name)
}
