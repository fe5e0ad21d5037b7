/**
 * Works out each command's past: the commands that have certainly run, or even succeeded, when it
 * starts. In `a && b`, `a` has succeeded when `b` starts. In `a; b`, it has only run.
 */
import { type Command, forEachChild, type SyntaxNode } from 'unbash'

export type Past = Pick<ReadonlyMap<Command, 'ran' | 'succeeded'>, 'get'>

/** The past of each command in a script that starts with this one. */
export function pastsIn(script: SyntaxNode, start: Past): Map<Command, Past> {
  const pasts = new Map<Command, Past>()
  visit(script, start, false)
  return pasts

  // Bash ignores `set -e` wherever a status is tested, so it is believed only at the top level.
  function visit(node: SyntaxNode, before: Past, nested: boolean): void {
    let past = before
    if (node.type === 'Script' || node.type === 'CompoundList') {
      let errexit = false
      for (const { command, background } of node.commands) {
        visit(command, past, true)
        if (background) continue
        past = after(past, command, errexit)
        errexit = !nested && (errexitSetBy(command) ?? errexit)
      }
    } else if (node.type === 'AndOr') {
      let chained = true
      for (const [index, each] of node.commands.entries()) {
        visit(each, chained ? past : before, true)
        chained &&= node.operators[index] === '&&'
        past = note(past, [each], 'succeeded')
      }
    } else {
      if (node.type === 'Command') pasts.set(node, past)
      forEachChild(node, (child) => visit(child, past, true))
    }
  }
}

function note(past: Past, nodes: readonly SyntaxNode[], how: 'ran' | 'succeeded'): Past {
  // It points to the earlier past, because a copy for each command is slow on a long line.
  return { get: (command) => (nodes.includes(command) ? how : past.get(command)) }
}

/** What the next statement can rely on. */
function after(past: Past, node: SyntaxNode, errexit: boolean): Past {
  if (node.type === 'Pipeline') return note(past, node.commands, 'ran')
  if (node.type !== 'AndOr') return note(past, [node], errexit ? 'succeeded' : 'ran')
  const last = node.commands.at(-1)
  const exits = last?.type === 'Command' && last.name?.value === 'exit'
  return exits && node.operators.indexOf('||') === node.operators.length - 1
    ? note(past, node.commands.slice(0, -1), 'succeeded')
    : note(past, node.commands.slice(0, 1), 'ran')
}

/**
 * Whether this node turns `set -e` on or off. Only a plain `set` turns it on. Any `set +e` turns it
 * off, even one that may not run.
 */
function errexitSetBy(node: SyntaxNode): boolean | undefined {
  if (node.type === 'Command' && node.name?.value === 'set') {
    const args = node.args.map((arg) => (arg.type === 'Word' ? arg.value : '')).join(' ')
    const sign = [...args.matchAll(/(?:^| )([-+])(?:[a-z]*e|[a-z]*o errexit)/gi)].at(-1)?.[1]
    return sign === undefined ? undefined : sign === '-'
  }
  let set: false | undefined
  forEachChild(node, (child) => {
    if (errexitSetBy(child) === false) set = false
  })
  return set
}
