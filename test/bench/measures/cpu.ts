import { decide } from '../../../src/core/decide.ts'
import type { Ledger } from '../../../src/core/inputs/facts.ts'
import { newFacts } from '../../../src/core/intake/new-facts.ts'
import { GitHub } from '../../../src/github/client/client.ts'
import { Lookups } from '../../../src/github/client/lookups.ts'
import { Gatherer } from '../../../src/github/gather/gather.ts'
import { addPage, type Lists } from '../../../src/github/pull/parse.ts'
import { liveOf, readPull } from '../../../src/github/pull/read.ts'
import { merging, times } from '../../e2e/operation/support.ts'
import { APP_ID, createWorld } from '../../github/index.ts'
import { MINUTE, median, type Result, show, table } from '../figures.ts'

const PROSE = 'This moves the retry loop into `send`, so that **every** caller backs off alike. '

/** A pull request with `size` times the usual of everything, and what judging it afresh takes. */
async function prepare(size: number) {
  let now = Date.now()
  const deliver = async () => ({ status: 202 })
  const world = createWorld({ now: () => now, sleep: async () => {}, deliver })
  const repo = await world.repo({ policy: merging({}, { bots: { codex: { role: 'clears' } } }) })
  const files = Object.fromEntries(times(10 * size, (i) => [`src/part-${i}/index.ts`, 40]))
  const pull = await repo.open({ files, body: `## Why\n\n${`- ${PROSE}\n`.repeat(10 * size)}` })
  for (let round = 0; round < size; round++) {
    now += MINUTE
    await pull.codex.findings(['P1', 'P2', 'P2'])
    await pull.review('sam', { threads: times(2, () => PROSE.repeat(3)) })
    for (const thread of pull.state.threads.slice(-5)) {
      await pull.reply(thread, 'alice', PROSE)
      await pull.resolve(thread)
      await pull.comment('sam', PROSE.repeat(4))
    }
    now += MINUTE
    await pull.push({ files: { 'src/part-0/index.ts': 5 } })
  }
  now += MINUTE
  for (let i = 0; i < 10 * size; i++) await pull.checkRun(i ? `job-${i}` : 'ci', 'green')
  await pull.codex.thumbsUp()
  await pull.approve('rita')

  const replies: string[] = []
  const fetch = async (url: string, init: RequestInit) => {
    const response = await world.fetch(url, init)
    replies.push(await response.clone().text())
    return response
  }
  const connection = { apiUrl: 'https://api.github.com', fetch, now: () => now }
  const github = new GitHub(connection, { token: async () => world.userToken('owen') })
  const name = { owner: repo.owner, repo: repo.name }
  const read = await readPull(github, name, pull.number)
  const [reply = '', more] = replies
  if (more) throw new Error('The snapshot took more than one page')
  const gatherer = new Gatherer(github, new Lookups(() => now), name, pull.number)
  const known = { app: { id: APP_ID, login: 'clearhead[bot]' }, facts: [], lastValid: null }
  const { activePolicy, snapshot, found } = await gatherer.complete(read, known)
  const ledger: Ledger = {
    facts: found,
    passingSince: null,
    judged: 0,
    sharing: [],
    refusal: null,
    settings: { reviewRequests: false, model: false },
  }

  const judge = () => {
    const answer = JSON.parse(reply).data
    const lists: Lists = { posts: [], threads: [], events: [], checks: [] }
    addPage(lists, answer.repository.pullRequest)
    const live = liveOf(answer, answer.repository.pullRequest, lists, null)
    newFacts(live, found, now)
    const { files, commits } = snapshot
    return decide(activePolicy, { ...snapshot, ...live, files, commits }, ledger, now)
  }
  return { size, judge, bytes: reply.length, posts: snapshot.posts.length, costs: [] as number[] }
}

/** Milliseconds of this process's CPU for one call, garbage collection included. */
function cost(work: () => unknown, calls: number) {
  const before = process.cpuUsage()
  for (let call = 0; call < calls; call++) work()
  const { user, system } = process.cpuUsage(before)
  return (user + system) / 1000 / calls
}

export async function cpu(): Promise<Result> {
  const cases = [await prepare(1), await prepare(10)]
  for (let batch = -5; batch < 15; batch++) {
    for (const { size, judge, costs } of cases) {
      const ms = cost(judge, 200 / size)
      if (batch >= 0) costs.push(ms)
    }
  }
  const [typical = 0, tenfold = 0] = cases.map(({ costs }) => median(costs))
  return {
    rows: [
      {
        measure: 'CPU to parse a typical snapshot and decide',
        target: '≤ 2 ms; ten times the size costs at most 12×',
        figure: `${show(typical, 2)} ms; ${show(tenfold / typical, 1)}×`,
        met: typical <= 2 && tenfold <= 12 * typical,
      },
    ],
    detail: table(
      ['Size', 'Reply, kB', 'Reviews and comments', 'CPU, ms'],
      cases.map(({ size, bytes, posts, costs }) => [
        `${size}×`,
        bytes / 1000,
        posts,
        show(median(costs), 2),
      ]),
    ),
  }
}
