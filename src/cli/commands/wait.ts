import { setTimeout as sleep } from 'node:timers/promises'
import type { Status } from '../../core/decision.ts'
import { git } from '../local/git.ts'
import { resolvePull } from '../local/target.ts'
import { ApiError, connect } from '../server/api.ts'
import { EXIT, type Io, STATE_EXIT } from '../terminal/io.ts'
import { holdingGates, printJson, printStatus, safe } from '../terminal/render.ts'

const POLL_SECONDS = 50
const FIRST_PAUSE_MS = 250
const LONGEST_PAUSE_MS = 15_000

interface Options {
  repo?: string
  json?: boolean
  timeout: number
  myTurn?: boolean
}

export async function run(io: Io, options: Options, selector?: string) {
  const deadline = Date.now() + options.timeout * 1000
  const left = () => Math.max(0, deadline - Date.now())
  const api = await connect(io)
  const pull = await resolvePull(io, selector, options.repo)
  const print = options.json ? printJson : printStatus

  let last: Status | undefined
  /** Why `last` cannot be relied on. Until it can, only a fresh look at GitHub will do. */
  let doubt: string | null = null
  let shown = ''
  let pause = FIRST_PAUSE_MS

  do {
    const before = last
    try {
      last =
        last && !doubt
          ? await api.changed(pull, last, Math.min(POLL_SECONDS, Math.ceil(left() / 1000)))
          : await api.refresh(pull, Math.min(60_000, left() + 5000))
      doubt = await doubtAbout(last, selector ? null : io)
      const mine = options.myTurn && last.actor === 'author'
      if (!doubt && (mine || last.state !== 'waiting')) {
        print(io, last)
        return mine && last.state !== 'cleared' ? EXIT.blocked : STATE_EXIT[last.state]
      }
    } catch (error) {
      if (!(error instanceof ApiError && error.temporary)) throw error
      doubt = error.message
    }

    const news = doubt ?? (last ? progress(last) : '')
    if (news !== shown) io.err(`${safe(news)}\n`)
    shown = news

    if (!doubt) pause = FIRST_PAUSE_MS
    if (doubt || last?.revision === before?.revision) await sleep(Math.min(pause, left()))
    if (doubt) pause = Math.min(pause * 2, LONGEST_PAUSE_MS)
  } while (left() > 0)

  if (doubt || !last) throw new Error(`No reliable answer after ${options.timeout} s. ${doubt}`)
  print(io, last)
  io.err(`Still waiting after ${options.timeout} s.\n`)
  return EXIT.waiting
}

/** `clone` is where the pull request's branch is checked out, if it is. */
async function doubtAbout(status: Status, clone: Io | null): Promise<string | null> {
  if (status.state === 'merged') return null
  if (status.problem) return `Clearhead cannot work right now: ${status.problem}`
  if (!clone || !status.head || status.state === 'closed') return null

  // For some seconds after a push, GitHub itself still gives the pull request's previous head.
  const pushed = await git(clone, 'rev-parse', '--verify', '--quiet', '@{push}')
  if (!pushed || pushed === status.head.sha) return null
  const earlier = await git(clone, 'rev-list', '--walk-reflogs', '--max-count=20', '@{push}')
  const isBehind = earlier?.split('\n').includes(status.head.sha)
  return isBehind ? `GitHub does not show the pushed commit ${pushed.slice(0, 7)} yet.` : null
}

function progress(status: Status): string {
  const gates = holdingGates(status).map((gate) => gate.id)
  const head = status.head?.sha.slice(0, 7) ?? `#${status.number}`
  return `${head} is waiting for ${gates.join(', ') || 'a decision'}. ${status.next ?? ''}`
}
