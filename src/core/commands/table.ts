/**
 * Every command: who may give it, what it does, its button and its line in the history. A comment and
 * a button both become a `PendingCommand`, and `rule` answers it.
 */

import type { Command, CommandName, CommandOf } from '../../text/command.ts'
import { count, list, short } from '../../text/words.ts'
import { mergeWaitsFor } from '../auto-merge.ts'
import type { GateContext } from '../context.ts'
import type { Decision, Gate, Status } from '../decision.ts'
import type { Need } from '../gates/gate.ts'
import { awaitingGuard } from '../gates/guard.ts'
import { awaitingPerson } from '../gates/person.ts'
import {
  anyWaitsFor,
  type GateId,
  gatesWhere,
  isWaivable,
  refusesOverride,
  waitsFor,
} from '../gates/registry.ts'
import type { Account } from '../inputs/account.ts'
import type { Freeze } from '../inputs/base.ts'
import type { Obstacle } from '../inputs/obstacle.ts'
import { commentCounts, isForThisHead, isLeftToPerson, takesComment } from '../merge-request.ts'
import type { Reason } from '../messages/gates/index.ts'
import type { Reply } from '../messages/replies.ts'
import { freezeMark, marksOf } from '../status/marks.ts'
import {
  approvalHelps,
  holdersOf,
  isAmong,
  reasonsOf,
  type Standing,
  sourcesIn,
} from '../status/people.ts'
import { holdingGates, isJudged } from '../status/status.ts'
import { OUTSIDERS_GET } from '../trust/outsiders.ts'
import { sameAccount } from '../trust/rules.ts'
import { sayOverride, sayStop } from './promises.ts'

/** A command that someone gave, in a comment or with a button. */
export interface PendingCommand {
  /** The key of the fact that will record it. */
  key: string
  at: number
  by: Account
  via: 'comment' | 'page'
  command: Command
  /** The head that the page showed. */
  shown?: string
  /** The marks of what the page showed as holding it. */
  marks?: string[]
}

/** What must be done besides storing the command. The pass does it, and may still refuse. */
export type Effect =
  /** A grant of no rounds revokes the one before it. */
  | { kind: 'grant'; login: string; rounds: number; hours: number }
  | { kind: 'spend-round' }
  | { kind: 'judge'; call: CommandOf<'judge'>['call'] }
  | { kind: 'revert'; reason: string }
  | { kind: 'freeze'; reason: string }
  | { kind: 'unfreeze'; keys: string[] }
  | { kind: 'retry' }

export interface Ruling {
  accepted: boolean
  reply: Reply
  effect?: Effect
  /** The keys of the obstacles that it releases. */
  lifted?: string[]
  /** It came from an outsider, who gets no reply. */
  silent?: boolean
}

/** Who is looking at a pull request's page. */
export interface Presser extends Standing {
  /** They hold a grant. */
  delegate?: boolean
  /** Someone holds a grant in this repository. */
  anyGrant?: boolean
  /** A revert of this pull request is open, or has merged. */
  reverted?: boolean
}

interface ButtonWords {
  title: string
  effect: string
  submit: string
  danger?: true
}

interface Case<N extends CommandName> {
  command: CommandOf<N>
  pending: PendingCommand
  c: GateContext
  decision: Decision
}

