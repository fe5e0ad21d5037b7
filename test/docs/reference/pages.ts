/** The pages of docs/reference, each made from the code's own tables. */
import { z } from 'zod'
import { COMMANDS } from '../../../src/core/commands/table.ts'
import { SETTINGS } from '../../../src/env.ts'
import { LOG_EVENTS } from '../../../src/services/log.ts'
import { CALLS, formOf, LIMITS, syntaxOf } from '../../../src/text/command.ts'
import { apiPage } from './api.ts'
import { cliPage } from './cli.ts'
import { gatesPage } from './gates.ts'
import { code, codes, fieldsOf, page, table } from './markdown.ts'
import { policyPage } from './policy.ts'

function settingsPage() {
  return page(
    'Settings',
    'src/env.ts',
    `These are the settings of the Worker. Set each with \`npx wrangler secret put NAME\`. If a secret is missing, the feature
that needs it is turned off, and never left unprotected. The command line has [its own variables](cli.md#environment).`,
    table(
      ['Setting', 'From `/setup`', 'Meaning'],
      Object.entries(SETTINGS).map(([name, { fromSetup, meaning }]) => [
        code(name),
        fromSetup ? 'yes' : 'no',
        meaning,
      ]),
    ),
  )
}

function commandsPage() {
  const rows = Object.entries(COMMANDS).map(([name, { who, alsoFrom, button, does }]) => {
    const form = formOf(name).replace('<call>', CALLS.join('|'))
    return [
      code(
        `/clearhead ${syntaxOf(name).reasonIsOptional ? form.replace('<reason>', '[reason]') : form}`,
      ),
      [who === 'owner' ? 'an owner' : 'a writer', alsoFrom].filter(Boolean).join(', or '),
      button ? 'yes' : 'no',
      does,
    ]
  })
  return page(
    'Commands',
    'src/core/commands/table.ts and src/text/command.ts',
    `You give a command in a new comment on the pull request, or with its button on the pull request's Clearhead page.
A writer is anyone with write access. [Who may do what](../trust.md) says who is an owner, and when an owner must use the button.`,
    table(['Command', 'Who may', 'Button', 'Effect'], rows),
    `\`<sha>\` is 7 to 40 hex digits of the current head. A reason takes the rest of the line, and is cut at ${LIMITS.reason} characters.
\`N\` is from 1 to ${LIMITS.rounds}, and \`H\` from 1 to ${LIMITS.hours}.`,
    `Clearhead runs each command once and replies once, except in \`observe\` mode, where it does not reply. It ignores a command
in a quote, a list, a code block or an edited comment. Only \`hold\` also works in a review or a review thread. A malformed
command gets one line of usage. Someone without write access gets no usage line, and at most one refusal on each pull request.`,
  )
}

function logsPage() {
  const rows = Object.entries(LOG_EVENTS).map(([name, event]) => {
    const names = fieldsOf(z.toJSONSchema(event)).map(({ name, optional }) =>
      optional ? `${name}?` : name,
    )
    return [code(name), codes(names), event.description]
  })
  return page(
    'Log events',
    'src/services/log.ts',
    `Each line of the log is one JSON object with an \`event\`. \`repo\` is the repository's numeric id, \`number\` is the pull
request's, and \`problem\` gives the cause in words. A field with a \`?\` may be absent.
[Operations](../operations.md) says how to read the log, and which events deserve an alert.`,
    table(['Event', 'Fields', 'Meaning'], rows),
  )
}

export const PAGES = {
  'policy.md': policyPage,
  'settings.md': settingsPage,
  'api.md': apiPage,
  'cli.md': cliPage,
  'gates.md': gatesPage,
  'commands.md': commandsPage,
  'logs.md': logsPage,
}
