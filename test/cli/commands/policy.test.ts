import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'esbuild'
import { expect, test } from 'vitest'
import { createWorld, file } from '../world.ts'

const world = await createWorld()

test("init writes at the clone's root, once, and check finds it there", async () => {
  const cwd = join(world.clone('first', 'main').cwd, 'src')
  mkdirSync(cwd)
  expect((await world.clearhead('policy check', { cwd })).err).toContain('policy init')
  expect((await world.clearhead('policy init solo', { cwd })).code).toBe(0)
  expect((await world.clearhead('policy init team', { cwd })).err).toContain('--force')
  expect(readFileSync(join(cwd, '../.github/clearhead.yml'), 'utf8')).toContain('codex')
  expect((await world.clearhead('policy check', { cwd })).out).toBe(
    '../.github/clearhead.yml is valid, in observe mode.\n',
  )
})

test('check exits 1 with the problem', async () => {
  expect(await world.clearhead('policy check -', { stdin: async () => 'mood: a' })).toMatchObject({
    code: 1,
    err: expect.stringContaining('Did you mean "mode"?'),
  })
})

test('check warns about allow_author, and still exits 0', async () => {
  const stdin = async () => 'authority: { allow_author: true }'
  expect(await world.clearhead('policy check -', { stdin })).toMatchObject({
    code: 0,
    err: expect.stringMatching(/^Warning: authority.allow_author.*buttons/),
  })
  const { out } = await world.clearhead('policy check - --json', { stdin })
  expect(JSON.parse(out)).toMatchObject({ ok: true, warnings: [{ id: 'allow-author' }] })
})

test('check reads the parent from GitHub, under either name', async () => {
  const check = () =>
    world.clearhead('policy check - --json', { stdin: async () => 'extends: a/b' })
  world.answer(/graphql/, file(null), file('mode: merge', 'policy1'))
  expect(JSON.parse((await check()).out).problem).toContain('It extends a/b. It has no')
  expect(JSON.parse((await check()).out).policy.mode).toBe('merge')
})

test('import writes a valid policy and reports the rest', async () => {
  const { cwd } = world.clone('second', 'main')
  mkdirSync(join(cwd, '.github'))
  writeFileSync(join(cwd, '.github/review-policy.yml'), 'author_identity: olga\npropagation_prs: 1')
  const { err } = await world.clearhead('policy import', { cwd })
  expect(err).toMatch(/Not carried over:\n {2}propagation_prs\n\nCut over in this order:/)
  const { out } = await world.clearhead('policy check --json', { cwd })
  expect(JSON.parse(out).policy.authority.shared).toEqual(['olga'])
})

test('the command line imports nothing of the Worker', async () => {
  const { metafile } = await build({
    entryPoints: ['src/cli/main.ts'],
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    metafile: true,
    write: false,
  })
  const imports = Object.values(metafile.inputs).flatMap((input) => input.imports)
  expect(imports.filter(({ path }) => /^(cloudflare:|miniflare|wrangler|hono)/.test(path))).toEqual(
    [],
  )
})

const WAITING = { state: 'waiting', lane: 'internal', eligible: true, reason: '' }

test.each([
  [{ lane: 'external' }, /waiting, internal lane +waiting, external lane/],
  [{ eligible: false, reason: 'Too big.' }, /waiting, auto-merge +waiting, no auto-merge +Too big/],
  [{ method: 'rebase' }, /waiting, default method +waiting, rebase method/],
])('simulate says what changed when the state did not: %j', async (change, row) => {
  const would = { ...WAITING, ...change }
  const changed = [{ number: 1, at: '2026-01-01T00:00:00Z', was: WAITING, would, gates: [] }]
  world.answer(/simulate/, { body: { checked: 1, changed, lacking: [], next: null } })
  expect((await world.clearhead('policy simulate - -R acme/shop')).out).toMatch(row)
})

test('simulate gives the settle gate as a reason only when no other gate differs', async () => {
  const [was, would] = ['cleared', 'waiting'].map((state) => ({ ...WAITING, state }))
  const approval = { id: 'approval', reason: 'One more.' }
  const settle = { id: 'settle', reason: 'Not yet.' }
  const change = (number, gates) => ({ number, at: '2026-01-01T00:00:00Z', was, would, gates })
  const changed = [change(1, [approval, settle]), change(2, [settle])]
  world.answer(/simulate/, { body: { checked: 2, changed, lacking: [], next: null } })
  const { out } = await world.clearhead('policy simulate - -R acme/shop')
  expect(out).toMatch(/#1 .* approval: One more\.\n/)
  expect(out).toMatch(/#2 .* settle: Not yet\.\n/)
})