/** `rule` checks `needsOpen`, `boundToPage` and `who`, in that order, and then asks `answer`. */
interface Definition<N extends CommandName> {
  /** Its effect, in the words of the reference. */
  does: string
  /** Those whom `otherwise` accepts, in the words of the reference. */
  alsoFrom?: string
  /** It is refused once the pull request has merged or closed. */
  needsOpen?: true
  /** A press is refused if the head, or what holds it, is no longer what the page showed. */
  boundToPage?: true
  /** An owner's comment on their own pull request does not count as an owner's. Their button does. */
  who: 'writer' | 'owner'
  /** Any writer may give it, but from an owner it also lifts what others raised. */
  liftsOthers?: true
  /** Any writer may give it, but it is a person's decision, so the hook refuses it to agents. */
  personal?: true
  /** The answer to anyone else. Without it, or if it gives null, they are refused with `lack`. */
  otherwise?: (given: Case<N>, lack: Reply) => Ruling | null
  answer: (given: Case<N>) => Ruling
  /** It can only hold a pull request. So it overtakes a pass, and counts even if its comment is edited. */
  stopsMerge?: (command: CommandOf<N>) => boolean
  /** The gates whose status it can change. */
  moves?: GateId[]
  /** How `/clearhead help` lists it. */
  help: { writer?: string; owner?: string }
  /**
   * A button is offered to those whom `who` or `alsoFor` admits, while `helps` holds. `helps` is asked only
   * while the pull request is open, unless the button is `alsoWhenOver`.
   */
  button?: {
    /** Those whom `otherwise` accepts. */
    alsoFor?: (status: Status, who: Presser) => boolean
    helps: (status: Status, who: Presser) => boolean
    /** What must happen before `answer` would accept it. The page says that in place of the button. */
    first?: (status: Status) => Reply | null
    alsoWhenOver?: true
    /** It needs to know nothing of the pull request. */
    alsoWhenUnread?: true
    /** A row of the inbox leads to it when a gate waits for one of these. */
    answers?: Need[]
    words: (status: Status, head: string, who: Presser) => ButtonWords
  }
  /** Completes "rita …". A command with no line gets no receipt either. */
  history?: (command: CommandOf<N>, grantor?: string) => string
}

const refuse = (reply: Reply): Ruling => ({ accepted: false, reply })
const accept = (reply: Reply, effect?: Effect): Ruling => ({ accepted: true, reply, effect })

