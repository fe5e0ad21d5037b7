import { expect, test } from 'vitest'
import { useVirtualClearhead } from '../harness/virtual/index.ts'
import { expectMerged, merging } from './support.ts'

const { world, tick } = useVirtualClearhead()

async function open(message, options = {}, repoOptions = {}) {
  const repo = await world.repo({ policy: merging({ merge: { message } }), ...repoOptions })
  const pull = await repo.open(options)
  await pull.push({ commitAuthor: 'bob', ci: 'green' }).then(tick)
  return pull
}

test('the commit has the message that the policy describes', async () => {
  const pull = await open(
    {
      title: '{title} (#{number})',
      body: '{body}\n\n{details_url}\n\nApproved-by: {approvers}\n{coauthors}',
    },
    { title: 'Add tax [skip ci]', body: '<!-- Describe it. -->\nFixes #12' },
  )
  await pull.approve()
  await expectMerged(pull)
  expect(pull.mergeCalls[0].body).toMatchObject({
    commit_title: 'Add tax (skip ci) (#1)',
    commit_message: expect.stringMatching(
      /^Fixes #12\n\nhttp\S+\/1\n\nApproved-by: rita\nCo-authored-by: bob <\S+>$/,
    ),
  })
})

test("with no message, GitHub's own setting applies", async () => {
  const pull = await open(undefined)
  await pull.approve()
  await expectMerged(pull)
  expect(pull.mergeCalls[0].body).toEqual({ sha: pull.sha, merge_method: 'squash' })
})

test('a merge behind a 502 is not repeated when its title names another pull request', async () => {
  const pull = await open(
    { title: '{title}' },
    { title: 'Undo it (#7)' },
    { quirks: { mergeLagMs: 40_000 } },
  )
  pull.repo.faults.fail('PUT /merge', { when: 'after' })
  await pull.approve()
  await expectMerged(pull, { timeout: 120_000 })
  expect(pull.mergeCalls).toHaveLength(1)
})
