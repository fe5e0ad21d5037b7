import { merging, times } from '../../e2e/operation/support.ts'
import { MINUTE, type Result, show } from '../figures.ts'
import { peakHeap } from '../inspector.ts'
import { type MeteredRig, metered } from '../rig.ts'

const TEXT = 'nit: this name could say what it holds, as the one in the caller does. '.repeat(7)

async function open({ world }: MeteredRig, comments: number) {
  const repo = await world.repo({ policy: merging({ settle_seconds: 10 }) })
  return repo.quietly(async () => {
    const files = times(3000, (i) => `packages/part-${i % 60}/src/module-${i}.ts`)
    const pull = await repo.open({ files, ci: 'green' })
    for (let review = 0; review < 20; review++) {
      await pull.review('sam', { threads: times(50, (i) => ({ body: TEXT, path: files[i] })) })
    }
    for (let i = 0; i < comments; i++) await pull.comment('sam', TEXT)
    return pull
  })
}

async function measure(rig: MeteredRig): Promise<Result> {
  const [pull, beyond] = [await open(rig, 1000), await open(rig, 1501)]
  await rig.take()
  const peak = await peakHeap(rig.worker.miniflare, async () => {
    for (const one of [pull, beyond]) {
      await one.approve('rita')
      await rig.pass(MINUTE)
    }
  })

  const invocations = await rig.take()
  const most = (key: 'subrequests' | 'queries') => Math.max(...invocations.map((i) => i[key] ?? 0))
  const status = await beyond.stored()
  const reason = status?.gates.find((gate) => gate.status === 'fail')?.reason
  const refused = status?.state === 'blocked' && beyond.mergeCalls.length === 0
  const merged = pull.merges.length === 1
  return {
    rows: [
      {
        measure: '3,000 files, 1,000 threads, 1,000 comments',
        target: '≤ 50 subrequests an invocation, ≤ 128 MB; a clear refusal beyond the limits',
        figure: `${most('subrequests')} subrequests, ${show(peak)} MB; ${refused ? '' : 'not '}refused`,
        met: merged && refused && most('subrequests') <= 50 && peak <= 128,
      },
    ],
    detail:
      `It ${merged ? 'merged' : 'did not merge'} after ${pull.repo.requests.length} GitHub requests. ` +
      `No invocation made more than ${most('queries')} D1 queries. ` +
      `With 1,501 comments it was ${status?.state}: "${reason}"`,
  }
}

export const large = () => metered(measure, { inspector: true })
