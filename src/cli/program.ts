/** Declares the commands. Each one's code is imported only when it runs, to start fast. */
import { Argument, Command, CommanderError, Option } from 'commander'
import { ACTORS } from '../core/gates/gate.ts'
import { STATES } from '../core/inputs/snapshot.ts'
import { TEMPLATES } from '../policy/templates.ts'
import { addHelp } from './help.ts'
import { AGENT_NAMES } from './init/agents.ts'
import { problemOf } from './local/github-problems.ts'
import { PACKAGE } from './local/own-package.ts'
import { anchor, duration, MAX_PULLS, pastDate, pullCount } from './terminal/arguments.ts'
import { EXIT, type Io } from './terminal/io.ts'
import { safe } from './terminal/render.ts'

type Load<Options> = () => Promise<{
  run(io: Io, options: Options, ...operands: (string | undefined)[]): Promise<number>
}>

const PULL =
  "a number, URL, owner/repo#7, branch or owner:branch (default: the current branch's pull request)"
const EXPORT = 'an export, or - for standard input (default: ask the server)'
const repo = () => new Option('-R, --repo <owner/repo>', "the repository (default: this clone's)")
const json = () => new Option('--json', 'print JSON')
const givenPolicy = () =>
  new Option('--policy <file>', "judge by this policy, not the repository's; - is standard input")
const since = (days: string) =>
  new Option(
    '--since <date>',
    `from this date or time, such as 2026-01-31 (default: ${days})`,
  ).argParser(pastDate)
const last = () =>
  new Option('--last <count>', `how many merges to read, up to ${MAX_PULLS}`)
    .argParser(pullCount)
    .default(50)

