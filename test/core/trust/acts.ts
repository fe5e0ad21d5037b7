// One scene for each act of trust. A scene takes who does it, and answers whether it counted.

import { pendingCommands } from '../../../src/core/commands/pending.ts'
import { rule } from '../../../src/core/commands/table.ts'
import { contextOf } from '../../../src/core/context.ts'
import { decide } from '../../../src/core/decide.ts'
import { GHOST } from '../../../src/core/inputs/account.ts'
import { postFact } from '../../../src/core/inputs/facts.ts'
import { postKey } from '../../../src/core/inputs/snapshot.ts'
import { readPost } from '../../../src/github/pull/posts.ts'
import { A, alice, at, B, C, changed, check, inputs, opened, pushed, rita } from '../builders.ts'

const account = (id, login) => ({ id, login })
const rabbit = account(30, 'coderabbitai[bot]')
const codex = account(31, 'chatgpt-codex-connector[bot]')

/** Where an act has no obstacle, the source is one more person with write access. */
export const ACTORS = {
  source: rita,
  owner: account(11, 'owen'),
  trusted: account(12, 'tom'),
  author: alice,
  pusher: account(13, 'pat'),
  ownAgent: account(14, 'acme-claude'),
  otherAgent: account(15, 'acme-gemini'),
  shared: account(16, 'sam'),
  listedApp: account(17, 'keeper[bot]'),
  unlistedApp: account(18, 'helper[bot]'),
  triage: account(19, 'trina'),
  outsider: account(20, 'stranger'),
  deleted: GHOST,
  /** The policy sets `allow_author`, and lists the second of these in `ci.reporters`. */
  ownerWhoPushed: account(21, 'olga'),
  reporterWhoPushed: account(22, 'robot'),
}

const WRITERS = ['rita', 'tom', 'alice', 'pat', 'acme-claude', 'acme-gemini', 'sam', 'robot']
const ACCESS = {
  ...Object.fromEntries(WRITERS.map((login) => [login, 'write'])),
  owen: 'admin',
  olga: 'admin',
  trina: 'read',
  stranger: 'none',
}
const POLICY = {
  agents: { claude: 'acme-claude', gemini: 'acme-gemini' },
  authority: { shared: ['sam'], apps: ['keeper[bot]'], allow_author: true },
  ci: { reporters: ['robot'] },
}

const OTHER_PUSHERS = [ACTORS.ownerWhoPushed, ACTORS.reporterWhoPushed].map((by) => ({
  kind: 'pusher',
  key: `pusher:${by.id}`,
  at: at(5),
  by,
}))

/** alice opened it at A, pat pushed B, and the scene plays from 100 s on. */
function scene({ policy = {}, facts = [], pull = {}, ...snapshot }) {
  return inputs({
    policy: { ...POLICY, ...policy },
    pull: { head: B, ...pull },
    facts: [opened(), { ...pushed(A, B, 10), by: ACTORS.pusher }, ...OTHER_PUSHERS, ...facts],
    description: { text: 'Authoring-Agent: claude', digest: 'd' },
    access: ACCESS,
    posts: [],
    ...snapshot,
  })
}
const passes = (id, changes) =>
  decide(...scene(changes)).gates.find((gate) => gate.id === id).status === 'pass'

let ids = 1000
const wrote = (kind, author, seconds, body, fields = {}) =>
  readPost({ kind, id: ids++, author, at: at(seconds), ...fields }, body)
const review = (by, state, seconds = 100) => wrote('review', by, seconds, '', { state, commit: B })

function thread(by = rita, body = 'Critical: this leaks the key.') {
  const root = wrote('inline', by, 100, body, { commit: B, path: 'src/a.ts' })
  return { ...root, thread: root.id }
}
const threadOf = ({ id }, resolvedBy = null) => ({
  id,
  resolved: !!resolvedBy,
  resolvedBy,
  truncated: false,
})

