/** Parses the options of a `gh` or `git` call, and notices those that the hook does not know. */
import { parseArgs } from 'node:util'
import { isKnown, MORE } from './shell/words.ts'

export interface Flags {
  /** Whether a switch is on: given, and not as `--switch=false`. */
  on(name: string): boolean
  values(name: string): string[]
  value(name: string): string | undefined
  operands: string[]
  /** Whether every option given is in the spec. */
  familiar: boolean
  /** Throws unless every word is one whose meaning we know. Values may stay unknown. */
  assertUnderstood(): void
}

/** `spec` lists options as `long`, `long/s` with a short form, and ends one in `=` if it has a value. */
export function parseFlags(command: string, args: string[], spec: string): Flags {
  const options = Object.fromEntries(
    spec.split(/\s+/).map((entry) => {
      const [name = '', short] = entry.replace('=', '').split('/')
      const type = entry.endsWith('=') ? ('string' as const) : ('boolean' as const)
      return [name, { type, ...(short && { short }) }]
    }),
  )
  const { tokens, positionals } = parseArgs({ args, options, strict: false, tokens: true })
  const given = tokens.filter((token) => token.kind === 'option')
  const strange = given.find((token) => !Object.hasOwn(options, token.name))
  const values = (name: string) =>
    given
      .filter((token) => token.name === name)
      // gh reads `-R=x` as `-R x`.
      .map(({ value = '', rawName, inlineValue }) =>
        inlineValue && rawName.length === 2 ? value.replace(/^=/, '') : value,
      )

  return {
    values,
    value: (name) => values(name).at(-1),
    on: (name) => /^(|1|t|true)$/i.test(values(name).at(-1) ?? 'false'),
    operands: positionals,
    familiar: !strange,
    assertUnderstood() {
      const names = given.map((token) => token.name)
      if (args.includes(MORE) || ![...positionals, ...names].every(isKnown)) {
        throw unknowable(`An argument of "${command}"`)
      }
      if (strange) throw new Error(`"${command}" has the unfamiliar option ${strange.rawName}.`)
    },
  }
}

export const unknowable = (what: string) =>
  new Error(`${what} is not known until the shell runs. Write it out, in a command of its own.`)
