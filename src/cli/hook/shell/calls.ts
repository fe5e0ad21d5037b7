/**
 * Lists the calls that a command line may make, in order, without running it. A call is one program
 * with its arguments. For example, `cd app && gh pr merge 7` calls `gh` in the directory `app`.
 */

import { readFileSync, statSync } from 'node:fs'
import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash'
import {
  afterBuiltin,
  assign,
  either,
  forget,
  pathIn,
  type Scope,
  STEERING,
  variable,
} from './scope.ts'
import {
  type Expander,
  expand,
  expandArgument,
  expandParts,
  isKnown,
  MORE,
  UNKNOWN,
} from './words.ts'
import { programOf, SHELLS, unwrap } from './wrappers.ts'

export interface Call {
  words: string[]
  scope: Scope
  /** The command whose exit status is this call's. A wrapper has a status of its own. */
  command?: Command
  past: Past
  /** The whole command line. */
  source: string
  /** The text of a file at that point. `-` is standard input. */
  read(name: string): string
}

/** The shell after a node has run, and what the node printed. */
interface ShellResult {
  scope: Scope
  printed: string
}

const READ_ONLY = new Set(['cat', 'echo', 'gh', 'git', 'grep', 'head', 'ls', 'test', 'wc', '['])
const mayBeGuarded = (source: string) =>
  /\b(merge|create|new|push|clearhead)\b/.test(/\b(gh|git)\b.*/s.exec(source)?.[0] ?? '')
/** No timer can interrupt the walk, so it counts its steps. This many take about a second. */
const MAX_STEPS = 10_000_000
/** A longer value counts as unknown, since `x=$x$x` doubles it each time. */
const MAX_VALUE = 100_000