/** A page lists its buttons in this order. */
export const COMMANDS: { [N in CommandName]: Definition<N> } = {
  merge: {
    does: 'Asks Clearhead to do a merge that the policy leaves to a person, once every gate passes. It waives nothing, and a push or a change of base ends it. A comment counts only where `merge.rules` left the pull request out and a trusted person has approved this head; everything else needs the button. It needs an owner where the base may restrict who can push.',
    needsOpen: true,
    boundToPage: true,
    who: 'writer',
    personal: true,
    answer: ({ pending, c, decision }) => askToMerge(pending, c, decision),
    moves: ['mergeable', 'base'],
    help: { writer: '"merge"' },
    button: {
      helps: ({ auto_merge, evidence }, who) =>
        isLeftToPerson(auto_merge) && (who.owner || !evidence.restricted),
      answers: ['merge-request'],
      words: (_, head) => ({
        title: 'Merge',
        effect: 'Clearhead merges this commit once every gate passes. It waives nothing.',
        submit: `Merge ${head}`,
      }),
    },
    history: () => 'asked for the merge',
  },
  release: {
    does: 'Lifts the current holds, disagreements, judgements and objections from the second read, and obstacles that were removed the wrong way or inherited. It also ends the stop at a finished branch, a rebuttal, a critical finding that a bot took back, or CI that has gone silent. It adds no round.',
    alsoFrom:
      'a writer for their own hold. With the button, a writer can release any obstacle of their own',
    needsOpen: true,
    boundToPage: true,
    who: 'owner',
    otherwise: ({ pending, c, decision }) => releaseOwn(pending, c, decision),
    answer: ({ pending, decision }) => release(pending, decision.plan.obstacles),
    moves: [
      'ready',
      'labels',
      'hold',
      'body',
      'ci',
      'approval',
      'findings',
      'rounds',
      'second-read',
      'base',
    ],
    help: { writer: '"release" for your own hold', owner: '"release"' },
    button: {
      alsoFor: ({ evidence }, who) => who.writes && isAmong(evidence.sources ?? [], who),
      helps: ({ evidence }) => evidence.obstacles.length > 0,
      answers: [
        'release',
        'agreement',
        'withdrawal',
        'label-removal',
        'model',
        'findings',
        'checks',
        'base',
      ],
      words: ({ evidence }, head, who) => ({
        title: 'Release',
        effect: who.owner
          ? `Lifts ${list(evidence.obstacles)}. It adds no round.`
          : 'Lifts what you raised yourself. What others raised stays.',
        submit: `Release ${head}`,
      }),
    },
    history: () => 'released it',
  },

  round: {
    does: 'Allows one more review round. It does not make a review of an older commit count.',
    alsoFrom: 'a delegate',
    needsOpen: true,
    boundToPage: true,
    who: 'owner',
    otherwise: (_, lack) => ({ ...refuse(lack), effect: { kind: 'spend-round' } }),
    answer: () => accept({ code: 'round-added' }),
    moves: ['rounds'],
    help: { owner: '"round REASON"' },
    button: {
      alsoFor: (_, who) => !!who.delegate,
      helps: ({ evidence: { rounds } }) => rounds.used >= rounds.allowed,
      answers: ['round'],
      words: () => ({
        title: 'Add a round',
        effect: 'Allows one more review round. A new head still needs its own review.',
        submit: 'Add one round',
      }),
    },
    history: (_, grantor) => `added a review round${grantor ? `, under ${grantor}'s grant` : ''}`,
  },

  approve: {
    does: 'Counts as one independent approval of that commit by a person. It waives nothing.',
    needsOpen: true,
    boundToPage: true,
    who: 'owner',
    answer({ command, pending, c }) {
      const stale = staleness(pending, command.sha, c, 'approval')
      if (stale) return refuse(stale)
      if (!c.trust.provesPerson(pending)) return refuse({ code: 'approve-needs-button' })
      return accept({ code: 'approved', head: c.heads.current.sha })
    },
    // A person's approval also ends a bot's disputed critical finding, and what was lifted under its own login.
    moves: ['labels', 'hold', 'approval', 'external-review', 'findings', 'guard'],
    help: { owner: '"approve SHA"' },
    button: {
      helps: approvalHelps,
      answers: ['approval', 'outside-review', 'findings'],
      words: (_, head) => ({
        title: 'Approve',
        effect: 'Counts as one independent approval of this commit by a person. It waives nothing.',
        submit: `Approve ${head}`,
      }),
    },
    history: () => 'approved it',
  },

  override: {
    does: "Waives gates for that commit on the current base, and ends the wait for bots. Every review thread but an outsider's must be resolved first. It never lifts a hold, a blocking label, a blocking finding or GitHub's own rules. In `merge` mode Clearhead then merges, even if `merge.rules` or `merge.audited_decisions` would have left that to a person.",
    needsOpen: true,
    boundToPage: true,
    who: 'owner',
    answer: ({ command, pending, c, decision }) => override(pending, command.sha, c, decision),
    moves: gatesWhere((gate) => gate.override === 'waives' || gate.override === 'ends-wait'),
    help: { owner: '"override SHA REASON"' },
    button: {
      helps: ({ gates }) => !gates.some(refusesOverride) && gates.some(isWaivable),
      first: ({ evidence }) => openThreadsRefusal(evidence.open_threads),
      answers: ['approval', 'outside-review', 'model'],
      words: (status, head) => ({
        title: 'Override',
        effect: sayOverride(status),
        submit: `Override ${head}`,
        danger: true,
      }),
    },
    history: () => 'overrode the gates',
  },

  hold: {
    does: 'Stops the pull request from merging until the hold is released. An override does not lift a hold.',
    who: 'writer',
    otherwise: ({ c }) => refuse({ code: c.snapshot.pull.merged ? 'merged' : 'hold-needs-write' }),
    answer({ pending, c }) {
      const { merged } = c.snapshot.pull
      if (!merged) return accept({ code: c.policy.mode === 'observe' ? 'held-in-observe' : 'held' })
      return pending.at <= merged.at
        ? accept({ code: 'hold-too-late' })
        : refuse({ code: 'merged' })
    },
    stopsMerge: () => true,
    moves: ['hold'],
    help: { writer: '"hold [REASON]"' },
    button: {
      helps: (status, who) => !isAmong(holdersOf(status), who),
      alsoWhenUnread: true,
      words: (status) => ({
        title: 'Hold',
        effect: sayStop(
          status,
          'Clearhead does not clear it, not even by override, until you or an owner releases it.',
        ),
        submit: 'Hold this pull request',
      }),
    },
    history: () => 'put it on hold',
  },

  retry: {
    does: 'Puts this head back on the train after it failed or stalled there.',
    needsOpen: true,
    boundToPage: true,
    who: 'writer',
    answer: () => accept({ code: 'retrying' }, { kind: 'retry' }),
    help: { writer: '"retry"' },
    button: {
      helps: ({ gates }) => anyWaitsFor(gates, 'retry'),
      answers: ['retry'],
      words: (_, head) => ({
        title: 'Retry on the train',
        effect: 'Lets this commit go on the train again, unchanged.',
        submit: `Retry ${head}`,
      }),
    },
    history: () => 'let it go on the train again',
  },

  freeze: {
    does: "Stops every pull request from landing on this one's base, except by an owner's override.",
    who: 'writer',
    answer({ command: { reason }, c: { policy, snapshot } }) {
      const code = policy.mode === 'observe' ? 'frozen-in-observe' : 'base-frozen'
      return accept({ code, base: snapshot.pull.base }, { kind: 'freeze', reason })
    },
    stopsMerge: () => true,
    help: { writer: '"freeze [REASON]"' },
    button: {
      helps: ({ gates }) => !anyWaitsFor(gates, 'unfreeze'),
      words: (status) => ({
        title: `Freeze ${status.base}`,
        effect: sayStop(
          status,
          `Clearhead clears no pull request into ${status.base}, except by an owner's override, until it is unfrozen.`,
        ),
        submit: `Freeze ${status.base}`,
      }),
    },
    history: () => 'froze its base',
  },

  unfreeze: {
    does: 'Lifts the freeze that this person put on the base. From an owner, it lifts them all.',
    who: 'writer',
    liftsOthers: true,
    answer: ({ pending, c }) => unfreeze(pending, c),
    help: { writer: '"unfreeze" for your own freeze', owner: '"unfreeze"' },
    button: {
      helps: ({ gates }, who) =>
        gates.some(
          (gate) =>
            waitsFor(gate, 'unfreeze') &&
            (who.owner || isAmong(reasonsOf(gate).flatMap(sourcesIn), who)),
        ),
      answers: ['unfreeze'],
      words: ({ base }, _, who) => ({
        title: `Unfreeze ${base}`,
        effect: who.owner ? 'Lifts every freeze that this page shows.' : 'Lifts your own freeze.',
        submit: `Unfreeze ${base}`,
      }),
    },
    history: () => 'lifted a freeze of its base',
  },

  revert: {
    does: 'Opens a pull request that reverts the merge, and records the merge as a mistake. It opens no other unless that one was closed.',
    boundToPage: true,
    who: 'owner',
    answer({ command: { reason }, c: { snapshot, policy } }) {
      if (snapshot.pull.state !== 'merged') return refuse({ code: 'revert-needs-merge' })
      if (policy.mode === 'observe') return refuse({ code: 'revert-in-observe' })
      return accept({ code: 'reverting' }, { kind: 'revert', reason })
    },
    help: { owner: '"revert REASON"' },
    button: {
      helps: ({ state, mode }, who) => state === 'merged' && mode !== 'observe' && !who.reverted,
      alsoWhenOver: true,
      words: () => ({
        title: 'Revert',
        effect: 'Opens a pull request that undoes this one.',
        submit: 'Open a revert',
        danger: true,
      }),
    },
    history: () => 'opened a revert',
  },

  judge: {
    does: 'Records what the owner thinks should happen to this head, for the metrics and `merge.audited_decisions`. `changes` and `close` also hold it, until a push makes the change differ, that owner judges `merge`, or an owner releases it.',
    boundToPage: true,
    who: 'owner',
    answer: ({ command: { call }, c }) =>
      accept({ code: 'judged', head: c.heads.current.sha, call }, { kind: 'judge', call }),
    stopsMerge: ({ call }) => call !== 'merge',
    moves: ['hold'],
    help: { owner: '"judge merge", "judge changes", "judge close"' },
    button: {
      helps: () => true,
      alsoWhenOver: true,
      words: (_, head) => ({
        title: 'Judge',
        effect:
          'Records your own call, to measure the rules against. "changes" and "close" also hold this change.',
        submit: `Record for ${head}`,
      }),
    },
    history: ({ call }) => `judged that the right call is "${call}"`,
  },

  delegate: {
    does: 'Lets that collaborator or App add N review rounds in this repository during the next H hours. A new grant replaces the old one, and the delegate cannot pass it on.',
    boundToPage: true,
    who: 'owner',
    answer: ({ command }) =>
      accept({ code: 'delegated', ...command }, { kind: 'grant', ...command }),
    help: { owner: '"delegate LOGIN rounds=N hours=H"' },
    button: {
      helps: () => true,
      words: () => ({
        title: 'Delegate rounds',
        effect: 'Lets someone add review rounds anywhere in this repository, for a time.',
        submit: 'Grant',
      }),
    },
    history: ({ login, rounds, hours }) =>
      `let ${login} add ${count(rounds, 'round')} within ${count(hours, 'hour')}`,
  },

  revoke: {
    does: "Ends that account's grant of rounds. Rounds already added stay.",
    boundToPage: true,
    who: 'owner',
    answer: ({ command: { login } }) =>
      accept({ code: 'revoked', login }, { kind: 'grant', login, rounds: 0, hours: 0 }),
    help: { owner: '"revoke LOGIN"' },
    button: {
      helps: (_, who) => !!who.anyGrant,
      alsoWhenOver: true,
      words: () => ({
        title: 'Revoke a grant',
        effect: 'Ends a grant now. Rounds already added stay.',
        submit: 'Revoke',
      }),
    },
    history: ({ login }) => `revoked ${login}'s grant`,
  },

  status: {
    does: 'Replies with what holds the pull request.',
    alsoFrom: 'the author',
    who: 'writer',
    otherwise: (given, lack) => forAuthor(given, lack, statusReply(given.decision)),
    answer: ({ decision }) => accept(statusReply(decision)),
    help: { writer: '"status"' },
  },

  help: {
    does: 'Replies with the list of commands.',
    alsoFrom: 'the author',
    who: 'writer',
    otherwise: (given, lack) => forAuthor(given, lack, helpReply()),
    answer: () => accept(helpReply()),
    help: { writer: '"help"' },
  },
}

