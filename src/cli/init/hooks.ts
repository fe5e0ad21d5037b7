/** Adds the hook to an agent's settings, as text, so that the file's comments and layout stay. */
import {
  findNodeAtLocation,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser'
import type { AgentSettings } from './agents.ts'
import { type Splice, spliced } from './files.ts'

/** What the docs of 0.1.0 gave. PowerShell loses a refusal from either. */
const EARLIER_LINES = ['clearhead hook', 'clearhead hook || exit 2']

export function withHook(
  source: string | null,
  { header, event, entry, line }: AgentSettings,
): string {
  if (!source?.trim())
    return `${JSON.stringify({ ...header, hooks: { [event]: [entry] } }, null, 2)}\n`

  const root = parse(source)
  const hooks = findNodeAtLocation(root, ['hooks'])
  if (!hooks) return spliced(source, ...appended(source, root, { hooks: { [event]: [entry] } }))
  if (hooks.type !== 'object') throw new Error('"hooks" is not an object.')
  const list = findNodeAtLocation(hooks, [event])
  if (!list) return spliced(source, ...appended(source, hooks, { [event]: [entry] }))
  if (list.type !== 'array') throw new Error(`"hooks.${event}" is not a list.`)

  const ours = stringsIn(list).filter(({ value }) => /\bclearhead hook\b/.test(value))
  if (ours.length === 0) return spliced(source, ...appended(source, list, [entry]))
  const renewed = ours
    .filter(({ value }) => EARLIER_LINES.includes(value))
    .map((node) => ({ at: node.offset, end: endOf(node), text: JSON.stringify(line) }))
  return spliced(source, ...renewed)
}

function parse(source: string): Node {
  const errors: ParseError[] = []
  const root = parseTree(source, errors)
  if (errors[0]) {
    const line = source.slice(0, errors[0].offset).split('\n').length
    throw new Error(`Line ${line} is not valid JSON: ${printParseErrorCode(errors[0].error)}.`)
  }
  if (root?.type !== 'object') throw new Error('It is not a JSON object.')
  return root
}

const endOf = ({ offset, length }: Node): number => offset + length

const stringsIn = (node: Node): Node[] =>
  node.type === 'string' ? [node] : (node.children ?? []).flatMap(stringsIn)

/** Adds the members of `more` to an object or a list. The library's own `modify` lays out their neighbours again. */
function appended(source: string, parent: Node, more: object): Splice[] {
  const last = parent.children?.at(-1)
  const closing = endOf(parent) - 1
  const at = source.slice(0, closing).trimEnd().length
  const comma = last ? [{ at: endOf(last), text: ',' }] : []
  const hasLines = source.slice(at, closing).includes('\n')
  if (last && !hasLines) return [...comma, { at, text: ` ${JSON.stringify(more).slice(1, -1)}` }]

  const lineStart = source.lastIndexOf('\n', closing) + 1
  const margin = /^[ \t]*/.exec(source.slice(lineStart))?.[0] ?? ''
  const indent = /^[ \t]+(?=")/m.exec(source)?.[0] ?? '  '
  const lines = JSON.stringify(more, null, indent).split('\n').slice(1, -1)
  const text = lines.map((line) => `\n${margin}${line}`).join('')
  return [...comma, { at, text: hasLines ? text : `${text}\n${margin}` }]
}
