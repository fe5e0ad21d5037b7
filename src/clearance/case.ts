/** Works out once what several gates need: the heads, who is who, and what each signal counts for. */
import type { Policy } from '../policy/index.ts'
import { type BotStanding, botStandings } from './bots.ts'
import type { Governing } from './decision.ts'
import { isRoutineUpdate } from './dependabot.ts'
import { type FactOf, factsOf, type Ledger } from './facts.ts'
import { Heads } from './heads.ts'
import { type LaneCause, laneCause } from './lane.ts'
import { type OpenFinding, openFindings, Threads } from './open-findings.ts'
import { type Opinions, opinionsOf } from './opinions.ts'
import { People } from './people.ts'
import { type Finding, raisedFindings } from './raised.ts'
import { type PostRecord, recordsOf } from './records.ts'
import type { Snapshot } from './snapshot.ts'

export interface Case extends Opinions {
  policy: Policy
  policyProblem: string | null
  snapshot: Snapshot
  ledger: Ledger
  now: number
  heads: Heads
  people: People
  trust: People
  records: Map<string, PostRecord>
  /** The commands that were obeyed. */
  commands: FactOf<'command'>[]
  /** The keys of the obstacles that an owner lifted. */
  released: Set<string>
  raised: Finding[]
  open: OpenFinding[]
  threads: Threads
  openThreads: number
  bots: BotStanding[]
  external: LaneCause | null
  /** A Dependabot update that needs no description and no review. */
  routine: boolean
  /** An owner's override of this head. */
  override: FactOf<'command'> | null
}

export function caseOf(
  { policy, problem }: Governing,
  snapshot: Snapshot,
  ledger: Ledger,
  now: number,
): Case {
  const { facts } = ledger
  const heads = new Heads(snapshot, facts, now)
  const people = new People(policy, snapshot, facts, heads)
  const records = recordsOf(snapshot, facts)
  const commands = factsOf(facts, 'command').filter((fact) => fact.accepted)
  const released = new Set(commands.flatMap((fact) => fact.lifted ?? []))
  const known = { policy, snapshot, ledger, now, heads, people, records, released }

  const raised = raisedFindings(known)
  const opinions = opinionsOf(known)
  const bots = botStandings(policy, { ...known, raised })
  const signals = [...opinions.signals, ...bots.flatMap((bot) => bot.signals)]
  const threads = new Threads(known)
  const override = commands.findLast(
    ({ command, sha, at }) =>
      command.name === 'override' && sha === heads.current.sha && at > heads.retargetedAt,
  )
  return {
    ...known,
    ...opinions,
    trust: people,
    policyProblem: problem,
    commands,
    raised,
    signals,
    open: openFindings({ ...known, raised, signals }, threads),
    threads,
    openThreads: snapshot.threads.filter((thread) => !thread.resolved).length,
    bots,
    external: laneCause(policy, snapshot, people),
    routine: isRoutineUpdate(policy, snapshot, facts, heads, people),
    override: override ?? null,
  }
}
