/** The doctor and the policy gate name the real cause of a problem. */
import { describe, expect, test } from 'vitest'
import { parsePolicy } from '../../src/policy/index.ts'
import { useVirtualClearhead } from '../harness/virtual/index.ts'

function useDoctor(options?) {
  const site = useVirtualClearhead(options)
  const problems = async (repo) => {
    const answer = await site.worker.api(`/api/repos/${repo.fullName}/doctor`)
    const { problems } = await answer.json()
    return Object.fromEntries(problems.map((one) => [one.id, one]))
  }
  return { ...site, problems }
}

describe('a sound deployment', () => {
  const { world, problems } = useDoctor()

  test('an owner or reviewer who has no account or cannot write is reported', async () => {
    const policy = {
      authority: { owners: ['owen', 'owne'] },
      review: { reviewers: ['Rita', 'sam', 'stranger'] },
    }
    await world.deleteAccount('owne')
    const { people } = await problems(await world.repo({ policy }))
    expect(people.problem).toMatch(/owne.*authority.owners.*stranger.*review.reviewers/)
    expect(people.problem).not.toMatch(/rita|sam/i)
    expect(people.fix).toContain('"owen"')
  })

  test('a policy that a developer who works alone cannot satisfy is reported', async () => {
    const alone = (policy) => world.repo({ policy, permissions: { alice: 'read', rita: 'read' } })
    expect((await problems(await alone({ mode: 'merge' }))).solo.problem).toContain('owen')
    const reviewed = { review: { approvals: 0 }, bots: { codex: { role: 'clears' } } }
    expect(await problems(await alone(reviewed))).not.toHaveProperty('solo')
    expect(await problems(await world.repo({ policy: { mode: 'merge' } }))).not.toHaveProperty(
      'solo',
    )
  })

  test('more approvals than there are reviewers is an error', async () => {
    const repo = await world.repo({ policy: { review: { approvals: 3, reviewers: ['rita'] } } })
    expect((await problems(repo)).approvals.level).toBe('error')
  })

  test('an empty repository is called empty', async () => {
    const repo = await world.repo()
    repo.faults.fail(/repos\/[^/]+\/[^/]+\/branches\/main/, {
      status: 404,
      message: 'Branch not found',
    })
    const found = await problems(repo)
    expect(found.empty.problem).toContain('no commits')
    expect(JSON.stringify(found)).not.toContain('installed')
  })

  test('a broken policy names the file that must be repaired', async () => {
    const told = async (repo) => {
      const { reason, next } = await (await repo.open()).gate('policy')
      return { reason, advice: [next, (await problems(repo)).policy.fix] }
    }
    const yaml = await world.repo({ files: { '.github/clearhead.yaml': 'mode: marge' } })
    for (const words of (await told(yaml)).advice) expect(words).toContain('clearhead.yaml')

    await world.repo({ owner: 'acme', name: 'base', policy: 'mode: marge' })
    const child = await world.repo({ owner: 'acme', policy: 'extends: acme/base' })
    for (const words of (await told(child)).advice) expect(words).toContain('in acme/base')

    const orphan = await world.repo({ owner: 'acme', policy: 'mode: check\nextends: acme/gone' })
    expect((await told(orphan)).reason).toContain('Line 2')

    const proposal = await (await world.repo()).open({
      files: { '.github/clearhead.yaml': 'a: b' },
    })
    expect((await proposal.gate('policy')).next).toContain('clearhead.yaml')
  })
})

describe('a wrong webhook secret', () => {
  const { world, problems } = useDoctor({ bindings: { GITHUB_WEBHOOK_SECRET: 'wrong' } })

  test('is reported, although no webhook has ever announced the repository', async () => {
    const repo = await world.repo()
    await repo.open()
    expect((await problems(repo))['webhook-secret'].fix).toContain('GITHUB_WEBHOOK_SECRET')
  })
})

describe('an App id that is no number', () => {
  const { worker } = useDoctor({ bindings: { GITHUB_APP_ID: 'Iv23liClientId' } })

  test('fails the health check', async () => {
    const { ok, problems } = await (await worker.fetch('/health')).json()
    expect([ok, problems]).toEqual([false, [expect.stringContaining('GITHUB_APP_ID')]])
  })
})

test.each([
  ['mode check\nci: {}', 'Line 1', 'colon'],
  ['mode:check\nci: {}', 'Line 1', 'space'],
  ['mode: check\n  ci: {}', 'Line 1', 'indent'],
  ['mode: check\nreview\nci: {}', 'Line 2', 'colon'],
])('the mistake in %j is explained in plain words', (text, line, cause) => {
  const { problem } = parsePolicy(text)
  expect(problem).toMatch(new RegExp(`^${line}: .*${cause}`))
  expect(problem).not.toMatch(/implicit|compact/i)
})
