import { FILES, judgeHead } from '../../demo/agent.ts'
import { API_TOKEN } from '../../harness/base-worker.ts'
import { MINUTE, type Result, table } from '../figures.ts'
import { type MeteredRig, metered } from '../rig.ts'
import { nameOf } from './requests.ts'

/** Two findings and a red check, read when every cached lookup has expired. */
async function requestsFor({ world, worker, pass }: MeteredRig, secret: boolean, login?: string) {
  const policy = { mode: 'merge', bots: { codex: { role: 'blocks' } } }
  const repo = await world.repo({ policy, private: secret })
  const pull = await repo.open({ files: FILES })
  await pass(MINUTE)
  await judgeHead(pull)
  await pass(15 * MINUTE)

  const headers = { authorization: `Bearer ${login ? world.userToken(login) : API_TOKEN}` }
  const before = world.requests.length
  const brief = await (await worker.fetch(`${pull.apiPath}/brief`, { headers })).json()
  if (brief.findings?.length !== 2 || brief.checks[0]?.annotations.length !== 1)
    throw new Error(`The brief is not whole: ${JSON.stringify(brief)}`)
  return world.requests.slice(before).map(nameOf)
}

export function brief(): Promise<Result> {
  return metered(async (rig) => {
    const callers = Object.entries({
      '`API_TOKEN`': await requestsFor(rig, true),
      "A writer's token, public repository": await requestsFor(rig, false, 'alice'),
      "A writer's token, private repository": await requestsFor(rig, true, 'alice'),
      "A stranger's token": await requestsFor(rig, false, 'stranger'),
    })
    const logs = callers.map(([, calls]) => calls.filter((call) => call.endsWith('/logs')).length)
    const counts = callers.map(([, calls], i) => calls.length - logs[i])
    const [most, forLog] = [Math.max(...counts), Math.max(...logs)]
    return {
      rows: [
        {
          measure: 'GitHub requests for one brief',
          target: "≤ 3, and ≤ 2 for a failed job's log",
          figure: `${counts[0]} with \`API_TOKEN\`, at most ${most} with a GitHub token, and ${forLog} for the log`,
          met: most <= 3 && forLog <= 2,
        },
      ],
      detail: table(
        ['Caller', 'Requests', "Of those, the brief's query"],
        callers.map(([name, calls]) => [
          name,
          calls.length,
          calls.filter((call) => call === 'Brief').length,
        ]),
      ),
    }
  })
}