/** `done` is given the exit code of the command that ran. */
export function createProgram(io: Io, done: (code: number) => void): Command {
  const lazy = <Options>(load: Load<Options>) =>
    async function (this: Command) {
      done(await (await load()).run(io, this.opts() as Options, ...this.processedArgs))
    }

  const program = new Command('clearhead')
    .description('Merge a pull request only on evidence that belongs to its current head.')
    .version(PACKAGE.version)
    .exitOverride()
    .configureOutput({ writeOut: io.out, writeErr: io.err })

  program
    .command('init')
    .description(
      "prepare this clone: the policy, the agents' instructions and hooks, and the workflows",
    )
    .option('-y, --yes', 'write the changes without asking')
    .addOption(
      new Option('--template <name>', 'start from this policy, not from the latest merges').choices(
        Object.keys(TEMPLATES),
      ),
    )
    .addOption(
      new Option('--agent <names...>', 'also add the hook for these agents').choices(AGENT_NAMES),
    )
    .action(lazy(() => import('./commands/init.ts')))

  program
    .command('explain')
    .description('judge a pull request from here: it needs no deployment, and only reads')
    .argument('[pull]', PULL)
    .addOption(repo())
    .addOption(json())
    .addOption(givenPolicy())
    .option('--second-read', 'also ask the model that MODEL_URL and MODEL_NAME name')
    .action(lazy(() => import('./commands/explain.ts')))

  program
    .command('backtest')
    .description('show which of the latest merges would have been held: it needs no deployment')
    .addOption(repo())
    .addOption(json())
    .addOption(givenPolicy())
    .addOption(last())
    .action(lazy(() => import('./commands/backtest.ts')))

  program
    .command('triage')
    .description('group every open pull request by who must act: it needs no deployment')
    .addOption(repo())
    .addOption(json())
    .addOption(givenPolicy())
    .option('--receipts <file>', "append the results as JSON Lines, and reuse the model's answers")
    .action(lazy(() => import('./commands/triage.ts')))

  program
    .command('status')
    .description("show a pull request's gates and what to do next")
    .argument('[pull]', PULL)
    .addOption(repo())
    .addOption(json())
    .option('--refresh', 'have the server look at GitHub first')
    .option('--exit-status', "exit with the state's code, as wait does")
    .action(lazy(() => import('./commands/status.ts')))

  program
    .command('wait')
    .description('wait until a pull request is cleared, or someone must act')
    .argument('[pull]', PULL)
    .addOption(repo())
    .addOption(json())
    .addOption(
      new Option('--timeout <duration>', 'give up after this long')
        .argParser(duration)
        .default(1800, '30m'),
    )
    .option('--my-turn', "also return, with exit 3, as soon as it is the author's turn")
    .action(lazy(() => import('./commands/wait.ts')))

  program
    .command('brief')
    .description('print what must be done, with the text of each finding and failed check')
    .argument('[pull]', PULL)
    .addOption(repo())
    .addOption(json())
    .action(lazy(() => import('./commands/brief.ts')))

  program
    .command('resolve')
    .description('resolve review threads, with your own GitHub token')
    .argument('<thread-id...>', 'as the brief gives it')
    .addOption(json())
    .action(lazy(() => import('./commands/resolve.ts')))

  program
    .command('inbox')
    .description(
      'list pull requests, and whose turn each is, in every repository that you can read',
    )
    .addOption(new Option('--actor <actor>', 'only those whose turn it is').choices(ACTORS))
    .addOption(
      new Option('--state <state>', 'only those in this state')
        .choices([...STATES, 'open', 'all'])
        .default('open'),
    )
    .addOption(json())
    .action(lazy(() => import('./commands/inbox.ts')))

  program
    .command('claim')
    .description('take, renew or release a piece of work, so that no other agent starts it')
    .argument('<key>', 'a name for the work, such as issue-42')
    .addOption(repo())
    .addOption(json())
    .option('--holder <name>', 'who takes it (default: $CLEARHEAD_HOLDER)')
    .addOption(
      new Option('--ttl <duration>', 'how long it lasts').argParser(duration).default(3600, '1h'),
    )
    .option('--release', 'give the claim up')
    .action(lazy(() => import('./commands/claim.ts')))

  program
    .command('guard')
    .description('list the changes to tests, CI, settings and instructions that need a person')
    .argument('[range]', 'BASE..HEAD (default: this branch, against the default branch)')
    .addOption(json())
    .action(lazy(() => import('./commands/guard.ts')))

  program
    .command('hook')
    .description("guard an agent's gh and git commands, as a hook that runs before each tool")
    .action(lazy(() => import('./commands/hook.ts')))

  program
    .command('doctor')
    .description("check a repository's installation, rules and policy")
    .option('--notify', 'first send a test notification')
    .addOption(repo())
    .addOption(json())
    .action(lazy(() => import('./commands/doctor.ts')))

  program
    .command('digest')
    .description('show what needs you and what merged, in every repository that you can read')
    .addOption(json())
    .addOption(since('a day ago'))
    .action(lazy(() => import('./commands/digest.ts')))

  program
    .command('audit')
    .description('show how each change landed')
    .addOption(repo())
    .addOption(json())
    .addOption(since('7 days ago'))
    .action(lazy(() => import('./commands/audit.ts')))

  program
    .command('metrics')
    .description('show where pull requests wait, and how often people step in')
    .addOption(repo())
    .addOption(json())
    .addOption(since('30 days ago'))
    .action(lazy(() => import('./commands/metrics.ts')))

  program
    .command('new')
    .description('write a Wrangler project that deploys this package')
    .argument('<dir>', 'a new folder, or an existing npm project')
    .option('--from <source>', 'where npm gets Clearhead: a Git URL, or a tarball')
    .action(lazy(() => import('./commands/new.ts')))

  program
    .command('d1')
    .description(
      'run "wrangler d1" on the deployment\'s database, to inspect, back up or restore it',
    )
    .argument('<arguments...>', 'as for wrangler d1, such as: info clearhead')
    .allowUnknownOption()
    .action(async (args: string[]) => {
      done(await (await import('./commands/d1.ts')).run(io, args))
    })

  const receipts = program.command('receipts').description("export and check a repository's record")

  receipts
    .command('export')
    .description('print every receipt as JSON Lines, oldest first')
    .addOption(repo())
    .option(
      '--no-inputs',
      'leave out what a replay needs, which is most of the size and needs write access',
    )
    .action(lazy(() => import('./commands/receipts/export.ts')))

  receipts
    .command('verify')
    .description('check that no receipt was changed, removed or reordered')
    .argument('[file]', EXPORT)
    .addOption(repo())
    .addOption(json())
    .option('--anchor <seq:hash>', 'a receipt that it must hold, from an earlier verify', anchor)
    .action(lazy(() => import('./commands/receipts/verify.ts')))

  receipts
    .command('replay')
    .description('decide again from each receipt, and compare')
    .argument('[file]', EXPORT)
    .addOption(repo())
    .addOption(json())
    .action(lazy(() => import('./commands/receipts/replay.ts')))

  const policy = program.command('policy').description('write and check .github/clearhead.yml')

  policy
    .command('check')
    .description('check a policy file')
    .argument('[file]', "the file, or - for standard input (default: this clone's policy)")
    .option('--parent <file>', 'read the policy that it extends from here, not from GitHub')
    .option('--json', 'print the policy in effect, or the problem, as JSON')
    .action(lazy(() => import('./commands/policy/check.ts')))

  policy
    .command('init')
    .description('write a first policy, from a template or from the latest merges (detect)')
    .addArgument(
      new Argument('[template]').choices([...Object.keys(TEMPLATES), 'detect']).default('team'),
    )
    .addOption(repo())
    .addOption(last())
    .option('--json', 'print the detected policy and its backtest as JSON, and write nothing')
    .option('--print', 'print it, and write nothing')
    .option('--force', 'replace an existing policy')
    .action(lazy(() => import('./commands/policy/init.ts')))

  policy
    .command('simulate')
    .description("show which of the server's recorded decisions a policy would have changed")
    .argument('[file]', "the file, or - for standard input (default: this clone's policy)")
    .addOption(repo())
    .addOption(json())
    .addOption(since('every receipt that is kept'))
    .action(lazy(() => import('./commands/policy/simulate.ts')))

  policy
    .command('import')
    .description("convert Mergepath's policy")
    .argument('[file]', 'the file (default: .github/review-policy.yml)')
    .option('--print', 'print the result, and write nothing')
    .option('--json', 'print the result and the report as JSON, and write nothing')
    .option('--force', 'replace an existing policy')
    .action(lazy(() => import('./commands/policy/import.ts')))

  policy
    .command('schema')
    .description("print the policy's JSON Schema, for editors")
    .action(lazy(() => import('./commands/policy/schema.ts')))

  addHelp(program)
  return program
}

/** Runs one command line, and returns its exit code. */
export async function run(argv: readonly string[], io: Io): Promise<number> {
  let code: number = EXIT.ok
  const program = createProgram(io, (result) => {
    code = result
  })
  try {
    await program.parseAsync(argv, { from: 'user' })
    return code
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage
    io.err(`clearhead: ${safe(problemOf(error))}\n`)
    return EXIT.error
  }
}
