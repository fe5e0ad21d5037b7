/**
 * Combines a policy with the parent that it `extends`. A value that the child sets replaces the
 * parent's, except that agents, blocking labels, protected paths and scopes are added to the parent's.
 */
import { isMap } from './parsing/fields.ts'
import type { Policy } from './schema.ts'

/**
 * `written` is the child's raw YAML. It shows which values the child set and which are defaults.
 */
export function inherit(parent: Policy, child: Policy, written: unknown): Policy {
  const merged = overlay(parent, child, written) as Policy
  return {
    ...merged,
    agents: { ...parent.agents, ...child.agents },
    labels: { block: union(parent.labels.block, merged.labels.block) },
    external_review: {
      ...merged.external_review,
      paths: union(parent.external_review.paths, merged.external_review.paths),
    },
    scopes: [...parent.scopes, ...child.scopes],
    ...(child.scopes.some(({ waive }) => waive) && {
      parent: { scopes: parent.scopes.length, protected_paths: parent.external_review.paths },
    }),
  }
}

function overlay(parent: unknown, child: unknown, written: unknown): unknown {
  if (parent === undefined) return child
  if (written === undefined || written === null) return parent
  if (!isMap(parent) || !isMap(child) || !isMap(written)) return child
  const own = Object.keys(child).map((key) => [key, overlay(parent[key], child[key], written[key])])
  return { ...parent, ...Object.fromEntries(own) }
}

const union = (first: string[], second: string[]) => [...new Set([...first, ...second])]
