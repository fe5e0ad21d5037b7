// Freezes, a red base, dependencies, priority and update turns.
import { describe, expect, test } from 'vitest'
import { command, said } from '../support.ts'
import {
  baseGate,
  CI_TAKES,
  HOUR,
  landed,
  landingOrder,
  MINUTE,
  SECOND,
  useBase,
} from './support.ts'

const { world, worker, wait, repoWith, cleared, heard } = useBase()

async function approved(repo, fields = {}) {
  const pull = await repo.open({
    ci: 'green',
    files: [`file-${repo.state.pulls.length}.ts`],
    ...fields,
  })
  await pull.approve('rita')
  await wait(20 * SECOND)
  return pull
}

test('a repository that uses none of this has no base gate and no base object', async () => {
  const pull = await approved(await repoWith({}))
  expect(pull.merges).toHaveLength(1)
  expect(await baseGate(pull)).toBeUndefined()
  expect([...worker.objects.keys()].filter((name) => name.startsWith('base:'))).toEqual([])
})

describe('a freeze', () => {
  async function frozen(merge = {}) {
    const repo = await repoWith(merge)
    const note = await repo.open()
    await command(note, 'will', 'freeze the release is today')
    return { repo, note }
  }

  test('stops landing until its source lifts it', async () => {
    const { repo, note } = await frozen()
    const pull = await approved(repo)
    await wait(HOUR)
    expect(await baseGate(pull)).toMatchObject({
      status: 'wait',
      reason: 'main is frozen by will: the release is today.',
    })
    expect([pull.merges, pull.check.conclusion, heard('needs-owner')]).toEqual([[], null, []])
    await command(pull, 'rita', 'unfreeze')
    expect(said(pull).at(-1)).toMatch(/Only whoever froze it, or an owner/)
    await command(note, 'will', 'unfreeze')
    await wait(20 * SECOND)
    expect(pull.merges).toHaveLength(1)
  })

  test('is lifted by an owner, and passed by an override', async () => {
    const { repo } = await frozen()
    const [urgent, other] = [await approved(repo), await approved(repo)]
    await command(urgent, 'owen', `override ${urgent.sha} hotfix`)
    await wait(20 * SECOND)
    expect(landed([urgent, other])).toEqual([urgent.number])
    expect(said(urgent).at(-1)).toMatch(/Waived base: main is frozen/)
    await command(urgent, 'owen', 'unfreeze')
    await wait(20 * SECOND)
    expect(other.merges).toHaveLength(1)
  })

  test('needs write access, and concerns one base', async () => {
    const repo = await repoWith({})
    await repo.push({ branch: 'release' })
    const [note, elsewhere] = [await repo.open(), await repo.open({ base: 'release' })]
    await command(note, 'stranger', 'freeze')
    expect(said(note).at(-1)).toMatch(/needs write access/)
    await command(elsewhere, 'will', 'freeze')
    expect((await approved(repo)).merges).toHaveLength(1)
  })

  test('takes back a green check', async () => {
    const repo = await repoWith({ rules: [] })
    const pull = await approved(repo)
    await wait(HOUR)
    expect(pull.check.conclusion).toBe('success')
    await command(await repo.open(), 'will', 'freeze')
    await wait(20 * SECOND)
    expect(pull.check.conclusion).toBeNull()
  })

  test('that begins during the last read stops the merge', async () => {
    const repo = await repoWith({})
    const [note, pull] = [await repo.open(), await repo.open({ ci: 'green' })]
    await wait(HOUR)
    worker.beforeObjectCall((name, method) => {
      if (method === 'wakeDue') throw new Error(`${name} is overloaded`)
      if (
        method === 'wake' &&
        name.endsWith('/2') &&
        said(note)[0] === undefined &&
        pull.check.conclusion === 'success'
      )
        throw new Error('lost')
    })
    const isLastRead = ({ operation }) =>
      operation === 'Snapshot' && pull.check.conclusion === 'success'
    repo.faults.after(isLastRead, async () => void (await command(note, 'will', 'freeze')))
    await pull.approve('rita')
    await wait(MINUTE)
    expect(pull.mergeCalls).toEqual([])
  })

  test('keeps the order, with priority labels first', async () => {
    const { repo, note } = await frozen({ priority_labels: ['hotfix'] })
    const pulls = [
      await approved(repo),
      await approved(repo),
      await approved(repo, { label: 'Hotfix' }),
    ]
    await command(note, 'will', 'unfreeze')
    await wait(MINUTE)
    expect(landingOrder(pulls)).toEqual([4, 2, 3])
  })
})

