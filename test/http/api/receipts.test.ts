/** Exporting receipts, and trying a policy on them. */
import { describe, expect, test } from 'vitest'
import { verifyChain } from '../../../src/receipts/chain.ts'
import { replayAll } from '../../../src/receipts/replay.ts'
import { eventually } from '../../harness/index.ts'
import { merge, useStage } from './stage.ts'

const { world, worker, call, opened } = useStage()

describe('receipts', () => {
  test('an export verifies and replays, however it is paged and whoever seals it', async () => {
    const { repo, pull } = await opened({ policy: merge })
    await pull.approve('rita')
    await eventually(async () => (await call(repo, 'GET /audit')).body.counts.cleared)
    const [whole, ...others] = await Promise.all(
      [1, 2, 3].map(async () => (await call(repo, 'GET /receipts?inputs=true')).body),
    )
    expect(others).toEqual([whole, whole])
    expect(whole.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['merge', 'outcome']))
    expect(verifyChain(whole)).toEqual([])
    expect(new Set(replayAll(whole).map(({ result }) => result))).toEqual(new Set(['same']))
    const parts = whole.flatMap((line) => Object.keys(line.parts))
    expect(parts).toEqual([...new Set(parts)])

    const paged = []
    for (let next = '/receipts?limit=2'; next; ) {
      const page = await call(repo, `GET ${next}`)
      paged.push(...page.body)
      next = page.next
    }
    expect(paged).toEqual(whole.map(({ parts: _, ...line }) => line))
  })

  test('simulate names what would have changed and why, and writes nothing', async () => {
    const { repo, pull } = await opened({}, { label: 'wip' })
    await (await repo.open({ ci: 'green' })).status()
    await pull.approve('rita')
    await pull.until('cleared')
    const ledger = () => worker.query('select * from receipts where repo_id = ?', repo.id)
    const before = await ledger()
    const simulate = async (body, query = '') =>
      (await call(repo, `POST /simulate${query}`, { body, type: 'application/yaml' })).body
    const same = 'mode: check\nmerge: { settle_seconds: 0 }\n'

    expect(await simulate(same)).toEqual({
      checked: before.length,
      changed: [],
      lacking: [],
      next: null,
    })
    const { changed } = await simulate(`${same}labels: { block: [wip] }`)
    expect(new Set(changed.map(({ number }) => number))).toEqual(new Set([1]))
    expect(changed.at(-1)).toMatchObject({
      was: { state: 'cleared' },
      would: { state: 'blocked' },
    })
    expect(changed.at(-1).gates[0]).toMatchObject({ id: 'labels', was: 'pass', would: 'fail' })
    expect(await simulate(same, '?limit=1')).toMatchObject({ checked: 1, next: 1 })

    const more =
      'bots: { codex: { role: clears } }\nreview: { reviewers: ["@acme/core"] }\nsecond_read: { enabled: true }'
    expect((await simulate(same + more)).lacking.at(-1).needs).toEqual([
      'the reactions',
      'the members of @acme/core',
      "the model's opinion",
    ])
    expect((await simulate('mode: check\nlables: {}')).error).toContain('Line 2')
    expect(await ledger()).toEqual(before)
    expect(before.every(({ hash }) => hash === null)).toBe(true)
  })

  test("simulate follows extends, with the caller's own access", async () => {
    const { repo } = await opened(
      { private: false, permissions: { stranger: 'write' } },
      { label: 'wip' },
    )
    const [owner] = repo.fullName.split('/')
    const parent = await world.repo({
      owner,
      private: true,
      policy: { labels: { block: ['wip'] } },
    })
    const json = { policy: `extends: ${parent.fullName}` }
    const { body } = await call(repo, 'POST /simulate', { json })
    expect(body.changed.at(-1).would.state).toBe('blocked')
    const token = world.userToken('stranger')
    expect((await call(repo, 'POST /simulate', { json, token })).status).toBe(400)
  })
})