const NAMES = Object.keys(COMMANDS) as CommandName[]

/** The compiler cannot see that a command and the definition under its name belong together. */
function definitionOf(name: CommandName): Definition<CommandName> {
  return COMMANDS[name] as unknown as Definition<CommandName>
}

function withDefinition(command: Command | undefined) {
  if (!command || command.name === 'invalid') return undefined
  return { ...definitionOf(command.name), command: command as CommandOf<CommandName> }
}

export function rule(pending: PendingCommand, c: GateContext, decision: Decision): Ruling {
  const writes = c.trust.may('hold', pending.by)
  if (pending.command.name === 'invalid')
    return { ...refuse({ code: 'usage', usage: pending.command.usage }), silent: !writes }
  const { needsOpen, boundToPage, who, otherwise, answer } = definitionOf(pending.command.name)
  const given = { command: pending.command as CommandOf<CommandName>, pending, c, decision }

  const { state } = c.snapshot.pull
  if (needsOpen && state !== 'open') return refuse({ code: state })
  const change = boundToPage && changeSincePage(pending, c, decision)
  if (change) return refuse(change)
  const notWriter = writes ? null : ({ code: 'needs-write' } as const)
  const lack = who === 'owner' ? lackOfAuthority(pending, c) : notWriter
  return lack ? (otherwise?.(given, lack) ?? refuse(lack)) : answer(given)
}

