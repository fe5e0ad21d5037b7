/** A base that takes up commits of a pull request can change what that one does, with no new head. */
import { describe, expect, test } from 'vitest'
import { merging } from '../support.ts'
import { MINUTE, SECOND, useStories } from './support.ts'

const { world, tick, wait, held, merged } = useStories()

const text = (first, last = 'end') => `${first}\n1\n2\n3\n4\n5\n6\n7\n${last}\n`
const UNDONE = { 'a.ts': text('backdoor'), 'b.ts': 'b\n' }

/** Commit A mends `a.ts`. The pull request has A, and a second commit with `files`. */
async function builtOnMend(files, { review, openFirst = true, settle = 0 } = {}) {
  const policy = merging({
    merge: { method: 'merge', settle_seconds: settle },
    ...(review && { review }),
  })
  const repo = await world.repo({ policy, quirks: { conflicts: true } })
  await repo.push({ files: { 'a.ts': text('backdoor') } })
  await repo.moveBranch('second', repo.tip().sha, 'alice')
  const mend = await repo.push({ branch: 'second', files: { 'a.ts': text('safe') }, by: 'alice' })
  const head = await repo.push({ branch: 'second', files, by: 'alice' })
  const open = () => repo.open({ head: mend, ci: 'green' })
  const first = openFirst && (await open())
  const pull = await repo.open({ branch: 'second', head, ci: 'pending' })
  await tick()
  const pushMend = () => repo.moveBranch('main', mend, 'owen')
  const landMend = async () => {
    const other = first || (await open())
    await other.approve('tom')
    await merged(other)
    await wait(10 * SECOND)
  }
  return { repo, pull, landMend, pushMend }
}

const undoes = (pull) => held(pull, 'mergeable', { code: 'undoes-base', actor: 'author' })
const stale = (pull) => held(pull, 'approval', { status: 'wait' })

describe('a pull request that undoes its own mend, which another then lands,', () => {
  test.each([
    ['wholly', UNDONE, {}],
    ['beside another edit of the file', { 'a.ts': text('backdoor', 'better') }, {}],
    ['if the other is opened after the review', UNDONE, { openFirst: false }],
  ])('needs an update and a new review: %s', async (_, files, options) => {
    const { repo, pull, landMend } = await builtOnMend(files, options)
    await pull.approve('rita').then(tick)
    await landMend()
    await pull.ci('green')
    await undoes(pull)
    await stale(pull)
    expect(repo.tip().tree.get('a.ts')).toBe(text('safe'))
    await pull.push({ files: {}, ci: 'green' }).then(tick)
    await pull.approve('rita')
    await merged(pull)
  })

  test('is not cleared by a later review of the diff that GitHub still shows', async () => {
    const { pull, landMend } = await builtOnMend(UNDONE)
    await landMend()
    await pull.ci('green')
    await wait(MINUTE)
    await pull.approve('rita')
    await undoes(pull)
  })

  test('carries no review over an empty commit, with same-files', async () => {
    const review = { carry_over: 'same-files' }
    const { pull, landMend } = await builtOnMend(UNDONE, { review, openFirst: false })
    await pull.approve('rita').then(tick)
    await landMend()
    await pull.push({ files: {}, ci: 'green' })
    await stale(pull)
  })

  test('does not get its review back by returning to the reviewed head', async () => {
    const { pull, landMend } = await builtOnMend(UNDONE, { openFirst: false })
    const reviewed = pull.sha
    await pull.approve('rita').then(tick)
    await pull.push({ files: { 'a.ts': text('safe') } }).then(tick)
    await landMend()
    await pull.forcePush({ to: reviewed, ci: 'green' })
    await stale(pull)
  })
})

describe('a pull request that undoes its own mend needs an update and a new review', () => {
  test('if someone pushes the mend to the base', async () => {
    const { repo, pull, pushMend } = await builtOnMend(UNDONE, { openFirst: false })
    await pull.approve('rita').then(tick)
    await pushMend()
    await pull.ci('green')
    await undoes(pull)
    expect(repo.tip().tree.get('a.ts')).toBe(text('safe'))
  })

  test('if the mend arrives in the last moment, with no webhook', async () => {
    const { pull, pushMend } = await builtOnMend(UNDONE, { openFirst: false, settle: 10 })
    await pull.ci('green')
    await pull.approve('rita').then(tick)
    await pull.quietly(pushMend)
    await wait(MINUTE)
    await undoes(pull)
  })

  test('if the mend is in the middle of a pull request that merges', async () => {
    const { repo, pull } = await builtOnMend(UNDONE, { openFirst: false })
    await pull.approve('rita').then(tick)
    await repo.moveBranch('other', pull.state.head.parents[0].sha, 'alice')
    const head = await repo.push({ branch: 'other', files: { 'c.ts': 'c\n' }, by: 'alice' })
    const other = await repo.open({ branch: 'other', head, ci: 'green' })
    await other.approve('tom')
    await merged(other)
    await pull.ci('green')
    await undoes(pull)
  })

  test('if GitHub does not say how far ahead it is', async () => {
    const { repo, pull, pushMend } = await builtOnMend(UNDONE, { openFirst: false })
    repo.quirks.noPullRefComparison = true
    await pull.approve('rita').then(tick)
    await pushMend()
    await pull.ci('green')
    await undoes(pull)
  })

  test('if the branch was updated first, with same-files', async () => {
    const review = { carry_over: 'same-files' }
    const { pull, pushMend } = await builtOnMend(UNDONE, { review, openFirst: false })
    await pull.approve('rita').then(tick)
    await pull.quietly(pushMend)
    await pull.push({ files: {}, ci: 'green' })
    await stale(pull)
  })
})

test.each([
  ['another file', { 'b.ts': 'b\n' }],
  ['other lines of the same file', { 'a.ts': text('safe', 'better') }],
])('one that is built on the mend and changes %s merges on its first review', async (_, files) => {
  const { repo, pull, landMend } = await builtOnMend(files)
  await pull.approve('rita').then(tick)
  await landMend()
  await pull.ci('green')
  await merged(pull)
  expect(repo.tip().tree.get('a.ts')).toMatch(/^safe/)
})

test('one whose commits the base did not take is compared with nothing when the base moves', async () => {
  const { repo, pull } = await builtOnMend(UNDONE, { openFirst: false })
  await pull.approve('rita').then(tick)
  await repo.push()
  await pull.ci('green')
  await merged(pull)
  expect(repo.requests.filter(({ path }) => path.includes('/compare/'))).toEqual([])
})
