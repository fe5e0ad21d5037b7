/** Each command against the Worker on workerd and the simulated GitHub. */
import { tmpdir } from 'node:os'
import { afterAll, describe, expect, test } from 'vitest'
import { API_TOKEN, eventually, listen, useClearhead } from '../harness/index.ts'
import { command } from './world.ts'

const { world, worker, tick } = useClearhead()
const github = await listen(world)
afterAll(github.close)

const CHECK = { mode: 'check', merge: { settle_seconds: 0 } }
const MERGE = { ...CHECK, mode: 'merge' }

/** A repository, and the command line as `login` would run it there. */
async function setUp(options, login = 'rita') {
  const repo = await world.repo(options)
  const settings = {
    GH_REPO: repo.fullName,
    GH_TOKEN: world.userToken(login),
    GITHUB_API_URL: github.url,
    CLEARHEAD_URL: worker.url,
    CLEARHEAD_TOKEN: API_TOKEN,
  }
  const clearhead = (line: string, { input = '', env = {}, ...io } = {}) =>
    command(line, { cwd: tmpdir(), env: { ...settings, ...env }, stdin: async () => input, ...io })
  const json = async (line: string, io?) => JSON.parse((await clearhead(`${line} --json`, io)).out)
  return { repo, clearhead, json }
}