describe('a red base', () => {
  async function red(merge = {}) {
    const repo = await repoWith({ pause_on_red: true, ...merge })
    const [left, right] = await cleared(repo, 'left.ts', 'right.ts')
    expect(landed([left, right])).toEqual([1, 2])
    const early = await repo.open({
      ci: 'green',
      files: ['early.ts'],
      head: left.state.baseCommit.sha,
    })
    await early.push({ ci: 'green', files: ['early.ts'] })
    await wait(CI_TAKES + MINUTE)
    await early.approve('rita')
    await wait(MINUTE)
    return { repo, early }
  }

  test('stops landing, names the merges since green, and lets an up-to-date fix in', async () => {
    const { repo, early } = await red()
    expect(await baseGate(early)).toMatchObject({
      code: 'base-red',
      reason: 'main is red: ci failed. Merged since it was last green: #2.',
    })
    expect(heard('base-red')).toMatchObject([{ number: null, text: expect.stringContaining('#2') }])
    const fix = await approved(repo, { files: { 'right.ts': null } })
    expect(landed([early, fix])).toEqual([fix.number])
    await wait(CI_TAKES)
    expect(early.merges).toHaveLength(1)
    expect([heard('base-red').length, heard('base-green').length]).toEqual([1, 1])
  })

  test('stays red while its failed run is run again, and an override passes it', async () => {
    const { repo, early } = await red()
    await repo.ciRuns.at(-1).rerun()
    await repo.checkRun(repo.tip().sha, 'lint', 'green', { event: 'push', branch: 'main' })
    await wait(MINUTE)
    expect(early.merges).toEqual([])
    await command(early, 'owen', `override ${early.sha} needed now`)
    await wait(MINUTE)
    expect(early.merges).toHaveLength(1)
  })

  test('is found although its webhook was lost', async () => {
    const repo = await repoWith({ pause_on_red: true })
    const pull = await repo.open({ ci: 'green' })
    await wait(MINUTE)
    repo.faults.webhooks = 'drop'
    await repo.push({ files: ['broken.ts'] })
    await wait(CI_TAKES + SECOND)
    repo.faults.webhooks = 'deliver'
    await pull.approve('rita')
    await wait(MINUTE)
    expect([pull.merges, (await baseGate(pull)).code]).toEqual([[], 'base-red'])
  })

  test("is not made by a run that is not the base's own push", async () => {
    const repo = await repoWith({ pause_on_red: true })
    const pull = await repo.open({ ci: 'green' })
    await repo.push({ files: ['a.ts'] })
    const { sha } = repo.tip()
    await repo.checkRun(sha, 'ci', 'red', { event: 'schedule', branch: 'main' })
    await repo.checkRun(sha, 'ci', 'red', { event: 'push', branch: 'copy' })
    await pull.approve('rita')
    await wait(MINUTE)
    expect(pull.merges).toHaveLength(1)
  })
})

describe('Depends-On', () => {
  const repoWithDependencies = () => repoWith({ depends_on: true })

  test('waits until the other has merged', async () => {
    const repo = await repoWithDependencies()
    const first = await repo.open({ ci: 'green' })
    const second = await approved(repo, { body: 'Adds a page.\r\n\r\ndepends-on: #1' })
    await wait(HOUR)
    expect(await baseGate(second)).toMatchObject({ status: 'wait', code: 'dependency-open' })
    await first.approve('rita')
    await wait(20 * SECOND)
    expect(landingOrder([first, second])).toEqual([1, 2])
  })

  test('is only text without the setting', async () => {
    expect((await approved(await repoWith({}), { body: 'Depends-On: #9' })).merges).toHaveLength(1)
  })

  test.each([
    ['dependency-missing', '#99'],
    ['dependency-closed', '#1'],
    ['dependency-cycle', '#2'],
    ['dependency-unreadable', 'other/repo#1'],
    ['dependencies-too-many', Array.from({ length: 51 }, (_, i) => `#${i + 3}`).join(' ')],
  ])('blocks with %s', async (code, value) => {
    const repo = await repoWithDependencies()
    await (await repo.open()).close()
    const pull = await approved(repo, { body: `Depends-On: ${value}` })
    expect(await pull.stored()).toMatchObject({ state: 'blocked', actor: 'author' })
    expect(await baseGate(pull)).toMatchObject({ code })
  })

  describe('on one that merged into a feature branch', () => {
    async function stacked() {
      const repo = await repoWithDependencies()
      const bottom = await repo.open({ branch: 'feature', ci: 'green' })
      await (await repo.open({ base: 'feature' })).merge()
      return { repo, bottom }
    }

    test('blocks until the line also names what brings that branch to the base', async () => {
      const { repo, bottom } = await stacked()
      const pull = await approved(repo, { body: 'Depends-On: #2' })
      expect(await baseGate(pull)).toMatchObject({ code: 'dependency-elsewhere', actor: 'author' })
      await pull.editBody('Depends-On: #1, #2')
      await wait(MINUTE)
      expect(await baseGate(pull)).toMatchObject({ code: 'dependency-open' })
      await bottom.merge()
      await wait(MINUTE)
      expect(pull.merges).toHaveLength(1)
    })

    test('blocks if that branch had merged before it', async () => {
      const repo = await repoWithDependencies()
      const bottom = await repo.open({ branch: 'feature', ci: 'green' })
      // The same author's would be a stack, which Clearhead points at main.
      const late = await repo.open({ base: 'feature', author: 'will' })
      await bottom.merge()
      await wait(MINUTE)
      await late.merge()
      const pull = await approved(repo, { body: 'Depends-On: #1, #2' })
      expect(await baseGate(pull)).toMatchObject({ code: 'dependency-elsewhere' })
    })

    test('lets the pull request of that branch merge', async () => {
      const { bottom } = await stacked()
      await bottom.editBody('Depends-On: #2')
      await bottom.ci('green')
      await bottom.approve('rita')
      await wait(2 * MINUTE)
      expect(bottom.merges).toHaveLength(1)
    })
  })

  test('a cycle blocks its members until one lets go', async () => {
    const repo = await repoWithDependencies()
    const pulls = []
    for (const on of [2, 3, 1]) pulls.push(await approved(repo, { body: `Depends-On: #${on}` }))
    for (const pull of pulls)
      expect(await baseGate(pull)).toMatchObject({ code: 'dependency-cycle' })
    await pulls[2].editBody('Stands alone.')
    await wait(MINUTE)
    expect(landingOrder(pulls)).toEqual([3, 2, 1])
  })

  test('a pull request onto the branch of a held one waits too', async () => {
    const repo = await repoWithDependencies()
    const below = await repo.open({ branch: 'feature' })
    await command(below, 'rita', 'hold')
    await repo.setRules({ branch: 'feature', required: ['ci'] })
    const above = await approved(repo, { base: 'feature', author: 'will' })
    await wait(HOUR)
    expect(await baseGate(above)).toMatchObject({ code: 'base-held' })
    await command(below, 'rita', 'release')
    await wait(20 * SECOND)
    expect(above.merges).toHaveLength(1)
  })
})

