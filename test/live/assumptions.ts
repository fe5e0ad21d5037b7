// What Clearhead relies on. Each probe calls Clearhead's own code where it can, and throws if
// GitHub does otherwise.
import assert from 'node:assert/strict'
import { readPushes } from '../../src/github/pull/history.ts'
import { readPull } from '../../src/github/pull/read.ts'
import { readCollaborator, readRequired } from '../../src/github/repo/rules.ts'
import { adviceFor } from '../../src/github/setup/advice.ts'
import { R, type Scratch } from './scratch.ts'

export const ASSUMPTIONS: Record<string, (s: Scratch) => Promise<void>> = {
  async "The snapshot query gives the head, checks and threads, and an App's login."(s) {
    const pull = await s.pull()
    const run = await s.check(pull, 'success')
    await s.review(pull, 'COMMENT')
    await s.pause()
    const live = await readPull(s.app, s.name, pull.number)
    const { slug } = await s.options.app.asApp().rest('GET /app')
    assert.deepEqual(
      [live.pull.head, live.pull.author.login, live.threads.length],
      [pull.sha, `${slug}[bot]`, 1],
    )
    assert.equal(live.ci.checks?.find(({ id }) => id === run)?.conclusion, 'success')
  },

  async 'The snapshot query shows whether the base has any commit of a pull request.'(s) {
    const pull = await s.pull()
    await s.commit(pull.base)
    await s.mergeState(pull)
    assert.ok((await readPull(s.app, s.name, pull.number)).baseHasNone)
  },

  async 'The activity API says who pushed the head.'(s) {
    const pull = await s.pull()
    const live = await readPull(s.app, s.name, pull.number)
    const push = await s.poll(async () =>
      (await readPushes(s.app, live)).find((fact) => fact.kind === 'head' && fact.sha === pull.sha),
    )
    assert.equal(push?.by?.login, (await s.user.rest('GET /user')).login)
  },

  async "The App can read a person's access."(s) {
    const { login } = await s.user.rest('GET /user')
    assert.equal((await readCollaborator(s.app, s.name, login))?.permission, 'admin')
  },

  async 'A merge that pins an earlier head is refused with 409, and the current head merges.'(s) {
    const pull = await s.pull()
    const sha = await s.commit(pull.branch)
    await s.mergeState(pull)
    await assert.rejects(pull.actions.merge(pull.sha, 'squash'), { status: 409 })
    assert.ok((await pull.actions.merge(sha, 'squash')).merged)
  },

  async 'An update that pins an earlier head is refused with 422.'(s) {
    const pull = await s.pull()
    await s.commit(pull.base)
    await s.commit(pull.branch)
    await s.mergeState(pull)
    await assert.rejects(pull.actions.updateBranch(pull.sha), { status: 422 })
  },

  async "The App can read a ruleset's required checks, and a missing one stops a merge with 405."(
    s,
  ) {
    const pull = await s.pull()
    await s.requireCheck(pull.base, 'never-reported')
    await s.mergeState(pull)
    const required = await readRequired(s.app, s.name, pull.base)
    assert.ok(
      required.some(({ name }) => name === 'never-reported'),
      'The rule was not listed.',
    )
    await assert.rejects(pull.actions.merge(pull.sha, 'squash'), { status: 405 })
  },

  async 'A commit status meets a required check whatever its letter case.'(s) {
    const pull = await s.pull()
    await s.requireCheck(pull.base, 'Probe/Status')
    const status = { sha: pull.sha, context: 'probe/status', state: 'success' }
    await s.rest(s.user, `POST ${R}/statuses/{sha}`, status)
    assert.notEqual(await s.mergeState(pull), 'BLOCKED')
  },

  async 'Cancelling a replaced green run withdraws it, and its successor can still pass.'(s) {
    const pull = await s.pull()
    await s.requireCheck(pull.base, 'clearhead')
    const [green, pending] = [await s.check(pull, 'success'), await s.check(pull, null)]
    await pull.actions.cancelCheck(green)
    assert.equal(await s.mergeState(pull), 'BLOCKED')
    await s.check(pull, 'success', pending)
    assert.notEqual(await s.mergeState(pull), 'BLOCKED')
  },

  async 'A green check run can be turned red.'(s) {
    const pull = await s.pull()
    await s.requireCheck(pull.base, 'clearhead')
    await s.check(pull, 'failure', await s.check(pull, 'success'))
    assert.equal(await s.mergeState(pull), 'BLOCKED')
  },

  async 'A restriction on pushes refuses a merge in words that Clearhead knows.'(s) {
    const pull = await s.pull()
    await s.protect(pull.base, { type: 'update' })
    await s.mergeState(pull)
    const error = await pull.actions.merge(pull.sha, 'squash').catch((error) => error)
    assert.equal(adviceFor(error)?.kind, 'push-restricted', error.message ?? 'It merged.')
  },

  async 'The asynchronous merge call merges the head that it pins.'(s) {
    const pull = await s.pull()
    await s.mergeState(pull)
    await pull.actions.mergeAsync(pull.sha, 'squash')
    assert.ok(await s.poll(async () => (await s.read(pull, 'merged')).merged), 'It never merged.')
  },
}
