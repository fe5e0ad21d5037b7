/** The commands on a pull request's page. */
import { describe, test } from 'vitest'
import { API_TOKEN, eventually } from '../../harness/index.ts'
import { Client, pathOf } from './client.ts'
import { merging, useSite } from './site.ts'

const site = useSite()
const { world, worker, as, decided, presses } = site

describe('buttons', () => {
  test('an owner overrides their own pull request, and then reverts it', async ({ expect }) => {
    const [pull, owen] = await Promise.all([decided({}, { author: 'owen' }), as('owen')])
    const { forms } = await owen.open(pull)
    const { text } = await owen.press(pull, { ...forms.override, reason: 'Production is down' })
    expect(text).toContain('Done: override, which owen asked for on the page.')
    await pull.until('merged')
    expect(pull.merges).toMatchObject([{ sha: pull.sha }])
    const after = (await owen.open(pull)).forms
    expect(Object.keys(after)).toEqual(['revert', 'judge'])
    expect((await owen.press(pull, { ...after.revert, reason: 'Worse' })).text).toContain(
      'Opened #2.',
    )
  })

  test('hold, release, judge, delegate and revoke appear in turn, and work', async ({ expect }) => {
    const [pull, owen] = await Promise.all([decided(), as('owen')])
    const steps = [
      ['hold', {}, 'approve override hold freeze judge delegate'],
      ['release', {}, 'release approve freeze judge delegate'],
      ['judge', { call: 'merge' }, 'approve override hold freeze judge delegate'],
      [
        'delegate',
        { login: 'rita', rounds: '1', hours: '1' },
        'approve override hold freeze judge delegate',
      ],
      ['revoke', { login: 'rita' }, 'approve override hold freeze judge delegate revoke'],
    ]
    for (const [name, fields, offered] of steps) {
      const { forms } = await owen.open(pull)
      expect(Object.keys(forms).join(' ')).toBe(offered)
      expect((await owen.press(pull, { ...forms[name], ...fields })).text).toContain(
        `Done: ${name}`,
      )
    }
  })

  test('a delegate adds a round, and a double click adds no second', async ({ expect }) => {
    const policy = { ...merging, bots: { codex: {} }, review: { max_rounds: 1 } }
    const pull = await decided({ policy, permissions: { dee: 'read' } })
    await pull.codex.findings()
    await pull.comment('owen', '/clearhead delegate @dee rounds=5 hours=1')
    await pull.status()
    const dee = await as('dee')
    const { forms } = await dee.open(pull)
    expect(Object.keys(forms)).toEqual(['round'])
    const click = () => dee.press(pull, { ...forms.round, reason: 'Nearly there' })
    for (const { text } of await Promise.all([click(), click()])) expect(text).toContain('(4 left)')
    expect((await pull.status()).evidence.rounds.allowed).toBe(2)
  })

  test("the policy's owners get the buttons, by name or team, and an admin does not", async ({
    expect,
  }) => {
    const policy = { ...merging, authority: { owners: ['Rita', '@owning/leads'] } }
    const pull = await decided({ owner: 'owning', policy, teams: { leads: ['tess'] } })
    const offered = async (login) => 'override' in (await (await as(login)).open(pull)).forms
    expect(await Promise.all(['rita', 'tess', 'owen'].map(offered))).toEqual([true, true, false])
  })

  test('a form from another site is refused', async ({ expect }) => {
    const [pull, owen] = await Promise.all([decided(), as('owen')])
    const fields = { ...(await owen.open(pull)).forms.override, reason: 'Forged' }
    for (const headers of [{}, { origin: 'https://other.test', 'sec-fetch-site': 'same-site' }])
      expect((await owen.post(pathOf(pull), fields, headers)).status).toBe(403)
    expect((await owen.post('/auth/logout', {}, {})).status).toBe(403)
    expect(await presses(pull)).toBe(0)
  })

  test('no token reaches them, as a header or made into a cookie', async ({ expect }) => {
    const [pull, owen] = await Promise.all([decided(), as('owen')])
    const fields = { ...(await owen.open(pull)).forms.override, reason: 'An agent' }
    const token = world.userToken('owen')
    const session = JSON.stringify({
      id: world.account('owen').id,
      login: 'owen',
      token,
      until: 9e15,
    })
    const name = '__Host-clearhead-session'
    const altered = Buffer.from(owen.cookies.get(name), 'base64url')
    altered[altered.length - 2] ^= 1
    const cookies = [
      token,
      Buffer.from(session).toString('base64url'),
      altered.toString('base64url'),
    ]
    for (const headers of [
      ...[token, API_TOKEN].map((bearer) => ({ authorization: `Bearer ${bearer}` })),
      ...cookies.map((value) => ({ cookie: `${name}=${value}` })),
    ]) {
      const { status } = await new Client(site).post(pathOf(pull), fields, {
        origin: worker.url,
        ...headers,
      })
      expect(status).toBe(401)
    }
    expect(await presses(pull)).toBe(0)
  })

  test('a press is refused once the head or the base has moved', async ({ expect }) => {
    const [pull, owen] = await Promise.all([decided(), as('owen')])
    const { forms } = await owen.open(pull)
    await pull.quietly(() => pull.push({ ci: 'green' }))
    const stale = await owen.press(pull, { ...forms.override, reason: 'Looks fine' })
    expect(stale.text).toContain(
      `The page showed ${forms.override.sha.slice(0, 7)}, but the head is now`,
    )

    const { override } = (await owen.open(pull)).forms
    await pull.repo.push({ branch: 'release' })
    await pull.retarget('release')
    await pull.status()
    await world.tick()
    const { text } = await owen.press(pull, { ...override, reason: 'Looks fine' })
    expect(text).toContain('The base branch is now release')
    expect((await pull.status()).evidence.override).toBeNull()
  })

  test("a non-owner is offered none of an owner's, and is refused them", async ({ expect }) => {
    const [pull, rita, stranger] = await Promise.all([decided(), as('rita'), as('stranger')])
    const { forms } = await rita.open(pull)
    expect(Object.keys(forms)).toEqual(['hold', 'freeze'])
    expect(await stranger.open(pull)).toMatchObject({
      status: 200,
      html: expect.not.stringContaining('name="command"'),
    })
    const fields = { ...forms.hold, command: 'override', reason: 'Trust me' }
    expect((await stranger.press(pull, fields)).status).toBe(403)
    expect(await presses(pull)).toBe(0)
    expect((await rita.press(pull, fields)).text).toContain('Only an owner may override')
    expect(pull.merges).toEqual([])
  })

  test('a bad form says what is wrong, and records nothing', async ({ expect }) => {
    const [pull, owen] = await Promise.all([decided(), as('owen')])
    const { forms } = await owen.open(pull)
    for (const [fields, words] of [
      [{ ...forms.override, reason: ' ' }, 'The reason is missing'],
      [
        { ...forms.delegate, login: 'rita', rounds: '99', hours: '1' },
        'Rounds must be from 1 to 20',
      ],
      [{ ...forms.hold, command: 'constructor' }, 'no such button'],
      [{ ...forms.hold, sha: '' }, 'incomplete'],
    ])
      expect(await owen.press(pull, fields)).toMatchObject({
        status: 400,
        text: expect.stringContaining(words),
      })
    expect(await presses(pull)).toBe(0)
  })

  test('a body that is no form is a 400', async ({ expect }) => {
    const [pull, owen] = await Promise.all([decided(), as('owen')])
    expect(await owen.postMalformed(pathOf(pull))).toMatchObject({
      status: 400,
      text: expect.stringContaining('The form cannot be read'),
    })
  })

  test('a press during an outage is kept, and answered afterwards', async ({ expect }) => {
    const [pull, owen] = await Promise.all([decided(), as('owen')])
    const { forms } = await owen.open(pull)
    const recover = pull.repo.faults.fail('Snapshot', { times: Infinity })
    const { location } = await owen.post(pathOf(pull), forms.hold)
    expect((await owen.request(location)).text).toContain('No answer yet')
    recover()
    await eventually(async () => (await pull.status()).state === 'escalated')
    expect((await owen.request(location)).text).toContain('Done: hold')
  })
})
