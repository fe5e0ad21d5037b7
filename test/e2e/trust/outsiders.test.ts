// What needs the real runtime. Floods and anything slow are in ../operation, on a virtual clock.

import { describe, expect, test } from 'vitest'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import { expectMerged, merging } from '../support.ts'

const { world, worker } = useVirtualClearhead()

describe('an outsider', () => {
  test('who posts six comments of 13,107 findings each is ignored', async () => {
    const repo = await world.repo({ policy: merging() })
    const pull = await repo.open({ ci: 'green' })
    for (let i = 0; i < 6; i++) await pull.comment('stranger', 'P1:x\n'.repeat(13_107))
    expect((await pull.status()).problem).toBeNull()
    await pull.approve()
    await expectMerged(pull)
    const sizes = { facts: 'fact', blobs: 'json', receipts: 'body', pulls: 'status' }
    for (const [table, column] of Object.entries(sizes)) {
      const sql = `select total(length(${column})) as bytes from ${table} where repo_id = ?`
      expect((await worker.query(sql, repo.id))[0].bytes, table).toBeLessThan(100_000)
    }
  })

  test.for(['after', 'before'])(
    "who opens a pull request at a maintainer's head, %s the maintainer's, stops only their own",
    async (order) => {
      const repo = await world.repo({ policy: merging(), required: ['ci', 'clearhead'] })
      const head = await repo.push({ branch: 'work', by: 'alice', files: ['src/work.ts'] })
      const openCopy = () => repo.open({ author: 'stranger', fork: true, head })
      const early = order === 'before' && (await openCopy())
      const pull = await repo.open({ branch: 'work', head, ci: 'green' })
      const copy = early || (await openCopy())
      await copy.status()
      await pull.approve()
      await expectMerged(pull)
      await copy.status()
      expect(copy.mergeCalls).toEqual([])
    },
  )

  test("is not merged at the head of a maintainer's open pull request, even if approved", async () => {
    const repo = await world.repo({ policy: merging() })
    const pull = await repo.open({ ci: 'green', label: 'do-not-merge' })
    await pull.status()
    const copy = await repo.open({ author: 'stranger', fork: true, head: pull.sha })
    await copy.approve()
    await copy.status()
    expect(copy.mergeCalls).toEqual([])
    expect(pull.check.conclusion).not.toBe('success')
  })
})

describe('a list of files that contradicts its count', () => {
  const many = Array.from({ length: 150 }, (_, index) => [`docs/page-${index}.md`, 1])

  test.for([
    ['on the first page', { 'src/auth/login.ts': 1 }],
    ['on a later page', { ...Object.fromEntries(many), 'src/auth/login.ts': 1 }],
  ])('hides no protected path %s when the count is 0', async ([, files]) => {
    const policy = merging({ review: { approvals: 0 } })
    const repo = await world.repo({ policy, quirks: { zeroChangedFiles: true } })
    const pull = await repo.open({ ci: 'green', files })
    expect(await pull.status()).toMatchObject({ lane: 'external', problem: null })
    expect(pull.mergeCalls).toEqual([])
    await pull.approve()
    await expectMerged(pull)
  })

  test('meets no rule on the number of files when the count is 0', async () => {
    const policy = merging({ merge: { rules: [{ max_files: 1 }] } })
    const repo = await world.repo({ policy, quirks: { zeroChangedFiles: true } })
    const pull = await repo.open({ ci: 'green', files: ['a.md', 'b.md'] })
    await pull.approve()
    expect((await pull.status()).auto_merge.eligible).toBe(false)
    expect(pull.mergeCalls).toEqual([])
  })

  test('is judged when a file that became a symbolic link is listed twice', async () => {
    const repo = await world.repo({ policy: merging(), quirks: { symlinked: ['README.md'] } })
    const pull = await repo.open({ ci: 'green', files: ['README.md'] })
    await pull.approve()
    await expectMerged(pull)
    expect(repo.requests.filter(({ path }) => path.endsWith('/files')).length).toBeLessThan(4)
  })
})