/** The commands that use an owner's authority. */
export const OWNERS_COMMANDS = NAMES.filter(
  (name) => COMMANDS[name].who === 'owner' || COMMANDS[name].liftsOthers,
)

export const PERSONAL_COMMANDS = NAMES.filter((name) => COMMANDS[name].personal)

export function stopsMerge(command: Command | undefined): boolean {
  const one = withDefinition(command)
  return !!one?.stopsMerge?.(one.command)
}

export function gatesMovedBy(command: Command): GateId[] {
  return withDefinition(command)?.moves ?? []
}

/** What an accepted command did, such as "put it on hold". Undefined for one that leaves no record. */
export function historyOf(command: Command, grantor?: string): string | undefined {
  const one = withDefinition(command)
  return one?.history?.(one.command, grantor)
}

/** A button that would help this person. With `first`, it would be refused for that reason. */
export interface Offer extends ButtonWords {
  name: CommandName
  first: Reply | null
}

export function offersFor(stored: Status, who: Presser): Offer[] {
  const over = stored.state === 'merged' || stored.state === 'closed'
  // While Clearhead cannot work, a gate that passed is shown as waiting, and no button helps it.
  const status = { ...stored, gates: stored.gates.filter(isJudged) }
  const unread = mergeWaitsFor(status.auto_merge, 'first-read')
  return NAMES.flatMap((name) => {
    const { button, who: needed } = definitionOf(name)
    if (!button || (over && !button.alsoWhenOver) || (unread && !button.alsoWhenUnread)) return []
    const may = (needed === 'owner' ? who.owner : who.writes) || button.alsoFor?.(status, who)
    if (!may || !button.helps(status, who)) return []
    const words = button.words(status, short(status.head.sha), who)
    return { name, first: button.first?.(status) ?? null, ...words }
  })
}

