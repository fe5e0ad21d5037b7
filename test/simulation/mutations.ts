// Safeguards that can be cut out of the bundle, to show that the simulation misses none of them.
// Each cut is a piece of code, and what takes its place. `kind` is the kind of history that notices.
import { readFileSync, writeFileSync } from 'node:fs'
import type { Kind } from './history.ts'

export const MUTATIONS = {
  'one-fixer-call': {
    kind: 'loop',
    cuts: [['await writer.save(...(marked.alongside ?? []))', '']],
  },
  'stored-outbox': {
    kind: 'loop',
    cuts: [
      ['stored ?? { pending: [], known: [] }', '({ pending: [], known: stored?.known ?? [] })'],
    ],
  },
  'sha-pin': {
    kind: 'ordinary',
    cuts: [
      ['{ ...this.#pull, sha, merge_method: method }', '{ ...this.#pull, merge_method: method }'],
    ],
  },
  'last-read': {
    kind: 'ordinary',
    cuts: [['const live = await pass.readLive()', 'const { live } = first']],
  },
  'stored-intent': {
    kind: 'ordinary',
    cuts: [["await storage.put('intent', traits.intentOf(write))", '']],
  },
  'outdated-pass': {
    kind: 'ordinary',
    cuts: [['running.overtaken || (overtakes &&', 'running.overtaken || (false &&']],
  },
  'quiet-head': {
    kind: 'ordinary',
    cuts: [['if (quietAt(oldestCovered, at, heads, history) > at) {', 'if (false) {']],
  },
  'thumb-remembered': { kind: 'ordinary', cuts: [['...thumbFacts(seen)', '...[]']] },
  'thumb-ends-one': {
    kind: 'ordinary',
    cuts: [
      [
        'known.endings.push({ sha: head.sha, at })',
        'known.endings.push({ sha: head.sha, at }, { sha: head.sha, at })',
      ],
    ],
  },
  'thumb-counted': {
    kind: 'ordinary',
    cuts: [['if (certain && ended.length', 'if (ended.length']],
  },
  'thumb-beside-findings': { kind: 'ordinary', cuts: [['&& !besideFindings', '']] },
  'thumb-before-comment': {
    kind: 'ordinary',
    cuts: [
      [
        'textSignal(name, record, findings, history, context)',
        'textSignal(name, record, findings, thumbHistory, context)',
      ],
    ],
  },
  'ask-again': {
    kind: 'ordinary',
    cuts: [['(knowsHow && !c.trust.authorIsOutsider && needsAskingAgain(c, bot))', 'false']],
  },
  'stand-in-outage': {
    kind: 'ordinary',
    cuts: [["bot && first.state === 'unavailable' ?", 'bot && !first.answered ?']],
  },
  'stand-in-side': {
    kind: 'ordinary',
    cuts: [['if (!c.trust.mayClear(standIn.name))', 'if (false)']],
  },
  'stand-in-pause': {
    kind: 'ordinary',
    cuts: [
      ['(pause && !isTrusted(pause.by, c)) ||', ''],
      [
        'first.outage?.notice === null ? heads.oldestCovered.at',
        'first.outage?.notice === null ? Infinity',
      ],
    ],
  },
  'stand-in-dictated': {
    kind: 'ordinary',
    cuts: [['if (isInstructed(first, doubtful, c))', 'if (false)']],
  },
  'stand-in-flood': {
    kind: 'ordinary',
    cuts: [['if (isFlooded(first, doubtful, c))', 'if (false)']],
  },
  'stand-in-asked': { kind: 'ordinary', cuts: [['hadItsChance(first, c) ? null', 'true ? null']] },
  'stand-in-findings': { kind: 'ordinary', cuts: [['|| this.#standIns.has(bot)', '']] },
  'stand-in-remembered': {
    kind: 'ordinary',
    cuts: [["standIns: factsOf(c.ledger.facts, 'stand-in'),", '']],
  },
  'same-bytes-before': {
    kind: 'ordinary',
    cuts: [['before === (await fingerprint(reader, b.mergeBase, to))', 'true']],
  },
  'contested-thread': {
    kind: 'ordinary',
    cuts: [
      ["return post.kind === 'inline' ? !isOwnText(post) : versions.some(objects)", 'return false'],
    ],
  },
  sweep: {
    kind: 'ordinary',
    cuts: [['await findChanged(this.#services.db, pages)', '[]']],
  },
  'grant-count': {
    kind: 'ordinary',
    cuts: [['rounds > (select count(*) from spends where grant_id = latest.id)', 'rounds > 0']],
  },
  'lifter-list': {
    kind: 'hostile',
    cuts: [
      [
        'return app && this.listed(authority.apps, account) && !this.onAuthorsSide(account)',
        'return app && !this.onAuthorsSide(account)',
      ],
    ],
  },
  'scope-old-name': {
    kind: 'hostile',
    cuts: [
      ['new PathIndex(files.flatMap(pathsOf))', 'new PathIndex(files.map(({ path }) => path))'],
    ],
  },
  'scope-kept-label': {
    kind: 'hostile',
    cuts: [['keptLabels: keptLabels(inputs),', 'keptLabels: [],']],
  },
  'waiver-own-pushes': {
    kind: 'hostile',
    cuts: [["if (other) return { code: 'foreign-push', by: other.login }", '']],
  },
  'waiver-retarget': {
    kind: 'hostile',
    cuts: [["return { code: 'retargeted' }", 'void 0']],
  },
  'exception-label': {
    kind: 'hostile',
    cuts: [['isVouchedFor: (label) => isVouchedFor(label, inputs),', 'isVouchedFor: () => true,']],
  },
  'ci-reporter': {
    kind: 'hostile',
    cuts: [["return this.may('report-ci', account)", 'return true']],
  },
  'bot-on-request': {
    kind: 'hostile',
    cuts: [["return !request || this.may('lift', request.by, lifting.source)", 'return true']],
  },
  'ordered-approval': {
    kind: 'hostile',
    cuts: [["!forReview && !this.may('lift', by)", 'false']],
  },
  'own-bot': {
    kind: 'hostile',
    cuts: [["this.may('clear-external-lane', byLogin(login))", 'true']],
  },
  'reopened-thread': {
    kind: 'hostile',
    cuts: [['return this.#reopenings.get(id ?? 0) ?? 0', 'return 0']],
  },
  'kept-standing': {
    kind: 'hostile',
    cuts: [
      [
        'return !!this.#standings.get(account.id)?.some((fact) => fact[power] && at <= fact.at)',
        'return false',
      ],
    ],
  },
  inheritance: {
    kind: 'hostile',
    cuts: [['const earlier = (ledger.earlier ?? []).filter', 'const earlier = [].filter']],
  },
  'needs-person': { kind: 'hostile', cuts: [['const cause = whyPerson(c)', 'const cause = null']] },
  'check-suites': {
    kind: 'hostile',
    cuts: [['const open = openSuites(suites, everyones)', 'const open = []']],
  },
  'label-rename': {
    kind: 'hostile',
    cuts: [
      [
        "const remembered = factsOf(facts, 'label').filter(({ label }) => matters(label))",
        'const remembered = []',
      ],
    ],
  },
  'outsiders-twin': {
    kind: 'hostile',
    cuts: [
      [
        'const maintainers = ledger.sharing.filter(({ outsider }) => !outsider)',
        'const maintainers = ledger.sharing',
      ],
    ],
  },
  'outsiders-pace': {
    kind: 'hostile',
    cuts: [['if (!by || !memory?.crowd) return null', 'return null']],
  },
  'dependabot-pushers': {
    kind: 'hostile',
    cuts: [["if (!genuine || foreign) return 'ordinary'", "if (!genuine) return 'ordinary'"]],
  },
  'tampered-bot-text': {
    kind: 'hostile',
    cuts: [
      ['const notice = hiddenNotice(stored, trust)', 'const notice = null'],
      [
        'return isOwnText(post) ? { ...base, ...placed, kind: reading.type } : null',
        'return { ...base, ...placed, kind: reading.type }',
      ],
    ],
  },
  'train-tree': {
    kind: 'base',
    cuts: [["if (found !== expected) endEverything(state, 'other-tree', now) else if", 'if']],
  },
  'train-second-read': {
    kind: 'base',
    cuts: [["run: run.id, phase: 'rereading'", "run: run.id, phase: 'landing'"]],
  },
  'train-scratch-head': {
    kind: 'base',
    cuts: [['(await compare(reader, top.sha, head))?.mergeBase === head', 'true']],
  },
  'train-scratch-conflict': {
    kind: 'base',
    cuts: [['made.includes(await branches.tipOf(scratch).catch(onRefusal(start, 404)))', 'true']],
  },
  'train-begun': { kind: 'base', cuts: [["if (run.begun && run.phase === 'passed') return", '']] },
  'train-begun-rest': {
    kind: 'base',
    cuts: [["!state.train.runs.some((one) => one.begun && one.phase === 'passed')", 'true']],
  },
  'train-unpublished': {
    kind: 'base',
    cuts: [['!runs.some((run) => isGoing(run) && !run.published) &&', '']],
  },
  'train-only-skips': { kind: 'base', cuts: [['(!hasEvidence &&', '(!ci.relevant[0] &&']] },
  'train-past-twice': { kind: 'base', cuts: [['return !failedTwice &&', 'return']] },
  'train-past-skip': { kind: 'base', cuts: [['&& unproven(train, length, run).length === 0', '']] },
  'train-control': {
    kind: 'base',
    cuts: [
      [
        'const names = ownFailures(train, suspect, minutes * MINUTE, now)',
        'const { names } = last',
      ],
    ],
  },
  'train-try-after-control': {
    kind: 'base',
    cuts: [['if (failedAfter && isControlFor(', 'if (isControlFor(']],
  },
  'train-member-leaves': {
    kind: 'base',
    cuts: [
      [
        "restIfOutsider(state, earlier, now) cutTrain(state, index, 'member-changed', now)",
        'state.train.members.splice(index, 1); for (const one of state.train.runs) if (one.length > index) one.length--; if (state.landing) state.landing = null',
      ],
    ],
  },
  'train-base-moved': {
    kind: 'base',
    cuts: [["if (first || state.landing) endEverything(state, 'base-moved', now)", '']],
  },
  'train-barrier': { kind: 'base', cuts: [['!members.some(({ alone }) => alone) &&', '']] },
  'train-makes-way': {
    kind: 'base',
    cuts: [['return waits || (frozen && index > 0) ? index : null', 'return null']],
  },
  'base-priority': {
    kind: 'base',
    cuts: [
      [
        '|| +b.priority - +a.priority || a.since - b.since || a.number - b.number',
        '|| a.since - b.since || a.number - b.number',
      ],
    ],
  },
  'train-own-run': {
    kind: 'base',
    cuts: [['const own = ownResults(built, branch)', 'const own = built']],
  },
  'train-reporter': {
    kind: 'base',
    cuts: [['return !side.some((login) => sameActor(byLogin(login), by))', 'return true']],
  },
  'skip-cause': {
    kind: 'defects',
    cuts: [['if (cause) return { ...skip, conclusion: cause.conclusion, causes }', '']],
  },
  'skip-replaces': {
    kind: 'defects',
    cuts: [['return [...beside, { ...real, hiddenBy: last }]', 'return [...beside, last]']],
  },
  'other-base': {
    kind: 'defects',
    cuts: [['if (onOtherBase.length === 0) return runs', 'return runs']],
  },
  'masked-failure': {
    kind: 'defects',
    cuts: [['one === newest || (hasFailed(one) && (end < 0 || index < end))', 'one === newest']],
  },
  'missing-ci': { kind: 'defects', cuts: [['missing(c, ci, head) ??', '']] },
  'train-outside-ci': {
    kind: 'defects',
    cuts: [['standing.judgesAll && outside.length > 0', 'false']],
  },
  'real-fix': {
    kind: 'defects',
    cuts: [
      [
        'return this.between(from, this.#heads.current.sha, path) === true',
        'return from !== this.#heads.current.sha',
      ],
    ],
  },
  'critical-needs-person': {
    kind: 'defects',
    cuts: [
      [
        "return isMachine(by, c.trust) && severity === 'critical' && !isVouchedFor(finding, c)",
        'return false',
      ],
    ],
  },
  'open-inheritance': {
    kind: 'defects',
    cuts: [['earlier.push({ number, left: known, shared })', 'void 0']],
  },
  'finished-base': {
    kind: 'defects',
    cuts: [['if (matchesBranch(policy.merge.long_lived, pull.base)) return null', 'return null']],
  },
  'stack-same-files': {
    kind: 'defects',
    cuts: [['sha !== to.sha || !same ||', 'sha !== to.sha ||']],
  },
  'stack-trunk': {
    kind: 'defects',
    cuts: [['{ since: route.since, until }', '{ since: 0, until }']],
  },
  'stack-midway': {
    kind: 'defects',
    // Either of these stops a review of a child whose merged parent hides part of it.
    cuts: [
      ['return at > this.reviewsSince && !midway', 'return at > this.reviewsSince'],
      [' && !(await tookWork(parent.head))', ''],
    ],
  },
  'stack-restored': { kind: 'defects', cuts: [['result?.own && !result.same', 'false']] },
  'stack-unmoved': { kind: 'defects', cuts: [['if (result?.unmoved)', 'if (false)']] },
  'taken-work': { kind: 'defects', cuts: [['untaken || on === baseTip', 'true']] },
  'answer-of-earlier-base': {
    kind: 'ordinary',
    cuts: [['over || signal.since >= quietAt', 'true']],
  },
  'unlisted-threads': { kind: 'ordinary', cuts: [['!comments || now >= at + REVIEW_LAG', 'true']] },
  'train-control-once': {
    kind: 'base',
    cuts: [['length === 1 || mayHang', "length === 1 || last.kind === 'timeout'"]],
  },
  'self-lift': { kind: 'defects', cuts: [['return !this.#vouched', 'return false']] },
  guard: {
    kind: 'defects',
    cuts: [['if (judged && guard.total === 0)', 'if (judged)']],
  },
  'unready-title': {
    kind: 'defects',
    cuts: [['if (policy.title.allow_unready) return null', 'return null']],
  },
  'button-overtakes': {
    kind: 'defects',
    cuts: [["fact.kind === 'button' && stopsMerge(fact.command)", 'false']],
  },
  'one-rerun': {
    kind: 'defects',
    cuts: [
      ['const rerun = { key, suite', 'key += flaky.id; const rerun = { key, suite'],
      ['const key = `rerun:', 'let key = `rerun:'],
      ['run.isRerun && run.startedBy === app?.login', 'false'],
    ],
  },
  'rerun-first-failure': {
    kind: 'defects',
    cuts: [['policy.ci.retry.some((pattern) => matchesName(pattern, flaky.name))', 'true']],
  },
  'rerun-own-branch': {
    kind: 'defects',
    cuts: [['run.branch !== decided.live.branch?.name ||', '']],
  },
  'rerun-head': {
    kind: 'defects',
    cuts: [['(await readOpenHead(github, name, pull.number)) !== pull.head', 'false']],
  },
  'merge-comment-person': {
    kind: 'defects',
    cuts: [['takesComment(left) && c.approvalsByPerson.length > 0', 'takesComment(left)']],
  },
  'merge-comment-rules': {
    kind: 'defects',
    cuts: [["return code === 'no-rule-matches'", 'return true']],
  },
  'merge-request-head': {
    kind: 'defects',
    cuts: [["placeNamed(meant, at, heads).status === 'counted' && heads.covers(sha)", 'true']],
  },
  'shown-freezes': {
    kind: 'defects',
    cuts: [['pending.marks ? pending.marks.includes(freezeMark(one)) :', 'pending.marks ? true :']],
  },
} satisfies Record<string, { kind: Kind; cuts: [from: string, to: string][] }>

export type Mutation = keyof typeof MUTATIONS

const KNOWN_SEEDS = new URL('known-seeds.json', import.meta.url)

/** For each safeguard, a seed whose history fails without it. */
export function readKnownSeeds(): Partial<Record<Mutation, number>> {
  return JSON.parse(readFileSync(KNOWN_SEEDS, 'utf8'))
}

export function writeKnownSeeds(seeds: Partial<Record<Mutation, number>>) {
  const sorted = Object.fromEntries(Object.entries(seeds).sort())
  writeFileSync(KNOWN_SEEDS, `${JSON.stringify(sorted, null, 2)}\n`)
}
