// What a query costs, by the rule in GitHub's documentation: a point for each hundred lists that it may fetch.
import { type DocumentNode, parse, type SelectionSetNode, valueFromASTUntyped } from 'graphql'
import type { Call } from '../state/faults.ts'

const parsed = new Map<string, DocumentNode>()

export function pointsOf({ body }: Pick<Call, 'body'>) {
  const text = String(body.query)
  const { definitions } =
    parsed.get(text) ?? (parsed.set(text, parse(text)).get(text) as DocumentNode)
  const argument = (node, ...names: string[]) => {
    const found = node?.arguments?.find(({ name }) => names.includes(name.value))
    return found && valueFromASTUntyped(found.value, body.variables as Record<string, unknown>)
  }
  const condition = (node, directive: string) =>
    argument(
      node.directives?.find(({ name }) => name.value === directive),
      'if',
    )
  const lists = (set: SelectionSetNode | undefined, parents: number): number =>
    (set?.selections ?? []).reduce((sum, node) => {
      if (condition(node, 'include') === false || condition(node, 'skip') === true) return sum
      if (node.kind === 'FragmentSpread') {
        const fragment = definitions.find((one) => one.name?.value === node.name.value)
        return sum + lists(fragment?.selectionSet, parents)
      }
      const size = argument(node, 'first', 'last')
      return sum + (size ? parents : 0) + lists(node.selectionSet, parents * (size ?? 1))
    }, 0)
  return Math.max(1, Math.round(lists(definitions[0]?.selectionSet, 1) / 100))
}