/** The button with which this person can move that gate. */
export function offerAt(gate: Gate, status: Status, who: Presser): Offer | undefined {
  return offersFor(status, who).find(
    ({ name, first }) =>
      !first &&
      waitsFor(gate, ...(definitionOf(name).button?.answers ?? [])) &&
      // An override is the way on only where nobody else can act, and GitHub would then merge.
      (name !== 'override' || (gate.actor === 'owner' && !status.evidence.github?.reviews_unmet)),
  )
}

export function hasButton(name: CommandName): boolean {
  return !!definitionOf(name).button
}

function openThreadsRefusal(threads: number): Reply | null {
  return threads > 0 ? { code: 'override-open-threads', threads } : null
}

function helpReply(): Reply {
  const lines = NAMES.map((name) => COMMANDS[name].help)
  return {
    code: 'help',
    writers: lines.flatMap(({ writer }) => writer ?? []),
    owners: lines.flatMap(({ owner }) => owner ?? []),
  }
}

function statusReply({ state, actor, gates, head }: Decision): Reply {
  const steps = actor
    ? holdingGates(gates).map(({ id, reason, next }) => ({ id, reason, next }))
    : []
  return { code: 'status', standing: state, actor, head: head.sha, steps }
}

/** An author with no write access gets a few answers, and any other outsider none. */
function forAuthor(
  { pending: { by }, c }: Pick<Case<CommandName>, 'pending' | 'c'>,
  lack: Reply,
  reply: Reply,
): Ruling {
  const answered = c.commands.filter((earlier) => earlier.by.id === by.id).length
  const may = c.trust.wrote(by) && answered < OUTSIDERS_GET.answers
  return may ? accept(reply) : { ...refuse(lack), silent: true }
}

/** What is different from the page on which a button was pressed. */
function changeSincePage(
  { shown, marks }: PendingCommand,
  c: GateContext,
  decision: Decision,
): Reply | null {
  if (!shown) return null
  const head = c.heads.current.sha
  if (shown !== head) return { code: 'page-head-moved', shown, head }
  // A press that the first release stored has no marks.
  if (!marks || c.snapshot.pull.merged) return null
  const changes = marksOf(c.snapshot, decision.gates, decision.plan.obstacles)
    .filter(({ mark }) => !marks.includes(mark))
    .map(({ change }) => change)
  return changes.length > 0 ? { code: 'page-outdated', changes } : null
}

/** No agent can reach a signed-in page, so there it is enough to be an owner. */
function lackOfAuthority(
  { by, via, command }: PendingCommand,
  { trust }: GateContext,
): Reply | null {
  if (!trust.isOwner(by)) return { code: 'not-owner', by: by.login, command: command.name }
  const doubt = via === 'comment' && trust.doubt(by)
  return doubt ? { code: 'doubted', by: by.login, doubt } : null
}

/**
 * On the page, a source can release any obstacle of theirs. A comment releases only a hold, and not an
 * owner's on their own pull request, which may be meant for the agent that shares their login.
 */
function releaseOwn(
  pending: PendingCommand,
  { trust }: GateContext,
  { plan }: Decision,
): Ruling | null {
  const { by, via } = pending
  const doubted = trust.isOwner(by) && trust.onAuthorsSide(by)
  const own = plan.obstacles.filter(({ source, name }) =>
    via === 'page'
      ? source && sameAccount(by, source)
      : name.code === 'hold' && !doubted && trust.may('release-own-hold', by, source),
  )
  if (own.length === 0 || !trust.may('hold', by)) return null
  const ruling = release(pending, own)
  const provisional = ruling.accepted && via === 'comment' && trust.isSelfLift(by, by)
  return provisional ? { ...ruling, reply: { code: 'release-awaits-person' } } : ruling
}

