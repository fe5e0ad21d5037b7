import type {
  Evidence,
  EvidenceFinding,
  EvidenceHead,
  EvidenceSignal,
} from '../../core/decision.ts'
import { gatesWhere } from '../../core/gates/registry.ts'
import { short } from '../../text/words.ts'
import {
  type Explanation,
  explain,
  modelOf,
  modelProblem,
  sayOpinion,
  secondRead,
} from '../explain/judge.ts'
import { POLICY_NAMES, PullReader } from '../explain/reader.ts'
import { connectGitHub } from '../local/github.ts'
import { resolvePull } from '../local/target.ts'
import { EXIT, type Io, readInput } from '../terminal/io.ts'
import {
  gateLines,
  guardLines,
  hang,
  headline,
  paint,
  printJson,
  printParagraphs,
  type Style,
  scopeLines,
} from '../terminal/render.ts'

interface Options {
  repo?: string
  json?: boolean
  policy?: string
  secondRead?: boolean
}

/** Exits 0 whatever the state: this is an explanation, and no script should merge on it. */
export async function run(io: Io, options: Options, selector?: string) {
  const model = options.secondRead ? modelOf(io) : null
  if (options.secondRead && !model) {
    throw new Error(
      'The second read needs a model. Set MODEL_URL to an OpenAI-compatible address, and MODEL_NAME.',
    )
  }
  const policy = options.policy === undefined ? undefined : await readInput(io, options.policy)
  const pull = await resolvePull(io, selector, options.repo)
  const github = await connectGitHub(io)
  const read = await new PullReader(github, policy).read(pull)
  const answer = model ? await secondRead(github, model, read) : undefined
  const explanation = explain(read, answer)
  if (options.json) printJson(io, explanation)
  else print(io, explanation)
  if (answer && !answer.opinion) throw new Error(modelProblem(answer))
  return EXIT.ok
}

const HOLD_GATES = gatesWhere(({ passesOn }) => passesOn?.kind === 'hold')

function print(io: Io, explanation: Explanation): void {
  const { state, gates, evidence, assumptions, next, auto_merge: merge } = explanation
  const open = state !== 'merged' && state !== 'closed'
  const doubted = assumptions.flatMap((assumption) => assumption.gates)
  const caveat = doubted.some((id) => HOLD_GATES.includes(id))
    ? 'unless a hold stands (see below)'
    : 'on the assumptions below'
  const section = (title: string, note: string, lines: string[]) =>
    lines.length > 0 ? [`${paint(io, 'bold', title)}  ${paint(io, 'dim', note)}`, ...lines] : []

  printParagraphs(
    io,
    headline(io, explanation, open ? caveat : undefined),
    section(
      'Gates',
      `${open ? '' : 'as they stand now, '}by ${POLICY_NAMES[explanation.policy]}`,
      gateLines(io, gates, doubted),
    ),
    section(
      'Second read',
      'it counts only if the policy enables it',
      explanation.second_read ? [hang(io, '  ', sayOpinion(explanation.second_read))] : [],
    ),
    section('Guard', 'its changes to what judges it', guardLines(io, explanation)),
    section('Scopes', 'those that match', scopeLines(io, explanation.scopes)),
    section('Heads', 'oldest first, in UTC', timelineLines(io, evidence)),
    section(
      'Open findings',
      'most severe first',
      evidence.findings.map((finding) => findingLine(io, finding)),
    ),
    section(
      'Assumed',
      'with no ledger to ask; ? marks the gates in doubt',
      assumptions.map(({ gates, text }) => hang(io, gates.length > 0 ? '  ? ' : '  - ', text)),
    ),
    [
      state === 'cleared' && hang(io, 'Merge: ', merge.reason),
      next && hang(io, `${paint(io, 'bold', 'Next:')} `, next),
    ],
  )
}

function findingLine(io: Io, { severity, blocking, title, by, path }: EvidenceFinding): string {
  const lead = `  ${paint(io, blocking ? 'red' : 'yellow', severity.padEnd(8))}  `
  return hang(io, lead, `${title} (${by}${path ? `, ${path}` : ''})`)
}

// Each head in order, with the signals that belong to it.

const SIGNAL_STYLE: Record<EvidenceSignal['status'], Style> = {
  counted: 'green',
  stale: 'yellow',
  ambiguous: 'yellow',
  ignored: 'dim',
}
const OBJECTIONS: EvidenceSignal['kind'][] = ['changes-requested', 'findings', 'unavailable']

export function timelineLines(io: Io, { heads, signals }: Evidence): string[] {
  let day = ''
  /** A date is written only when it changes. */
  const clock = (at: string): string => {
    const date = at.slice(0, 10)
    const shown = date === day ? ' '.repeat(10) : date
    day = date
    return `  ${paint(io, 'dim', `${shown} ${at.slice(11, 19)}`)}`
  }
  const rail = paint(io, 'dim', '│')
  const margin = `${' '.repeat(23)}${rail}`

  return heads.flatMap((head, index) => {
    const current = index === heads.length - 1
    const name = paint(io, 'bold', `${current ? '●' : '○'} ${short(head.sha)}`)
    const story = `${arrival(head, heads[index - 1])}${current ? ' (the head)' : ''}`
    return [
      hang(io, `${clock(head.arrived_at)}  ${name}    `, story, margin),
      ...signals
        .filter((signal) => signal.head === index)
        .map(({ at, kind, status, note }) => {
          const against = status === 'counted' && OBJECTIONS.includes(kind)
          const word = paint(io, against ? 'red' : SIGNAL_STYLE[status], status.padEnd(9))
          return hang(io, `${clock(at)}  ${rail} ${word}  `, note, margin)
        }),
    ]
  })
}

function arrival(
  { sha, base, source, pushed_by, base_rewritten }: EvidenceHead,
  before?: EvidenceHead,
): string {
  if (base_rewritten) return `${base} was force-pushed`
  if (before?.sha === sha && before.base !== base) return `base changed to ${base}`
  if (source === 'first-sight') return 'first seen just now'
  return pushed_by ? `pushed by ${pushed_by}` : 'pushed'
}