export function callsIn(source: string, start: Scope): Call[] {
  const calls: Call[] = []
  let written = new Map<string, string>()
  const write = (path: string, text: string) => {
    spend(written.size)
    written = new Map(written).set(path, text)
  }
  const pasts = new Map<Command, Past>()
  /** The functions defined so far that may run an argument as a command. */
  const runners = new Set<string>()
  let steps = 0
  const spend = (more: number) => {
    steps += more
    if (steps > MAX_STEPS)
      throw new Error('It is too complex to check. Split it into shorter commands.')
  }
  script(source, start, new Map())
  return calls

  function script(text: string, scope: Scope, past: Past): ShellResult {
    spend(text.length * 10)
    const parsed = parse(text.replaceAll(MORE, UNKNOWN))
    for (const entry of pastsIn(parsed, past)) pasts.set(...entry)
    return walk(parsed, scope, UNKNOWN)
  }

  function walk(node: SyntaxNode, scope: Scope, stdin: string): ShellResult {
    spend(20 + 2 * scope.size)
    switch (node.type) {
      case 'Command':
        return command(node, scope, stdin)
      case 'Script':
      case 'CompoundList': {
        const [error] = (node.type === 'Script' && node.errors) || []
        if (error && mayBeGuarded(source)) {
          throw new Error(`It cannot be read as Bash: ${error.message}.`)
        }
        return node.commands.reduce<ShellResult>(
          (before, statement) => {
            const after = walk(statement.command, before.scope, stdin)
            const kept = statement.background ? before.scope : after.scope
            return { scope: kept, printed: before.printed + after.printed }
          },
          { scope, printed: '' },
        )
      }
      case 'AndOr': {
        // `sure` holds if everything so far succeeded; `any` holds wherever the chain stopped.
        let [sure, any] = [scope, scope]
        for (const [index, each] of node.commands.entries()) {
          const afterFailure = node.operators[index - 1] === '||'
          const after = walk(each, afterFailure ? either(scope, any) : sure, stdin).scope
          const leaves = each.type === 'Command' && each.name?.value === 'exit'
          if (leaves) continue
          sure = afterFailure ? either(sure, after) : after
          any = index === 0 ? after : either(any, after)
        }
        return { scope: any, printed: UNKNOWN }
      }
      case 'Pipeline': {
        const last = node.commands.reduce<ShellResult>(
          (before, each) => walk(each, scope, before.printed),
          { scope, printed: stdin },
        )
        return node.commands.length === 1 ? last : { ...last, scope }
      }
      case 'BraceGroup':
        return walk(node.body, scope, stdin)
      case 'Subshell':
        return { ...walk(node.body, scope, stdin), scope }
      case 'CommandExpansion':
      case 'ProcessSubstitution':
        branches(node, scope)
        return { scope, printed: UNKNOWN }
      case 'Redirected': {
        const after = walk(node.command, scope, UNKNOWN)
        for (const each of node.redirects) branches(each, scope)
        redirectOutput(node.redirects, scope, UNKNOWN)
        return { ...after, printed: UNKNOWN }
      }
      case 'Function': {
        // A function may be called later, from anywhere.
        const count = calls.length
        walk(node.body, new Map(), UNKNOWN)
        const programs = calls.slice(count).map(({ words }) => words[0] ?? '')
        if (!programs.every(isKnown)) runners.add(node.name.value)
        return { scope: branches(node, scope), printed: UNKNOWN }
      }
      case 'For':
      case 'Select':
        return loop(node, forget(scope, [node.name.value]))
      case 'ArithmeticFor':
      case 'While':
        return loop(node, scope)
      default:
        return { scope: branches(node, scope), printed: UNKNOWN }
    }
  }

  /** Walks children that may or may not run. */
  function branches(node: SyntaxNode, scope: Scope): Scope {
    let current = scope
    forEachChild(node, (child) => {
      current = either(current, walk(child, current, UNKNOWN).scope)
    })
    return current
  }

  /** Walks a loop, whose second iteration starts with whatever the first one changed. */
  function loop(node: SyntaxNode, scope: Scope): ShellResult {
    const after = branches(node, scope)
    return { scope: after.size < scope.size ? branches(node, after) : after, printed: UNKNOWN }
  }

  /** Substitutions were walked already, so this keeps what they print and drops their calls. */
  function expanderFor(scope: Scope): Expander {
    return {
      variable(name) {
        const value = variable(scope, name)
        spend(value.length)
        return value
      },
      capture(inner) {
        const count = calls.length
        const { printed } = walk(inner, scope, UNKNOWN)
        calls.length = count
        return printed
      },
    }
  }

  function command(node: Command, outer: Scope, piped: string): ShellResult {
    branches(node, outer)
    const expander = expanderFor(outer)
    const assignments = node.prefix.flatMap((each) =>
      each.type === 'Assignment' ? [assignmentOf(each, expander)] : [],
    )
    const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((each) =>
      each.type === 'Word'
        ? expandArgument(each, expander)
        : assignmentOf(each, expander).join('='),
    )
    if (!READ_ONLY.has(words[0] ?? '')) spend(words.length ** 2)
    const files = written
    const read = (name: string) => readFile(files, outer, name)
    const stdin = node.redirects.reduce((text, each) => input(each, expander, read) ?? text, piped)

    let after = afterBuiltin(outer, words)
    if (words.length === 0) {
      // Whether gh and git see the new value depends on an `export` that may have come earlier.
      const steering = assignments.map(([name]) => name).filter((name) => STEERING.includes(name))
      after = forget(assign(outer, assignments), steering)
    }
    const past: Past = pasts.get(node) ?? new Map()
    for (const call of unwrap(words, assign(outer, assignments), runners)) {
      const [name, ...args] = call.words
      if (name === 'eval') after = either(after, script(args.join(' '), call.scope, past).scope)
      else if (SHELLS.has(programOf(name))) script(shellSource(args, stdin), call.scope, past)
      else {
        const command = call.words === words ? node : undefined
        calls.push({
          ...call,
          command,
          past,
          source,
          read: (file) => (file === '-' ? stdin : read(file)),
        })
      }
    }

    if (!READ_ONLY.has(words[0] ?? '')) {
      for (const word of words.slice(1)) write(pathIn(outer, word), UNKNOWN)
    }
    const printed = printedBy(words, stdin, read)
    spend(printed.length)
    return { scope: after, printed: redirectOutput(node.redirects, outer, printed) }
  }

  /** Notes the files written, and returns what is left for standard output. */
  function redirectOutput(redirects: readonly Redirection[], scope: Scope, printed: string) {
    let left = printed
    for (const each of redirects) {
      if (each.type !== 'Redirect' || !each.target || !each.operator.includes('>')) continue
      const plain = each.operator === '>' && !each.descriptor
      write(pathIn(scope, expand(each.target, expanderFor(scope))), plain ? left : UNKNOWN)
      if (!each.descriptor) left = UNKNOWN
    }
    return left
  }
}

