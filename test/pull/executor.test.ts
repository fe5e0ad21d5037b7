import { expect, test } from 'vitest'
import { GitHubError, OutOfRequests } from '../../src/github/client/errors.ts'
import { execute } from '../../src/pull/writes/executor.ts'
import { WRITES } from '../../src/pull/writes/kinds.ts'

const marker = { kind: 'notice', key: 'notice:x', at: 0, notice: 'x' }
const check = (conclusion) => ({ kind: 'check', slot: 'head', sha: 'a', content: { conclusion } })
const SAMPLES = {
  check: check('success'),
  label: { kind: 'label', label: 'l', present: true },
  comment: { kind: 'comment', body: 'b', marker },
  'review-request': { kind: 'review-request', how: { reviewer: 'r' }, marker },
  'fixer-comment': { kind: 'fixer-comment', body: 'b', marker },
  'fixer-dispatch': { kind: 'fixer-dispatch', sha: 'a', marker },
  rerun: { kind: 'rerun', run: 1, marker },
  'resolve-thread': { kind: 'resolve-thread', nodeId: 'n', marker },
  revert: { kind: 'revert', nodeId: 'n', body: 'b', marker },
  'update-branch': { kind: 'update-branch', sha: 'a', marker },
  retarget: { kind: 'retarget', base: 'main' },
  enqueue: { kind: 'enqueue', nodeId: 'n', sha: 'a' },
  dequeue: { kind: 'dequeue', nodeId: 'n' },
  merge: { kind: 'merge', intent: { sha: 'a', method: 'squash' }, stacked: false },
}
const KINDS = Object.keys(WRITES)

/** A pass whose `steps` list its requests and storage calls in order. */
function passWith({ overtaken = () => false, error, left = 9, ...rest } = {}) {
  const steps = []
  const answer = { id: 1, revertPullRequest: { revertPullRequest: { number: 2 } } }
  const send = async () => {
    steps.push('send')
    if (error) throw error
    return answer
  }
  const fetch = async () => Response.json(await send())
  const connection = { apiUrl: 'https://github.invalid', fetch, now: () => 0 }
  const step = (name) => async () => void steps.push(name)
  const facts = []
  return {
    steps,
    context: {
      services: { now: () => 0, log: step('log'), settings: { REVIEW_REQUEST_TOKEN: 't' } },
      storage: { put: step('store intent'), delete: step('delete intent') },
      memory: {},
      overtaken: () => overtaken(steps),
    },
    github: { rest: send, text: send, graphql: send, connection, budget: { left } },
    name: { owner: 'acme', repo: 'widgets' },
    key: { repoId: 1, number: 1 },
    facts,
    addFacts: (fact) => facts.push(fact),
    save: step('save'),
    ...rest,
  }
}

async function kindsSent(mode, options) {
  const sent = []
  for (const kind of KINDS) {
    const pass = passWith(options)
    await execute(pass, mode, SAMPLES[kind])
    if (pass.steps.includes('send')) sent.push(kind)
  }
  return sent
}

test.each([
  ['observe', []],
  [
    'check',
    [
      'check',
      'label',
      'comment',
      'review-request',
      'fixer-comment',
      'fixer-dispatch',
      'rerun',
      'resolve-thread',
      'revert',
    ],
  ],
  ['merge', KINDS],
])('%s mode sends only its own kinds of write', async (mode, expected) => {
  expect(await kindsSent(mode)).toEqual(expected)
})

test('an overtaken pass sends nothing that lets a pull request in', async () => {
  const sent = await kindsSent('merge', { overtaken: () => true })
  expect(KINDS.filter((kind) => !sent.includes(kind))).toEqual([
    'check',
    'rerun',
    'resolve-thread',
    'enqueue',
    'merge',
  ])
})

test.each(['failure', 'action_required', null])('an overtaken pass still shows %s', async (end) => {
  const pass = passWith({ overtaken: () => true })
  await execute(pass, 'merge', check(end))
  expect(pass.steps).toEqual(['send'])
})

test('an event that arrives while the intent is being stored stops the merge', async () => {
  const pass = passWith({ overtaken: (steps) => steps.length > 0 })
  expect(await execute(pass, 'merge', SAMPLES.merge)).toEqual({ done: false, why: 'overtaken' })
  expect(pass.steps).toEqual(['store intent', 'delete intent'])
})

test('a merge is sent after its intent is stored, and not while another is unsettled', async () => {
  const passes = [passWith(), passWith({ mergeUnsettled: true })]
  for (const pass of passes) await execute(pass, 'merge', SAMPLES.merge)
  expect(passes.map(({ steps }) => steps)).toEqual([['store intent', 'send'], []])
})

test.each(['review-request', 'revert', 'update-branch'])(
  '%s is not repeated after a lost answer',
  async (kind) => {
    const pass = passWith({ error: new GitHubError('POST', 0, 'lost') })
    await expect(execute(pass, 'merge', SAMPLES[kind])).rejects.toThrow('lost')
    expect(await execute(pass, 'merge', SAMPLES[kind])).toEqual({ done: false, why: 'repeat' })
    expect(pass.steps).toEqual(['save', 'send'])
  },
)

test('the only attempt is not used up when no request is left', async () => {
  const pass = passWith({ left: 0 })
  await expect(execute(pass, 'merge', SAMPLES.revert)).rejects.toThrow(OutOfRequests)
  expect(pass.facts).toEqual([])
})

test.each([
  ['posted', undefined, ['send']],
  ['refused', new GitHubError('POST', 403, 'locked'), ['send', 'log']],
  ['unanswered', new GitHubError('POST', 502, 'lost'), ['send', 'send']],
])('a comment that was %s is sent again only if it may be missing', async (_, error, steps) => {
  const pass = passWith({ error })
  for (const _ of [1, 2]) await execute(pass, 'merge', SAMPLES.comment).catch(() => {})
  expect(pass.steps).toEqual(steps)
})