test('a pull request that restarts as it takes the turn to update still gives the turn back', async () => {
  const repo = await repoWith(
    { update_branch: true },
    { strict: true, ci: { pulls: true, takesMs: MINUTE } },
  )
  const [first, other] = [
    await repo.open({ files: ['a.ts'] }),
    await repo.open({ files: ['b.ts'] }),
  ]
  await repo.push({ files: ['notes.md'] })
  await wait(2 * MINUTE)
  repo.faults.after(/update-branch/, () => {
    first.toDraft()
    for (const object of worker.objects.values()) object.restart()
  })
  await first.approve('rita')
  await wait(MINUTE)
  await other.approve('rita')
  await wait(5 * MINUTE)
  expect(landed([first, other])).toEqual([2])
})

test('one that moves to another base gives up its turn, although the old base does not answer at first', async () => {
  const ci = { pulls: true, takesMs: 3 * MINUTE }
  const repo = await repoWith({ update_branch: true }, { strict: true, ci })
  const [first, other] = [
    await repo.open({ files: ['a.ts'] }),
    await repo.open({ files: ['b.ts'] }),
  ]
  await repo.push({ files: ['notes.md'] })
  await wait(4 * MINUTE)
  await first.approve('rita')
  await wait(10 * SECOND)
  await other.approve('rita')
  await wait(10 * SECOND)
  worker.beforeObjectCall((name) => {
    if (name.startsWith('base:')) throw new Error('overloaded')
  })
  await first.retarget('dev')
  await wait(10 * SECOND)
  worker.beforeObjectCall()
  await wait(6 * MINUTE)
  expect(landed([first, other])).toEqual([2])
})

test('a hung check loses the turn to update after the set time, and others are told who holds it', async () => {
  const hangs = (run) => (world.hub.commits.get(run.sha).tree.has('hang.ts') ? Infinity : MINUTE)
  const repo = await repoWith(
    { update_branch: true, update_timeout_minutes: 10 },
    { strict: true, ci: { pulls: true, takesMs: MINUTE } },
  )
  const [hung, other] = [
    await repo.open({ files: ['hang.ts'] }),
    await repo.open({ files: ['b.ts'] }),
  ]
  await repo.push({ files: ['notes.md'] })
  await wait(2 * MINUTE)
  repo.runCi({ takesMs: hangs })
  await hung.approve('rita')
  await wait(10 * SECOND)
  await other.approve('rita')
  await wait(8 * MINUTE)
  expect((await other.stored()).gates.find(({ id }) => id === 'mergeable').reason).toMatch(
    /the turn of #1/,
  )
  expect(other.heads).toHaveLength(1)
  await wait(4 * MINUTE)
  expect(landed([hung, other])).toEqual([2])
})
