import { Command, InvalidArgumentError } from 'commander'
import { parseRepo } from '../../src/cli/local/target.ts'
import { githubApiUrl, tokenIn } from '../../src/cli/local/token.ts'
import { GitHubApp, signerFor } from '../../src/github/client/app.ts'
import { type Connection, GitHub } from '../../src/github/client/client.ts'
import { type Options, SCRATCH_TOPIC } from './scratch.ts'
import { explain, isFailure, lineOf, runSuite } from './suite.ts'

interface Surroundings extends Omit<Connection, 'apiUrl'>, Pick<Options, 'sleep'> {
  env: Record<string, string | undefined>
  print: (line: string) => void
}

/** The token has a name of its own, so that an everyday one is never used by accident. */
const NEEDED = ['GITHUB_APP_ID', 'GITHUB_PRIVATE_KEY', 'SCRATCH_TOKEN']

function pullNumber(text: string) {
  if (!/^[1-9]\d*$/.test(text))
    throw new InvalidArgumentError("It must be a pull request's number.")
  return Number(text)
}

/** Gives the exit code: 1 if an assumption is broken or a probe failed, and 2 if nothing was run. */
export async function runCommand(argv: string[], { env, print, sleep, ...network }: Surroundings) {
  const command = new Command('npm run test:live --')
    .description(`Asks GitHub what Clearhead assumes. Set ${NEEDED.join(', ')}.`)
    .argument('<owner/repo>', `a repository with the topic ${SCRATCH_TOPIC}`)
    .option('--fork-pull <number>', 'a pull request from a private fork', pullNumber)
    .option('--large-pull <number>', 'a pull request with hundreds of review threads', pullNumber)
    .parse(argv, { from: 'user' })
  try {
    const name = parseRepo(command.args[0])
    if (!name) throw new Error(`"${command.args[0]}" is not a repository. Write it as owner/repo.`)
    const missing = NEEDED.filter((variable) => !env[variable]?.trim())
    if (missing[0]) throw new Error(`Set ${missing.join(', ')}. See test/live/README.md.`)

    const place = { env, cwd: '.' }
    const connection = { ...network, apiUrl: githubApiUrl(place) }
    const token = tokenIn(place, 'SCRATCH_TOKEN')
    const app = new GitHubApp(
      connection,
      signerFor(env.GITHUB_APP_ID.trim(), env.GITHUB_PRIVATE_KEY),
    )
    const user = new GitHub(connection, { token: async () => token })
    const results = await runSuite({ ...command.opts(), name, app, user, sleep }, (result) =>
      print(lineOf(result)),
    )
    return results.some(isFailure) ? 1 : 0
  } catch (error) {
    print(explain(error))
    return 2
  }
}
