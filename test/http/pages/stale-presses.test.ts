/** A button acts on what its page showed. */
import { describe, test } from 'vitest'
import { command, expectHeld, expectMerged } from '../../e2e/support.ts'
import { merging, useSite } from './site.ts'

const { world, as, decided } = useSite()

describe('a press on a page that is out of date', () => {
  test.for([
    ['a second hold', (pull) => command(pull, 'tom', 'hold for the audit'), 'for the audit'],
    [
      'a hold whose webhook is lost',
      (pull) => pull.quietly(() => pull.comment('tom', '/clearhead hold for the audit')),
      'for the audit',
    ],
    [
      'a label that the author removed',
      (pull) => pull.label('human-hold', 'tom').then(() => pull.unlabel('human-hold', 'alice')),
      'human-hold',
    ],
  ])('does not release %s, and shows it', async ([, raise, words], { expect }) => {
    const [pull, owen] = await Promise.all([decided(), as('owen')])
    await command(pull, 'rita', 'hold until Monday')
    await pull.approve('tina')
    await pull.status()
    const { release } = (await owen.open(pull)).forms
    await raise(pull)
    const { text } = await owen.press(pull, release)
    expect(text).not.toContain('Done: release')
    expect(text).toContain(words)
    await expectHeld(pull, 'hold', 'fail', /until Monday/)
    await owen.press(pull, (await owen.open(pull)).forms.release)
    await expectMerged(pull)
  })

  /** GitHub requires nothing here, so only Clearhead stands between an override and a merge. */
  const unguarded = { policy: { ...merging, ci: { required: ['ci'] } }, required: [] }

  test.for([
    ['CI has gone red', 'green', (pull) => pull.checkRun('ci', 'red')],
    ['CI that was running has gone red', 'pending', (pull) => pull.checkRun('ci', 'red')],
    ['changes were requested', 'green', (pull) => pull.requestChanges('rita')],
    [
      'it was closed and reopened',
      'green',
      (pull) =>
        pull
          .close()
          .then(() => world.tick())
          .then(() => pull.reopen()),
    ],
  ])('does not override once %s', async ([, ci, change], { expect }) => {
    const [pull, owen] = await Promise.all([decided(unguarded), as('owen')])
    await pull.checkRun('ci', ci)
    await pull.status()
    const { override } = (await owen.open(pull)).forms
    await change(pull)
    const { text } = await owen.press(pull, { ...override, reason: 'Reviewed offline' })
    expect(text).not.toContain('Done: override')
    expect((await pull.status()).evidence.override).toBeNull()
    expect(pull.mergeCalls).toEqual([])

    await pull.checkRun('ci', 'green')
    await pull.approve('rita')
    await expectMerged(pull)
  })

  test('leaves no override behind on a closed pull request', async ({ expect }) => {
    const [pull, owen] = await Promise.all([decided(), as('owen')])
    const { override } = (await owen.open(pull)).forms
    await pull.close()
    const { text } = await owen.press(pull, { ...override, reason: 'Reviewed offline' })
    expect(text).not.toContain('Done: override')
    await pull.reopen()
    await expectHeld(pull, 'approval', 'wait')
    await owen.press(pull, { ...(await owen.open(pull)).forms.override, reason: 'Still fine' })
    await expectMerged(pull)
  })

  test('still works when things have only got better', async ({ expect }) => {
    const [pull, owen] = await Promise.all([decided({}, { ci: 'pending' }), as('owen')])
    const { override } = (await owen.open(pull)).forms
    await pull.ci('green')
    await pull.comment('stranger', 'Looking forward to this.')
    const { text } = await owen.press(pull, { ...override, reason: 'Reviewed offline' })
    expect(text).toContain('Done: override')
    await expectMerged(pull)
  })

  test.for([
    ['a push', (pull) => pull.push({ ci: 'green' })],
    [
      'a change of base',
      (pull) => pull.retarget('release').then(() => pull.checkRun('ci', 'green')),
    ],
  ])('holds after %s', async ([, change], { expect }) => {
    const [pull, rita] = await Promise.all([decided(unguarded), as('rita')])
    const { hold } = (await rita.open(pull)).forms
    await change(pull)
    await pull.status()
    expect((await rita.press(pull, hold)).text).toContain('Done: hold')
    await world.tick()
    await pull.checkRun('ci', 'green', { newSuite: true })
    await pull.approve('tina')
    await expectHeld(pull, 'hold', 'fail')
    await command(pull, 'owen', 'release')
    await expectMerged(pull)
  })
})
