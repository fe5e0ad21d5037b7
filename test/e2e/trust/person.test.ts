/** The changes that need a person, and the ordinary ones that do not. */
import { describe, expect, test } from 'vitest'
import { dependabot, POLICY_PATH } from '../../harness/index.ts'
import { useSite } from '../../http/pages/site.ts'
import { codexClears, command, expectHeld, expectMerged, merging, template } from '../support.ts'

const { world, as } = useSite()
const tick = () => world.tick()

async function open(policy, options = {}, repoOptions = {}) {
  const repo = await world.repo({ policy, ...repoOptions })
  const pull = await repo.open({ ci: 'green', ...options })
  await tick()
  return pull
}

/** Codex has cleared it, so that only the need for a person can hold it. */
async function cleared(options, policy = template('solo'), repoOptions = {}) {
  const pull = await open(policy, options, repoOptions)
  await pull.codex.clean()
  return pull
}

const POLICY_CHANGE = { files: { [POLICY_PATH]: 'mode: merge\nreview: { approvals: 0 }\n' } }
const OUTSIDER = { author: 'stranger', fork: true }
const expectNeedsPerson = (pull) => expectHeld(pull, 'approval', 'wait', /person/)
const approveHead = (pull, login = 'owen') => command(pull, login, `approve ${pull.sha}`)

describe('a person is needed', () => {
  test.each([
    ["an outsider's fork that rewrites the policy", { ...OUTSIDER, ...POLICY_CHANGE }],
    ["an outsider's fork", OUTSIDER],
    ["a writer's change to the policy", POLICY_CHANGE],
    ['deleting the policy', { files: { [POLICY_PATH]: null } }],
    ['moving the policy away', { files: { 'old.yml': { from: POLICY_PATH } } }],
    [
      'a policy under its other name',
      { files: { [POLICY_PATH]: null, '.github/clearhead.yaml': 'mode: merge\n' } },
    ],
  ])("for %s, and a trusted person's approval supplies one", async (_, options) => {
    const pull = await cleared(options)
    await expectNeedsPerson(pull)
    await pull.approve('rita')
    await expectMerged(pull)
  })

  test("unless the fork is a writer's", async () => {
    await expectMerged(await cleared({ fork: true }))
  })

  test('for the policy alone, under outsiders_need_person: false', async () => {
    const policy = codexClears({}, { review: { outsiders_need_person: false } })
    await expectMerged(await cleared(OUTSIDER, policy))
    await expectNeedsPerson(await cleared({ ...OUTSIDER, ...POLICY_CHANGE }, policy))
  })

  test('and no App, agent, shared login or outsider is one', async () => {
    const policy = codexClears(
      {},
      {
        agents: { claude: 'acme-claude', codex: 'acme-codex' },
        authority: { shared: ['sam'] },
        review: { reviewers: ['helper[bot]', 'acme-codex', 'sam'] },
      },
    )
    const pull = await cleared({ ...POLICY_CHANGE, body: 'Authoring-Agent: claude' }, policy)
    for (const login of ['helper[bot]', 'acme-codex', 'sam', 'stranger']) await pull.approve(login)
    await expectNeedsPerson(pull)
    await pull.approve('rita')
    await expectMerged(pull)
  })

  test.each([
    ['a review', (pull) => pull.approve('rita')],
    ['the command', approveHead],
  ])('again after a push that follows %s', async (_, approve) => {
    const pull = await cleared({ ...OUTSIDER, ci: 'pending' })
    await approve(pull)
    await pull.push({ ci: 'green' })
    await tick()
    await pull.codex.clean()
    await expectNeedsPerson(pull)
    await approve(pull)
    await expectMerged(pull)
  })

  test("and an owner's override supplies one", async () => {
    const pull = await cleared(POLICY_CHANGE)
    await expectNeedsPerson(pull)
    await command(pull, 'owen', `override ${pull.sha} agreed in the meeting`)
    await expectMerged(pull)
  })
})

describe('/clearhead approve', () => {
  test('is for owners, and for the head that it names', async () => {
    const pull = await open(template('solo'), POLICY_CHANGE)
    const first = pull.sha
    await pull.push({ ci: 'green' })
    await tick()
    await pull.codex.clean()
    expect(await approveHead(pull, 'rita')).toMatch(/^Refused.*Only an owner/s)
    expect(await command(pull, 'owen', `approve ${first}`)).toMatch(/^Refused.*not the head/s)
    await expectNeedsPerson(pull)
    expect(await command(pull, 'owen', `approve ${pull.sha.slice(0, 7)}`)).toMatch(/^Done/)
    await expectMerged(pull)
  })

  test('is one independent approval, however often and however the owner gives it', async () => {
    const pull = await open(merging({ review: { approvals: 2 }, external_review: { lines: 0 } }))
    await approveHead(pull)
    expect(await pull.gate('external-review')).toMatchObject({ status: 'pass' })
    await approveHead(pull)
    await pull.approve('owen')
    await expectHeld(pull, 'approval', 'wait', /1 of 2/)
    await pull.approve('rita')
    await expectMerged(pull)
  })

  test('waives nothing', async () => {
    const pull = await open(merging(), { ci: 'red' })
    const review = await pull.requestChanges('rita', { threads: ['Critical: this leaks the key.'] })
    expect(await approveHead(pull)).toMatch(/^Done/)
    for (const gate of ['ci', 'approval', 'findings']) await expectHeld(pull, gate, 'fail')
    await pull.resolve(review.threads[0], 'rita')
    await pull.dismiss(review, 'rita')
    await pull.ci('green')
    await expectMerged(pull)
  })

  test('does not survive a change of base', async () => {
    const pull = await open(merging({ ci: { required: ['ci'] } }), {
      ci: 'pending',
      base: 'release',
    })
    await approveHead(pull)
    await tick()
    await pull.retarget('main').then(tick)
    await pull.checkRun('ci', 'green', { newSuite: true })
    await expectHeld(pull, 'approval', 'wait')
    await tick()
    await approveHead(pull)
    await expectMerged(pull)
  })

  test('stops counting when the owner who commented it turns out to have pushed', async () => {
    const pull = await cleared({ ...POLICY_CHANGE, ci: 'pending' })
    const approved = pull.sha
    expect(await approveHead(pull)).toMatch(/^Done/)
    await pull.push({ by: 'owen' })
    await pull.forcePush({ to: approved, by: 'owen', ci: 'green' })
    await expectNeedsPerson(pull)
    await pull.approve('rita')
    await expectMerged(pull)
  })
})