function assignmentOf(node: SyntaxNode & { type: 'Assignment' }, expander: Expander) {
  const simple = node.value.type === 'Word' && !node.append && !node.index
  const value = simple ? expand(node.value, expander) : UNKNOWN
  return [node.name, value.length > MAX_VALUE ? UNKNOWN : value.replace(/\0+/g, UNKNOWN)] as const
}

/** The text that a redirection puts on standard input, if it does. */
function input(node: Redirection, expander: Expander, read: (name: string) => string) {
  if (node.descriptor) return undefined
  if (node.type === 'HereDoc') {
    const { parts, text } = node.body
    const body = parts && !node.delimiter?.quoted ? expandParts(parts, expander) : text
    return node.operator === '<<-' ? body.replace(/^\t+/gm, '') : body
  }
  if (!node.target) return undefined
  if (node.type === 'HereString') return `${expand(node.target, expander)}\n`
  return node.operator === '<' ? read(expand(node.target, expander)) : undefined
}

/** The script that `bash ARGS` runs, unless it comes from a file. */
function shellSource(args: string[], stdin: string): string {
  const flag = args.findIndex((arg) => /^-[a-z]*c[a-z]*$/.test(arg))
  const operands = (words: string[]) =>
    words.filter(
      (word, index) => !/^[-+]/.test(word) && !/^[-+]\w*[oO]$/.test(words[index - 1] ?? ''),
    )
  if (flag >= 0) return operands(args.slice(flag)).at(0) ?? ''
  const fromStdin = operands(args).length === 0 || args.includes('-s')
  return fromStdin ? stdin : ''
}

// Tracks the files that a command line writes, so that a later call's `--body-file` can be read.

const MAX_BYTES = 1024 * 1024

/** Files as they will be partway through a command line: absolute path to text. */
type Written = ReadonlyMap<string, string>

function readFile(written: Written, scope: Scope, name: string): string {
  const path = pathIn(scope, name)
  if (!isKnown(path)) return UNKNOWN
  const pending = written.get(path)
  if (pending !== undefined) return pending
  try {
    const stats = statSync(path)
    return stats.isFile() && stats.size <= MAX_BYTES ? readFileSync(path, 'utf8') : UNKNOWN
  } catch {
    return UNKNOWN
  }
}

/** What `cat` and `echo` print, which is how descriptions and scripts get passed along. */
function printedBy(words: string[], stdin: string, read: (name: string) => string): string {
  const [name, ...args] = words
  if (args.some((arg) => /^-\S/.test(arg))) return UNKNOWN
  if (name === 'echo') return `${args.join(' ')}\n`
  if (name !== 'cat') return UNKNOWN
  return (args.length > 0 ? args : ['-']).map((arg) => (arg === '-' ? stdin : read(arg))).join('')
}

// Works out each command's past: the commands that have certainly run, or even succeeded, when it
// starts. In `a && b`, `a` has succeeded when `b` starts. In `a; b`, it has only run.

type Past = Pick<ReadonlyMap<Command, 'ran' | 'succeeded'>, 'get'>

/** The past of each command in a script that starts with this one. */
function pastsIn(script: SyntaxNode, start: Past): Map<Command, Past> {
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
