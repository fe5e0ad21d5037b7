/** Tracks the shell's variables and working directory through a command line. */
import { isAbsolute, resolve } from 'node:path'
import { isKnown, UNKNOWN } from './words.ts'

/** What we know of a shell's variables. `PWD` is its working directory. */
export type Scope = ReadonlyMap<string, string>

/** The variables that point gh and git at a repository. The empty string means unset. */
export const STEERING = ['GH_REPO', 'GH_HOST', 'GIT_DIR', 'GIT_CONFIG_COUNT']

export const variable = (scope: Scope, name: string) => scope.get(name) ?? UNKNOWN

export const assign = (scope: Scope, values: Iterable<readonly [string, string]>): Scope =>
  new Map([...scope, ...values])

export const forget = (scope: Scope, names: Iterable<string>) =>
  assign(
    scope,
    [...names].map((name) => [name, UNKNOWN]),
  )

/** Merges two possible scopes into what is known to be true in both. */
export const either = (one: Scope, other: Scope): Scope =>
  new Map([...one].filter(([name, value]) => other.get(name) === value))

export function pathIn(scope: Scope, path: string): string {
  const cwd = isAbsolute(path) ? '/' : variable(scope, 'PWD')
  return isKnown(cwd + path) ? resolve(cwd, path) : UNKNOWN
}

export const enter = (scope: Scope, path: string) => assign(scope, [['PWD', pathIn(scope, path)]])

/** The `NAME=value` words among these. */
export function assignmentsIn(words: readonly string[]): [string, string][] {
  return words.flatMap((word) => {
    const [, name, value = ''] = /^(\w+)=(.*)$/s.exec(word) ?? []
    return name ? [[name, value]] : []
  })
}

/** The scope after a command, for the builtins that change it. */
export function afterBuiltin(scope: Scope, [name, ...args]: readonly string[]): Scope {
  const operands = args.filter((arg) => !/^-./.test(arg))
  switch (name) {
    case 'builtin':
    case 'command':
      return afterBuiltin(scope, operands)
    case 'cd':
    case 'pushd': {
      const [path = name === 'cd' ? variable(scope, 'HOME') : UNKNOWN] = operands
      return enter(scope, path === '-' ? UNKNOWN : path)
    }
    case 'popd':
      return forget(scope, ['PWD'])
    case 'export':
      return assign(scope, assignmentsIn(operands))
    case 'declare':
    case 'getopts':
    case 'let':
    case 'local':
    case 'mapfile':
    case 'printf':
    case 'read':
    case 'readonly':
    case 'typeset':
    case 'unset':
      return forget(
        scope,
        operands.map((operand) => operand.replace(/\W.*/s, '')),
      )
    default:
      return scope
  }
}
