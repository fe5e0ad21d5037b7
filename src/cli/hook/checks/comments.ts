/** Refuses a comment that holds an owner's command. An agent often has its owner's token. */
import { OWNERS_COMMANDS, PERSONAL_COMMANDS } from '../../../core/commands/table.ts'
import { readCommand } from '../../../text/command.ts'
import { parseFlags } from '../flags.ts'
import type { Call } from '../shell/calls.ts'
import { isKnown, UNKNOWN } from '../shell/words.ts'

// `round` is left out, because an owner may delegate it to an agent.
const NAMES = [...OWNERS_COMMANDS.filter((name) => name !== 'round'), ...PERSONAL_COMMANDS]
const OWNERS_COMMAND = new RegExp(`/clearhead\\s+(${NAMES.join('|')}|\\0)`, 'i')

export function checkComment(body: string): void {
  const command = readCommand(body.replaceAll(UNKNOWN, '0'))
  if (PERSONAL_COMMANDS.some((name) => name === command?.name))
    throw new Error('It comments a command that only a person may give. Ask a person to decide.')
  if (command && OWNERS_COMMAND.test(body)) {
    throw new Error('It comments a command that only an owner may give. Ask an owner to decide.')
  }
}

/** A text that only the shell will know is refused if the line spells out such a command anywhere. */
export function checkBodies(bodies: string[], call: Call): void {
  for (const body of bodies) {
    checkComment(body)
    if (!isKnown(body)) checkComment(OWNERS_COMMAND.exec(call.source)?.[0] ?? '')
  }
}

/** For `gh pr` and `gh issue` with `comment`, `close` or `reopen`. */
export function checkGhComment(call: Call): void {
  const flags = parseFlags('gh pr comment', call.words, 'body/b= body-file/F= comment/c= repo/R=')
  const files = flags.values('body-file').map(call.read)
  checkBodies([...flags.values('body'), ...flags.values('comment'), ...files], call)
}