function release({ at }: PendingCommand, obstacles: Obstacle[]): Ruling {
  const standing = obstacles.filter((obstacle) => obstacle.at <= at)
  if (standing.length === 0) return refuse({ code: 'nothing-to-release' })
  const reply: Reply = { code: 'released', obstacles: standing.map(({ name }) => name) }
  return { ...accept(reply), lifted: standing.map(({ key }) => key) }
}

/** A comment never lifts, as its source, a freeze from the page: an agent may share the login. */
function unfreeze(pending: PendingCommand, c: GateContext): Ruling {
  const { base } = c.snapshot.pull
  const standing = c.ledger.base?.freezes ?? []
  if (standing.length === 0) return refuse({ code: 'nothing-to-unfreeze', base })
  const asOwner = !lackOfAuthority(pending, c)
  const isOwn = ({ via, by, byId }: Freeze): boolean => {
    const source = { id: byId ?? 0, login: by }
    if (pending.via === 'page') return via !== 'api' && sameAccount(pending.by, source)
    const own = via === 'comment' && c.trust.may('release-own-hold', pending.by, source)
    return own && !c.trust.isSelfLift(pending.by, source)
  }
  // A button lifts only what its page showed. GitHub dates a comment in whole seconds.
  const wasSeen = (one: Freeze): boolean =>
    pending.marks ? pending.marks.includes(freezeMark(one)) : one.at < pending.at + 1000
  const lifted = standing.filter((one) => wasSeen(one) && (asOwner || isOwn(one)))
  if (lifted.length === 0 && !standing.some(wasSeen) && pending.marks)
    return refuse({ code: 'page-outdated', changes: [{ code: 'freeze' }] })
  const others = standing.filter((one) => !lifted.includes(one)).map(({ by }) => by)
  if (lifted.length === 0) return refuse({ code: 'not-your-freeze', base, others })
  const keys = lifted.map(({ key }) => key)
  return accept({ code: 'unfrozen', base, others }, { kind: 'unfreeze', keys })
}

function askToMerge(pending: PendingCommand, c: GateContext, { auto_merge }: Decision): Ruling {
  const { restricted, pull } = c.snapshot
  const { eligible, reason } = auto_merge
  const { head, base } = pull
  // An App that wrote the change may give a writer's other commands.
  if (!c.trust.canWrite(pending.by)) return refuse({ code: 'needs-write' })
  if (eligible) return refuse({ code: 'merge-not-needed', reason })
  if (!isLeftToPerson(auto_merge)) return refuse({ code: 'merge-not-possible', reason })
  if (restricted && !c.trust.isOwner(pending.by))
    return refuse({ code: 'merge-needs-owner', base, hidden: restricted === 'hidden' })
  const lack = restricted && lackOfAuthority(pending, c)
  if (lack) return refuse(lack)
  if (!isForThisHead(c, pending, head)) return refuse({ code: 'merge-head-moved', head })
  if (pending.via === 'page' || commentCounts(c, auto_merge))
    return accept({ code: 'merge-asked', head })
  if (!takesComment(auto_merge)) return refuse({ code: 'merge-needs-button', reason })
  return accept({ code: 'merge-awaits-person', head })
}

function override(
  pending: PendingCommand,
  sha: string,
  c: GateContext,
  { gates }: Decision,
): Ruling {
  const early = staleness(pending, sha, c, 'override') ?? openThreadsRefusal(c.openThreads)
  if (early) return refuse(early)
  const firm = gates.find(refusesOverride)
  if (firm) return refuse({ code: 'override-not-possible', id: firm.id, reason: firm.reason })

  const personal: Partial<Record<GateId, Reason | null>> = c.trust.provesPerson(pending)
    ? {}
    : { approval: awaitingPerson(c)?.reason, guard: awaitingGuard(c) }
  const kept = personal.approval ?? personal.guard ?? null
  const waived = gates.filter(isWaivable).filter(({ id }) => !personal[id])
  return accept({ code: 'overridden', head: c.heads.current.sha, waived, kept })
}

/** Why a command that names a commit is not for the current head, if it is not. */
function staleness(
  { at }: PendingCommand,
  sha: string,
  { heads, now }: GateContext,
  act: 'approval' | 'override',
): Reply | null {
  const { current, retargetedAt } = heads
  if (heads.named(sha, now)?.sha !== current.sha)
    return { code: 'other-commit', act, sha, head: current.sha }
  return at <= retargetedAt ? { code: 'retargeted', act } : null
}
