/** A scripted agent. All that it knows of a pull request's problems comes from the brief. */
import type { Brief } from '../../src/brief/schema.ts'
import type { WatchedPull } from '../harness/pull.ts'

/** The agent's ways to reach Clearhead and GitHub. */
export interface Channel {
  /** Returns when it is the author's turn, or the pull request has merged. */
  wait(): Promise<{ state: string; actor: string | null }>
  brief(): Promise<Brief>
  resolve(threadId: string): Promise<unknown>
}

/** What the reviewer and CI object to. Each text names the line of code that would satisfy it. */
const FINDINGS = [
  { path: 'src/cache.ts', level: 'P1', title: 'Entries never expire. Add `ttl = 60`' },
  { path: 'src/store.ts', level: 'P1', title: 'A miss throws. Add `fallback = null`' },
]
const FAILURE = {
  path: 'src/index.ts',
  line: 3,
  message: 'Cache is not exported. Add `export Cache`',
}

const fixIn = (text: string) => /Add `([^`]+)`/.exec(text)?.[1]

export const FILES = Object.fromEntries(
  [...FINDINGS, FAILURE].map(({ path }) => [path, '// new\n']),
)

/** Plays the reviewer and CI. They read the code, so only the right fixes satisfy them. */
export async function judgeHead(pull: WatchedPull) {
  const lacks = (path: string, text: string) =>
    !pull.state.head.tree.get(path)?.includes(fixIn(text) as string)
  const red = lacks(FAILURE.path, FAILURE.message)
  const output = {
    title: '1 test failed',
    summary: 'index.test.ts failed.',
    annotations: [FAILURE],
  }
  await pull.checkRun('ci', red ? 'red' : 'green', red ? output : {})
  const open = FINDINGS.filter(({ path, title }) => lacks(path, title))
  if (open[0]) await pull.codex.findings(open)
  else await pull.codex.clean()
}

/** Works until the pull request merges. `afterPush` lets the rest of the world react. */
export async function runAgent(
  channel: Channel,
  push: (files: Record<string, string>) => Promise<unknown>,
  afterPush: () => Promise<unknown>,
  note: (what: string) => void = () => {},
) {
  for (let turn = 0; turn < 20; turn++) {
    const { state, actor } = await channel.wait()
    if (state === 'merged') return
    if (actor === 'machine') continue
    if (actor !== 'author')
      throw new Error(`The agent needs a person: it is ${state}, for ${actor}.`)

    const { findings, checks } = await channel.brief()
    const problems = [
      ...findings.map(({ path, line, body }) => ({ path, line, message: body })),
      ...checks.flatMap(({ annotations }) => annotations),
    ]
    for (const { path, line, message } of problems)
      note(`reads in the brief: ${path}:${line} needs \`${fixIn(message)}\`.`)
    await push(Object.fromEntries(problems.map((one) => [one.path, `${fixIn(one.message)}\n`])))
    for (const { thread_id } of findings) if (thread_id) await channel.resolve(thread_id)
    note(`pushes ${problems.length} fixes, and resolves ${findings.length} threads.`)
    await afterPush()
  }
  throw new Error('The agent did not get the pull request merged.')
}

/** The API, and GitHub's GraphQL API with the author's token. */
export function overApi({ world, worker }, pull: WatchedPull): Channel {
  const get = async (path: string, init?) => (await worker.api(pull.apiPath + path, init)).json()
  return {
    async wait() {
      let status = await get('/refresh', { method: 'POST' })
      while (status.actor === 'machine') {
        const next = await get(`?wait=30&since=${status.revision}`)
        if (next.revision === status.revision) throw new Error(`It is stuck: ${next.next}`)
        status = next
      }
      return status
    },
    brief: () => get('/brief'),
    resolve: (threadId) =>
      world.fetch(
        new Request('https://api.github.com/graphql', {
          method: 'POST',
          headers: {
            authorization: `Bearer ${world.userToken(pull.state.author.login)}`,
            'user-agent': 'agent',
          },
          body: JSON.stringify({
            query:
              'mutation ($input: ResolveReviewThreadInput!) { resolveReviewThread(input: $input) { clientMutationId } }',
            variables: { input: { threadId } },
          }),
        }),
      ),
  }
}