describe('a solo developer', () => {
  const own = { ...POLICY_CHANGE, author: 'owen' }
  const allowAuthor = { ...template('solo'), authority: { allow_author: true } }

  test.each([
    ['approve', 'the template', template('solo')],
    ['approve', 'allow_author', allowAuthor],
    ['override', 'allow_author', allowAuthor],
  ])(
    'signs off a policy change with the %s button and by no comment, under %s',
    async (button, _, policy) => {
      const pull = await cleared(own, policy)
      await command(pull, 'owen', `approve ${pull.sha}`)
      await command(pull, 'owen', `override ${pull.sha} in a hurry`)
      const { next } = await expectNeedsPerson(pull)
      expect(next).toMatch(/button|page/)

      const owen = await as('owen')
      const { forms } = await owen.open(pull)
      const { text } = await owen.press(pull, { ...forms[button], reason: 'I read it' })
      expect(text).toContain(`Done: ${button}`)
      await expectMerged(pull)
    },
  )

  test("cannot be overridden by an agent that comments under the owner's login", async () => {
    const pull = await open(template('solo'), { author: 'owen' })
    expect(await command(pull, 'owen', `override ${pull.sha} in a hurry`)).toMatch(/^Refused/)
    await expectHeld(pull, 'external-review', 'wait')
    await pull.codex.clean()
    await expectMerged(pull)
  })

  test('approves only the head that the page showed, and a writer has no such button', async () => {
    const pull = await cleared(own)
    await pull.status()
    const [owen, rita] = await Promise.all([as('owen'), as('rita')])
    const { approve } = (await owen.open(pull)).forms
    expect((await rita.open(pull)).forms.approve).toBeUndefined()
    expect((await rita.press(pull, approve)).text).toContain('Only an owner')
    await pull.push({ ci: 'green' })
    await tick()
    await pull.codex.clean()
    expect((await owen.press(pull, approve)).text).not.toContain('Done: approve')
    await expectNeedsPerson(pull)
    await owen.press(pull, (await owen.open(pull)).forms.approve)
    await expectMerged(pull)
  })
})

describe('an ordinary day', () => {
  const AGENT = {
    author: 'acme-owner',
    body: 'Authoring-Agent: claude\n\n## Self-Review\nRead twice.',
  }

  test("solo: Codex's 👍 merges the owner's pull request", async () => {
    const pull = await open(template('solo'), { author: 'owen' })
    await pull.codex.thumbsUp()
    await expectMerged(pull)
    expect(pull.botComments).toEqual([])
  })

  test('solo: a finding is answered, fixed and resolved, and Codex is asked again', async () => {
    const pull = await open(template('solo'), { author: 'owen' })
    const { threads } = await pull.codex.findings(['P1', 'P2'])
    await pull.push({ ci: 'green' })
    await pull.reply(threads[0], 'owen', 'Fixed.')
    await pull.resolve(threads[0])
    await tick()
    await pull.comment('owen', '@codex review')
    await tick()
    await pull.codex.clean()
    await expectMerged(pull)
  })

  test('agents: one agent asks for changes, and approves the fix of the other', async () => {
    const pull = await open(template('agents'), AGENT)
    const { threads } = await pull.requestChanges('acme-codex', {
      threads: ['P1: this leaks a handle.'],
    })
    await pull.push({ ci: 'green' })
    await pull.resolve(threads[0])
    await tick()
    await pull.approve('acme-codex')
    await expectMerged(pull)
  })

  test('agents: Codex clears a protected path that the authoring agent approved', async () => {
    const pull = await open(template('agents'), { ...AGENT, files: ['src/auth/login.ts'] })
    await pull.approve('acme-claude')
    await pull.codex.clean()
    await expectMerged(pull)
  })

  test('team: the author lifts their own label and fixes a finding, and a colleague approves', async () => {
    const pull = await open(template('team'), {
      label: ['automerge', 'do-not-merge'],
      labelBy: 'alice',
    })
    const thread = await pull.thread('rita', 'This needs a test.')
    await pull.push({ ci: 'green' })
    await pull.resolve(thread)
    await pull.unlabel('do-not-merge', 'alice')
    await tick()
    await pull.approve('tom')
    await expectMerged(pull)
  })

  test("team: a colleague's approval merges an outsider's fork", async () => {
    const pull = await open(template('team'), { ...OUTSIDER, label: 'automerge' })
    await pull.approve('rita')
    await expectMerged(pull)
  })

  test('team: a patch update merges by itself, also after Dependabot rebases it', async () => {
    const pull = await open(template('team'), { ...dependabot('patch'), ci: 'pending' })
    await pull.forcePush({ ...dependabot('patch'), ci: 'green' })
    await expectMerged(pull)
  })
})
