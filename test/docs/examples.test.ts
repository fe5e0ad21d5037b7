// Every `clearhead` command and every policy that a page shows must work.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import MarkdownIt from 'markdown-it'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { createProgram } from '../../src/cli/program.ts'
import { parsePolicy } from '../../src/policy/index.ts'
import { useOffline } from '../cli/offline.ts'

const pages = readdirSync('docs', { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.md'))
  .map((file) => `docs/${file}`)
const snippets = ['README.md', ...pages].flatMap((page) =>
  new MarkdownIt()
    .parse(readFileSync(page, 'utf8'), {})
    .flatMap((token) => token.children ?? token)
    .filter(({ type }) => type === 'fence' || type === 'code_inline')
    .map(({ type, info, content }) => ({ page, info, content, inline: type === 'code_inline' })),
)

/** A command's words end at a comment, a redirection, or the next command. */
const COMMAND = /(?:^|[|&;(:]) *(?:\$ )?(?:npx )?clearhead ((?:(?! [#>|&])[^\n;)`])+)/gm
const commands = snippets
  .filter(({ inline, info }) => inline || ['sh', 'yaml'].includes(info))
  .flatMap(({ page, content, inline }) =>
    [...content.matchAll(COMMAND)].map(([, line]) => ({ page, inline, line: line.trim() })),
  )

/** Commander's code for what is wrong with a command line. No command runs. */
async function problemWith(line) {
  const quiet = () => {}
  const program = createProgram({ out: quiet, err: quiet }, quiet).hook('preAction', () => {
    throw new Error('parsed')
  })
  const error = await program.parseAsync(line.split(/ +/), { from: 'user' }).catch((error) => error)
  return error.message === 'parsed' || error.exitCode === 0 ? null : error.code
}

test('the check of a command line notices a wrong command, flag and value', async () => {
  expect(
    await Promise.all(['stauts', 'wait --turn', 'wait --timeout soon'].map(problemWith)),
  ).toEqual(['commander.unknownCommand', 'commander.unknownOption', 'commander.invalidArgument'])
  expect(commands.length).toBeGreaterThan(50)
})

test.each(commands)('$page: "clearhead $line" parses', async ({ line, inline }) => {
  // A sentence may name a command without its operands, and capitals stand for the reader's own value.
  const excused = [
    null,
    ...(inline
      ? ['commander.missingArgument', 'commander.optionMissingArgument', 'commander.help']
      : []),
    ...(/ [A-Z]{2,}/.test(line) ? ['commander.invalidArgument'] : []),
  ]
  expect(excused).toContain(await problemWith(line))
})

const offline = await useOffline()
const NEEDS_NO_DEPLOYMENT = /^(explain|backtest|triage|policy (check|init|schema))\b/
const runnable = commands
  .filter(
    ({ inline, line }) =>
      !inline && NEEDS_NO_DEPLOYMENT.test(line) && !line.includes('--second-read'),
  )
  .map(({ line }) => line)

test.each([...new Set(runnable)])(
  '"clearhead %s" runs against the simulated GitHub',
  async (line) => {
    const { repo, cwd, clearhead, merged } = await offline.setUp()
    await merged()
    const { number } = await repo.open({ ci: 'green' })
    if (!line.startsWith('policy init')) await clearhead('policy init team')
    for (const file of line.match(/\S+\.ya?ml/g) ?? [])
      writeFileSync(`${cwd}/${file}`, 'mode: check\n')
    const here = line
      .replace(/(-R|--repo) \S+/, `$1 ${repo.fullName}`)
      .replace(/^explain(?: [^-]\S*)?/, `explain ${number}`)
      .replace(/ +/g, ' ')
    expect(await clearhead(here)).toMatchObject({ code: 0 })
  },
)

/** The first keys of the other YAML that the pages show: workflows, and CodeRabbit's settings. */
const OTHER_KEYS = ['on', 'jobs', 'concurrency', 'reviews']
const policies = snippets.filter(
  ({ info, content }) =>
    /^ya?ml$/.test(info) &&
    !Object.keys(parse(content) ?? {}).some((key) => OTHER_KEYS.includes(key)),
)

test.each(policies)('$page: example policy %# is valid', ({ content }) => {
  expect(parsePolicy(content, '')).toMatchObject({ ok: true })
})
