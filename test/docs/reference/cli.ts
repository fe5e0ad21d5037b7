import { ENVIRONMENT, EXIT_CODES } from '../../../src/cli/help.ts'
import { createProgram } from '../../../src/cli/program.ts'
import { PROBLEM_IDS } from '../../../src/doctor/ids.ts'
import { capital, code, codes, page, plain, table } from './markdown.ts'

const leavesOf = (command) =>
  command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command]
const nameOf = (command) =>
  command.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name()

function row(name, { description, argChoices, defaultValue, defaultValueDescription }) {
  const fallback = defaultValueDescription ?? defaultValue
  const sentences = [
    description && `${capital(plain(description))}.`,
    argChoices && `One of ${codes(argChoices)}.`,
    fallback !== undefined && `Default: ${code(fallback)}.`,
  ]
  return [code(name), sentences.filter(Boolean).join(' ')]
}

function section(command) {
  const [summary, ...details] = command.description().split('\n')
  const operands = command
    .usage()
    .split(' ')
    .filter((word) => word !== '[options]')
  return [
    `### ${code(nameOf(command))}`,
    plain([`${capital(summary)}.`, ...details].join('\n')),
    table(
      ['Argument or flag', 'Meaning'],
      [
        ...command.registeredArguments.map((one, index) => row(operands[index], one)),
        ...command.options.map((one) => row(one.flags, one)),
      ],
    ),
  ]
}

export function cliPage() {
  return page(
    'The command line',
    'src/cli/program.ts, src/cli/help.ts and src/doctor/ids.ts',
    `In a clone of Clearhead, \`npm ci\` builds the command and \`npx clearhead\` runs it. Clearhead is not published on npm.
To use the command in any directory, pack the clone and install the result:`,
    '```sh\nnpm install --global "./$(npm pack --silent)"\n```',
    `Progress and errors go to standard error. A duration is from \`1s\` to \`168h\`, such as \`90s\`, \`30m\` or \`2h\`. The command
ignores the host in a pull request's URL, and contacts only the servers that the [environment](#environment) names.
The page on [the API](api.md) describes the objects that \`--json\` prints. \`--help\` works on every command, and
\`clearhead --version\` prints the version.`,
    '## Commands',
    leavesOf(createProgram({}, () => {})).map(section),
    '## Environment',
    table(
      ['Variable', 'Meaning'],
      Object.entries(ENVIRONMENT).map(([names, meaning]) => [codes(names.split(', ')), meaning]),
    ),
    '## Exit codes',
    table(['Code', 'Meaning'], Object.entries(EXIT_CODES)),
    "## The doctor's problems",
    "The command, the API and the repository's page give the same list. `clearhead policy check` gives the warnings that need only the policy.",
    table(
      ['Id', 'Level', 'Problem'],
      Object.entries(PROBLEM_IDS).map(([id, about]) => [code(id), ...about]),
    ),
  )
}