function resolved(root, by, { posts = [], facts = [], ...changes } = {}) {
  const resolution = { kind: 'resolution', key: 'resolution', at: at(300), thread: root.id, by }
  return passes('findings', {
    posts: [root, ...posts],
    threads: [threadOf(root, by)],
    facts: [postFact(root, 'webhook'), { ...resolution, dated: true }, ...facts],
    ...changes,
  })
}

function accepted(by, text, facts = []) {
  const given = scene({ posts: [wrote('comment', by, 200, `/clearhead ${text}`)], facts })
  const context = contextOf(...given)
  const [order] = pendingCommands(context)
  return !!order && rule(order, context, decide(...given)).accepted
}

export const SCENES = {
  'remove-label': (by) =>
    passes('labels', {
      events: [
        { kind: 'labeled', label: 'do-not-merge', by: rita, at: at(100) },
        { kind: 'unlabeled', label: 'do-not-merge', by, at: at(200) },
      ],
    }),

  'dismiss-review': (by) => {
    const objection = review(rita, 'changes_requested')
    return passes('approval', {
      policy: { review: { approvals: 0 } },
      posts: [{ ...objection, state: 'dismissed' }],
      facts: [postFact(objection, 'webhook')],
      events: [
        { kind: 'dismissed', review: objection.id, was: 'changes_requested', by, at: at(200) },
      ],
    })
  },

  resolve: (by) => resolved(thread(), by),

  'resolve-after-push': (by) =>
    resolved(thread(), by, {
      pull: { head: C },
      facts: [pushed(B, C, 200), changed(B, C, thread().path)],
    }),

  'edit-finding': (by) => {
    const root = thread()
    const { reading } = thread(rita, 'nit: fine')
    return passes('findings', {
      posts: [{ ...root, reading, edited: { at: at(200), by } }],
      threads: [threadOf(root)],
      facts: [postFact(root, 'webhook')],
    })
  },

  'delete-finding': (by) => {
    const root = thread()
    const deletion = { kind: 'deletion', key: 'deletion', at: at(200), post: postKey(root), by }
    return passes('findings', { facts: [postFact(root, 'webhook'), deletion] })
  },

  'ask-bot-to-resolve': (by, askedAt = 290) =>
    resolved(thread(rabbit, '_⚠️ Potential issue_ | _🟠 Major_\n\n**It leaks.**'), rabbit, {
      policy: { bots: { coderabbit: { role: 'blocks' } } },
      posts: [wrote('comment', by, askedAt, '@coderabbitai resolve')],
    }),

  'report-ci': (by) =>
    passes('ci', {
      checks: [check('ci', 'success', { kind: 'status', app: null, suite: null, by })],
    }),

  'clear-external': (by) =>
    passes('external-review', {
      policy: { external_review: { lines: 0 } },
      posts: [review(by, 'approved')],
    }),

  /** The request counts if it suspends the answer that Codex has given. */
  'ask-for-review': (by) => {
    const clean = `Codex Review: Didn't find any major issues.\n\n**Reviewed commit:** \`${B}\``
    return !passes('external-review', {
      policy: { external_review: { lines: 0 }, bots: { codex: { role: 'clears' } } },
      posts: [wrote('comment', codex, 100, clean), wrote('comment', by, 200, '@codex review')],
    })
  },

  'supply-person': (by) =>
    passes('approval', {
      policy: { review: { approvals: 0 } },
      files: [{ path: '.github/clearhead.yml', lines: 1 }],
      posts: [review(by, 'approved')],
    }),

  hold: (by) => accepted(by, 'hold'),

  release: (by) => {
    const hold = {
      kind: 'command',
      key: 'command:1',
      at: at(100),
      by: rita,
      via: 'comment',
      sha: B,
    }
    const ruled = { command: { name: 'hold', reason: '' }, accepted: true, reply: '', spoken: true }
    return accepted(by, 'release', [{ ...hold, ...ruled }])
  },
}
