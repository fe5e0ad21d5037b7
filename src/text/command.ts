/** How each `/clearhead` command is written, in a comment and in a button's form. */
import { scan } from './markdown.ts'
import { excerpt } from './quote.ts'

export const CALLS = ['merge', 'changes', 'close'] as const
export const LIMITS = { reason: 500, rounds: 20, hours: 720 }

/** `read` gives nothing for a text that will not do, and `problem` then says why. */
const ARGUMENTS = {
  sha: {
    form: '<sha>',
    problem: 'The commit must be 7 to 40 hex digits',
    read: (text: string) => /^(`?)([0-9a-f]{7,40})\1$/i.exec(text)?.[2]?.toLowerCase(),
  },
  login: {
    form: '@login',
    problem: 'The account is missing or malformed',
    // Managed enterprise accounts have an underscore in their logins.
    read: (text: string) => /^@?([a-z\d][\w-]{0,38}(?:\[bot\])?)$/i.exec(text)?.[1],
  },
  call: {
    form: '<call>',
    problem: 'The call must be merge, changes or close',
    read: (text: string) => CALLS.find((call) => call === text.toLowerCase()),
  },
  rounds: {
    form: 'rounds=N',
    problem: `Rounds must be from 1 to ${LIMITS.rounds}`,
    read: (text: string) => wholeUpTo(LIMITS.rounds, text),
  },
  hours: {
    form: 'hours=H',
    problem: `Hours must be from 1 to ${LIMITS.hours}`,
    read: (text: string) => wholeUpTo(LIMITS.hours, text),
  },
  reason: {
    form: '<reason>',
    problem: 'The reason is missing',
    read: (text: string) => excerpt(text, LIMITS.reason),
  },
}

export type Argument = keyof typeof ARGUMENTS

interface Syntax {
  /** A reason comes last, and takes the rest of the line. */
  takes: readonly Argument[]
  reasonIsOptional?: true
  /** What to say about further words. Without it, they are ignored. */
  tooMany?: string
}

/** To add a command, start here. The compiler then asks for its entry in the table of commands. */
const SYNTAX = {
  hold: { takes: ['reason'], reasonIsOptional: true },
  release: { takes: [] },
  approve: { takes: ['sha'] },
  merge: { takes: [], tooMany: 'A merge takes no further words' },
  round: { takes: ['reason'] },
  delegate: {
    takes: ['login', 'rounds', 'hours'],
    tooMany: 'A grant takes only its rounds and hours',
  },
  revoke: { takes: ['login'], tooMany: 'Name one account' },
  override: { takes: ['sha', 'reason'] },
  judge: { takes: ['call'] },
  revert: { takes: ['reason'] },
  freeze: { takes: ['reason'], reasonIsOptional: true },
  unfreeze: { takes: [] },
  retry: { takes: [] },
  status: { takes: [] },
  help: { takes: [] },
} as const satisfies Record<string, Syntax>

export type CommandName = keyof typeof SYNTAX

export type CommandOf<N extends CommandName> = { name: N } & {
  [A in (typeof SYNTAX)[N]['takes'][number]]: NonNullable<ReturnType<(typeof ARGUMENTS)[A]['read']>>
}

type ValidCommand = { [N in CommandName]: CommandOf<N> }[CommandName]
export type Command = ValidCommand | { name: 'invalid'; usage: string }

export function syntaxOf(name: CommandName): Syntax {
  return SYNTAX[name]
}

/** Such as `override <sha> <reason>`. */
export function formOf(name: CommandName): string {
  return [name, ...syntaxOf(name).takes.map((one) => ARGUMENTS[one].form)].join(' ')
}

export function isCommandName(name: string): name is CommandName {
  return Object.hasOwn(SYNTAX, name)
}

/** Builds a command from the text of each of its arguments, or says what is wrong. */
export function commandFrom(
  name: CommandName,
  textOf: (argument: Argument, index: number) => string,
): ValidCommand | { problem: string } {
  const { takes, reasonIsOptional } = syntaxOf(name)
  const values = takes.map((one, index) => [one, ARGUMENTS[one].read(textOf(one, index))] as const)
  const bad = values.find(([one, value]) => !value && !(one === 'reason' && reasonIsOptional))
  if (bad) return { problem: ARGUMENTS[bad[0]].problem }
  return { name, ...Object.fromEntries(values) } as ValidCommand
}

/** A command in a quote, a list or code is ignored. */
export function readCommand(body: string): Command | null {
  if (!/\/clearhead/i.test(body)) return null
  const line = scan(body).find(
    ({ kind, listed, text }) => kind === 'prose' && !listed && /^\/clearhead(?:\s|$)/i.test(text),
  )
  if (!line) return null
  const [, name = '', ...words] = excerpt(line.text, Number.POSITIVE_INFINITY).split(' ')
  return parse(name.toLowerCase(), words)
}

/** Only a hold works in a review or a thread, because a hold can never cause a merge. */
export function readReviewCommand(body: string): Command | null {
  const command = readCommand(body)
  if (!command || command.name === 'hold' || command.name === 'invalid') return command
  return {
    name: 'invalid',
    usage: `Only a hold works in a review. Post "${command.name}" as a comment of its own.`,
  }
}

function parse(name: string, words: string[]): Command {
  if (!isCommandName(name)) {
    const names = Object.keys(SYNTAX)
    return invalid(
      `The command must be ${names.slice(0, -1).join(', ')} or ${names.at(-1)}`,
      '<command>',
    )
  }
  const { takes, tooMany } = syntaxOf(name)
  const form = formOf(name)
  const command = commandFrom(name, (argument, index) => {
    if (argument === 'reason') return words.slice(index).join(' ')
    if (!ARGUMENTS[argument].form.includes('=')) return words[index] ?? ''
    const term = words.find((word) => word.toLowerCase().startsWith(`${argument}=`))
    return term?.slice(argument.length + 1) ?? ''
  })
  if ('problem' in command) return invalid(command.problem, form)
  return tooMany && words.length > takes.length ? invalid(tooMany, form) : command
}

function wholeUpTo(most: number, text: string): number | undefined {
  return /^\d+$/.test(text) && Number(text) <= most ? Number(text) : undefined
}

function invalid(problem: string, form: string): Command {
  return { name: 'invalid', usage: `${problem}: write \`/clearhead ${form}\`.` }
}
