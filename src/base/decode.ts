/** Opens what earlier versions stored: one batch at a time, under the names of that time. */
import { demandsOf } from './plan/line.ts'
import {
  type BaseState,
  type Entry,
  emptyState,
  type Member,
  type MergeCall,
  NO_DEMANDS,
  type Run,
} from './plan/state.ts'

type Core = Omit<BaseState, 'entries'>
type Known = NonNullable<Core['known']>

interface OldBatch {
  /** 0 for a turn to land without the train. */
  id: number
  phase: 'boarding' | 'building' | 'testing' | 'passed' | 'rereading' | 'landing'
  since: number
  members: Member[]
  landed: number
  tip: string
  before?: string
  commit?: string
  published?: true
}

interface OldCore extends Partial<Omit<Core, 'known' | 'call' | 'branches'>> {
  known: Omit<Known, 'parallel' | 'timeout' | 'longLived'> | null
  marks: Core['heads']
  batches: number
  batch: OldBatch | null
  call: (Omit<MergeCall, 'run'> & { batch: number }) | null
  branches: (Omit<Core['branches'][number], 'run'> & { batch: number })[]
}

export type StoredCore = Core | OldCore

export function decodeState(
  stored: StoredCore | undefined,
  entries: Map<number, Entry>,
): BaseState {
  if (!stored || !('batches' in stored)) return { ...emptyState(), ...stored, entries }
  const { known, marks, batches, batch, call, branches, ...same } = stored
  const state: BaseState = {
    ...emptyState(),
    ...same,
    entries,
    // The next read brings the real values.
    known: known && { ...known, parallel: 1, timeout: 0, longLived: true },
    heads: marks,
    runCount: batches,
    call: call && { ...call, run: call.batch },
    branches: branches.map(({ batch: run, ...branch }) => ({ ...branch, run })),
    tip: {
      sha: batch?.tip ?? known?.tip ?? '',
      earlier: batch?.before ? [batch.before] : [],
      since: batch?.since ?? 0,
    },
  }
  if (batch && batch.phase !== 'boarding' && batch.phase !== 'building') resume(state, batch)
  return state
}

function resume(state: BaseState, batch: OldBatch): void {
  const { id, phase, since, landed, commit, published } = batch
  const members = batch.members.slice(landed)
  if (phase === 'rereading' || phase === 'landing')
    state.landing = { run: id, phase, since, members: [...members] }
  if (id === 0) return
  state.train.members = members.map((member) =>
    state.entries.get(member.number)?.alone ? { ...member, alone: true } : member,
  )
  const run: Run = {
    id,
    length: members.length,
    members: batch.members.map(({ number, head }) => ({ number, head })),
    phase: phase === 'testing' ? phase : 'passed',
    since,
    commit,
    tree: members.at(-1)?.tree,
    published,
    demands: NO_DEMANDS,
    ...(landed > 0 && { begun: true }),
  }
  state.train.runs = [{ ...run, demands: demandsOf(state, run) }]
  if (landed > 0) state.untestedTip = batch.tip
}
