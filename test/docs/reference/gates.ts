import { GATES } from '../../../src/core/gates/registry.ts'
import { GATE_MESSAGES } from '../../../src/core/messages/gates/index.ts'
import { MERGING } from '../../../src/core/messages/merging.ts'
import { OWN_SAMPLES, SAMPLES } from '../../core/messages/samples.ts'
import { code, codes, page, plain, table } from './markdown.ts'

/** The catalog keeps each gate's codes together. These begin a run, and `any` is for no one gate. */
const FIRST_CODES = {
  waived: 'any',
  'policy-valid': 'policy',
  ready: 'ready',
  'no-blocking-label': 'labels',
  'no-hold': 'hold',
  'no-conflict': 'mergeable',
  'settle-not-started': 'settle',
  'body-off': 'body',
  'ci-passed': 'ci',
  approved: 'approval',
  'lane-internal': 'external-review',
  'no-findings': 'findings',
  'rounds-left': 'rounds',
  'second-read-off': 'second-read',
  'fixer-used-up': 'any',
  'guard-off': 'guard',
  'title-accepted': 'title',
  'scope-waives': 'any',
  'scope-approval-missing': 'approval',
  'ci-neutral': 'ci',
  'base-clear': 'base',
  'awaiting-restack': 'mergeable',
  'after-restack': 'any',
  'restack-conflict': 'mergeable',
}

const obstacle = (code) => ({
  obstacles: [{ ...SAMPLES, code, from: undefined, severity: 'critical' }],
})
const workflow = (state) => ({ workflows: [{ name: 'Tests', state }] })

/** Values that suit some codes better than the shared samples do. Later rows win. */
const FITTING = [
  [
    /./,
    {
      names: ['build'],
      numbers: [5],
      origins: [SAMPLES.origins[0]],
      total: 1,
      bots: [SAMPLES.bots[0]],
    },
  ],
  [
    /^(base|train|in-|batch|awaiting-merge|frozen|also-frozen|makes-way)/,
    OWN_SAMPLES.BASE_MESSAGES,
  ],
  [/^(restack|stack-behind|parent|awaiting-re)/, OWN_SAMPLES.STACK_MESSAGES],
  [/^(approved|changes-|scope-approval)/, { names: ['rita'] }],
  [/^(label-still-stands|inherited-label)/, obstacle('label-removed')],
  [/^(changes-still-requested|inherited-changes)/, obstacle('changes-dismissed')],
  [/^inherited-(finding|critical|fix-missing)/, obstacle('finding')],
  [/^label-blocks/, { names: ['do-not-merge'] }],
  [/^(base-finished|parent-|awaiting-retarget)/, { base: 'tax-report' }],
  [/^(stalled|base-unreadable)/, { problem: 'GitHub answered 502.' }],
  [/^too-large/, { problem: 'It has more than 200 labels.' }],
  [/^makes-way/, { message: 'GitHub refused the merge.' }],
  [/^title-un/, { text: 'WIP', names: ['fix: *'] }],
  [/^description-unready/, { text: 'Do not merge yet.' }],
  [/^title-skips-ci/, { text: '[skip ci]' }],
  [/^dependency-unreadable/, { text: 'acme/other#3' }],
  [/^(second-read-passed|second-read-unsure)/, { verdict: 'merge' }],
  [/^second-read-passed/, { confidence: 0.95 }],
  [/^second-read-objects/, { because: 'the new branch has no test' }],
  [/^second-read-(failing|refused)/, { failure: 'it answered with an error' }],
  [/^stack-too-deep/, { max: 10 }],
  [/^(stack-loop|dependency-cycle)/, { numbers: [5, 6] }],
  [/^(workflow-failed|workflows-stopped)/, workflow('failed')],
  [/^workflow-cancelled/, workflow('cancelled')],
  [/^workflow-unfinished/, workflow('unfinished')],
  [/^bot-unavailable/, { bots: [{ state: { ...SAMPLES, code: 'unavailable' } }] }],
]

/** A code's sample words, and the parameters that its message read. */
function sample(name, say) {
  const fitting = FITTING.filter(([pattern]) => pattern.test(name)).map(([, values]) => values)
  const read = new Set()
  const get = (values, key) => {
    read.add(key)
    return values[key]
  }
  const words = say(new Proxy(Object.assign({}, SAMPLES, ...fitting), { get }))
  return { words, params: [...read] }
}

function codesOf(gate) {
  let current
  const rows = Object.entries(GATE_MESSAGES).flatMap(([name, say]) => {
    current = FIRST_CODES[name] ?? current
    if (current !== gate) return []
    const { words, params } = sample(name, say)
    return [[code(name), codes(params), plain(words.reason), plain(words.next)]]
  })
  return table(['Code', 'Parameters', 'Sample reason', 'Sample next step'], rows)
}

const OVERRIDES = {
  waives: 'An override waives it.',
  ignores: 'An override does not waive it.',
  refused: 'No override is accepted while it fails.',
  'ends-wait': 'No override is accepted while it fails, but an override ends its wait.',
}

function section({ id, passesWhen, override, overridePasses, present }) {
  const traits = [
    OVERRIDES[override],
    overridePasses && `The exceptions are ${codes(overridePasses)}.`,
    present && 'A status lists this gate only where it applies.',
  ]
  return [
    `## ${code(id)}`,
    `**When it passes:** ${passesWhen}`,
    traits.filter(Boolean).join(' '),
    codesOf(id),
  ]
}

export function gatesPage() {
  return page(
    'Gates and their codes',
    'src/core/gates and src/core/messages',
    `A gate is one condition for merging, and [How it decides](../clearance.md) explains the rules behind each. The gates
stand here in the order in which Clearhead judges them. Each reports a status (\`pass\`, \`wait\`, \`fail\` or \`off\`), a reason
and a \`code\`. A script should test the code, which is never renamed, because the sentences may be reworded.`,
    `A code is listed under the gate that usually gives it. Some appear only in \`params.notes\`, as a further reason after
the first, and a parameter that does not apply may be absent. Where a gate needs a person's approval, an override waives
that only if it is known to come from a person, as one from the button is.`,
    GATES.map(section),
    '## Codes that several gates give',
    codesOf('any'),
    '## Codes of `auto_merge`',
    'These say whether Clearhead itself merges a cleared pull request.',
    table(
      ['Code', 'Sample reason'],
      Object.entries(MERGING).map(([name, say]) => [code(name), plain(sample(name, say).words)]),
    ),
  )
}