describe.concurrent('with a deployment', () => {
  test('status names the next step, and wait returns once it is taken', async () => {
    const { repo, clearhead, json } = await setUp({ policy: MERGE })
    const pull = await repo.open({ ci: 'green' })
    expect(await clearhead(`status ${pull.branch} --refresh --exit-status`)).toMatchObject({
      code: 5,
      out: expect.stringContaining('Next: Get an approval'),
    })
    expect(await json('status 1', { env: { CLEARHEAD_TOKEN: '' } })).toMatchObject({ number: 1 })

    let progress = ''
    const waiting = clearhead('wait 1', { err: (text) => (progress += text) })
    await eventually(() => progress.includes('is waiting for approval'))
    await pull.approve('rita')
    expect((await waiting).code).toBe(0)
    await pull.until('merged')
  })

  test('status and explain name each scope that matched, and whose approval is missing', async () => {
    const scopes = [{ name: 'tax', when: { paths: ['tax/**'] }, require: { from: ['@acme/tax'] } }]
    const { repo, clearhead } = await setUp({
      policy: { ...CHECK, scopes },
      owner: 'acme',
      teams: { tax: ['tom'] },
    })
    await repo.open({ ci: 'green', files: ['tax/vat.ts'] })
    for (const line of ['status 1 --refresh', 'explain 1']) {
      const { out } = await clearhead(line)
      expect(out).toContain('scope tax: Applies because tax/vat.ts is changed.')
      expect(out).toContain('Get an approval from @acme/tax')
    }
  })

  test('audit, metrics and policy simulate print tables', async () => {
    const { repo, clearhead, json } = await setUp({ policy: MERGE })
    const pull = await repo.open({ ci: 'green', title: 'Add a \u001b[2Jcache' })
    await pull.approve('rita')
    await eventually(async () => (await json('audit')).counts.cleared)
    expect((await clearhead('audit')).out).toMatch(/#1 .* cleared +Add a +\S*cache\n/)
    expect((await clearhead('audit')).out).not.toContain('\u001b')
    expect((await clearhead('metrics')).out).toMatch(/Merged: cleared +1\n/)
    expect((await clearhead('metrics --since soon')).err).toContain('ISO 8601')
    const input = JSON.stringify({ ...MERGE, review: { approvals: 2 } })
    expect((await clearhead('policy simulate -', { input })).out).toMatch(
      /#1 .* cleared +waiting +approval: /,
    )
    expect((await clearhead('policy simulate -', { input: 'revew: {}' })).err).toContain('revew')
  })

  test('wait has a code for each other ending', async () => {
    const { repo, clearhead } = await setUp({ policy: CHECK })
    const pull = await repo.open({ ci: 'green' })
    expect((await clearhead('wait 1 --timeout 5s')).code).toBe(5)
    await pull.label('do-not-merge')
    expect((await clearhead('wait 1')).code).toBe(3)
    await pull.comment('rita', '/clearhead hold')
    expect((await clearhead('wait 1')).code).toBe(4)
    await pull.close()
    expect((await clearhead('wait 1')).code).toBe(6)
    expect((await clearhead('wait 99')).code).toBe(1)
  })

  test('a claim has one holder at a time', async () => {
    const { clearhead } = await setUp({})
    expect((await clearhead('claim docs/api --holder ann')).out).toMatch(
      /^ann holds docs\/api until 2/,
    )
    expect(await clearhead('claim docs/api --holder bob')).toMatchObject({
      code: 3,
      out: expect.stringContaining('Taken: ann holds'),
    })
    expect((await clearhead('claim docs/api --holder bob --release')).code).toBe(3)
    expect((await clearhead('claim docs/api --holder ann --release')).code).toBe(0)
    expect((await clearhead('claim docs/api --holder bob')).code).toBe(0)
  })

  test('doctor fails on an error, and not on a warning', async () => {
    const { repo, clearhead } = await setUp({ policy: MERGE })
    expect(await clearhead('doctor')).toMatchObject({
      code: 0,
      out: expect.stringMatching(/^warning/),
    })
    repo.installation.permissions.contents = 'read'
    expect(await clearhead('doctor')).toMatchObject({
      code: 1,
      out: expect.stringMatching(/error +The installation lacks Contents: write/),
    })
  })

  test('an export verifies and replays, until it is tampered with', async () => {
    const { repo, clearhead, json } = await setUp({ policy: MERGE })
    const pull = await repo.open({ ci: 'green' })
    await pull.until('waiting')
    await pull.approve('rita')
    await pull.until('merged')
    const { out: input } = await clearhead('receipts export')
    const { ok, anchor } = await json('receipts verify -', { input })
    expect(ok).toBe(true)
    expect((await clearhead(`receipts verify --anchor ${anchor}`)).code).toBe(0)
    expect((await clearhead('receipts replay -', { input })).out).toMatch(
      /^([2-9]) of \1 decisions/,
    )

    const failure = async (line: string, input: string) => {
      const { code, out, err } = await clearhead(line, { input })
      return code === 1 && out + err
    }
    const forged = input.replace('"state":"waiting"', '"state":"cleared"')
    expect(await failure('receipts verify -', forged)).toContain('does not match its digest')
    expect(await failure('receipts replay -', forged)).toContain('was  state: cleared')
    const first = input.split('\n')[0]
    expect(await failure(`receipts verify - --anchor ${anchor}`, first)).toContain('is missing')
    expect(await failure('receipts verify -', '')).toContain('no receipts')
    expect(await failure('receipts verify -', `${first}\n{`)).toContain('Line 2')
    const bare = (await clearhead('receipts export --no-inputs')).out
    expect(await failure('receipts replay -', bare)).toContain('no inputs')
  })

  test('the hook lets through only what the server and the policy allow', async () => {
    const { repo, clearhead } = await setUp({ policy: { ...CHECK, body: { require_agent: true } } })
    const hook = (command: string) =>
      clearhead('hook', { input: JSON.stringify({ tool_name: 'Bash', tool_input: { command } }) })
    const body = 'Authoring-Agent: claude'
    expect((await hook('gh pr create --body Hello')).code).toBe(2)
    expect((await hook(`gh pr create --body '${body}'`)).code).toBe(0)

    const pull = await repo.open({ ci: 'green', body })
    expect((await hook('gh pr merge 1')).err).toContain('is waiting, not cleared')
    await pull.thread('rita', 'nit: rename this')
    await pull.approve('rita')
    await pull.until('cleared')
    expect((await hook('gh pr merge 1')).code).toBe(0)
    expect((await hook('gh pr merge 1 --admin')).err).toContain('unresolved review thread')
  })
})

describe.concurrent('explain', () => {
  const gate = ({ gates }, id: string) => gates.find((other) => other.id === id)
  const assumed = ({ assumptions }, id: string) => assumptions.find((other) => other.id === id)

  test("gives the Worker's gates, and shows which head a stale 👍 was for", async () => {
    const policy = { ...CHECK, mode: 'observe', bots: { codex: { role: 'clears' } } }
    const { repo, clearhead, json } = await setUp({ policy })
    const pull = await repo.open({ ci: 'green', files: ['src/auth/keys.ts'] })
    const old = pull.sha.slice(0, 7)
    await tick()
    await pull.codex.thumbsUp()
    await tick()
    const head = (await pull.push({ ci: 'green' })).slice(0, 7)

    const { gates } = await json('explain 1')
    expect(gates).toEqual((await pull.status()).gates)
    const { out } = await clearhead('explain 1', { columns: 80 })
    expect(out).toMatch(new RegExp(`○ ${old} .*\n.*│ stale +Codex gave 👍[^●]*● ${head}`))
    expect(out.split('\n').filter((line) => line.length > 80)).toEqual([])
    expect(repo.writes).toEqual([])
  })

  test('never says cleared without its caveat, least of all over a hold', async () => {
    const { repo, clearhead } = await setUp({ policy: CHECK, installed: false })
    const pull = await repo.open({ ci: 'green', title: 'A \x1b[2Jtitle' })
    await pull.approve('rita')
    expect((await clearhead('explain 1')).out).toMatch(
      /^#1 A title\ncleared, on the assumptions below/,
    )
    await pull.comment('owen', '/clearhead hold')
    const { out } = await clearhead('explain 1')
    expect(out).toContain('cleared, unless a hold stands')
    expect(out).toMatch(/pass\? hold[\s\S]*\? owen commented "\/clearhead hold"/)
  })

  test('without push access, it tells reviewers from passers-by and says how', async () => {
    const { repo, json } = await setUp({ policy: CHECK, installed: false }, 'stranger')
    const pull = await repo.open({ ci: 'green' })
    await pull.approve('stranger')
    expect(gate(await json('explain 1'), 'approval').status).toBe('wait')
    await pull.approve('rita')
    const explanation = await json('explain 1')
    expect(explanation.state).toBe('cleared')
    expect(assumed(explanation, 'access').text).toMatch(/rita can push.*stranger cannot push/)
  })

  test('says when a push has no time, a team is hidden or the model is not asked', async () => {
    const policy = { review: { reviewers: ['@nobody/core'] }, second_read: { enabled: true } }
    const { repo, json } = await setUp({ policy, installed: false })
    await repo.open({ ci: 'green' })
    const activity = `GET /repos/${repo.fullName}/activity`
    world.faults.fail(new RegExp(activity), { status: 403, message: 'Forbidden' })
    const { assumptions } = await json('explain 1')
    expect(assumptions.slice(0, 3).map(({ id }) => id)).toEqual([
      'push-time',
      'teams',
      'second-read',
    ])
  })

  test('tries another policy, and names what is wrong with a bad request', async () => {
    const { repo, clearhead, json } = await setUp({ installed: false })
    await repo.open({ ci: 'green' })
    expect(await json('explain 1')).toMatchObject({ policy: 'defaults', state: 'waiting' })
    const input = 'review: { approvals: 0 }\nmerge: { settle_seconds: 0 }'
    expect(await json('explain 1 --policy -', { input })).toMatchObject({ state: 'cleared' })
    expect((await clearhead('explain 1 --policy -', { input: 'mood: a' })).err).toContain('"mode"?')
    expect((await clearhead('explain 9')).err).toContain('#9 is not a pull request')
    expect((await clearhead('explain 1', { env: { GH_TOKEN: 'old' } })).err).toContain(
      'Bad credentials',
    )
  })
})
