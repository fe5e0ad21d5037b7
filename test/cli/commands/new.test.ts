import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createWorld } from '../world.ts'

const world = await createWorld()
const SOURCE = 'git+https://git.example.test/clearhead.git'
const read = (path: string) => readFileSync(join(world.root, path), 'utf8')

function folder(name: string, files: Record<string, string>) {
  mkdirSync(join(world.root, name))
  for (const [file, text] of Object.entries(files))
    writeFileSync(join(world.root, name, file), text)
}

test("a new project has the package's settings, with its migrations in node_modules", async () => {
  writeFileSync(join(world.root, 'clearhead.tgz'), '')
  expect((await world.clearhead('new a/gate --from clearhead.tgz')).code).toBe(0)
  const own = readFileSync('wrangler.toml', 'utf8').split('\n')
  expect(
    read('a/gate/wrangler.toml')
      .split('\n')
      .filter((line) => !own.includes(line)),
  ).toEqual(['main = "worker.js"', 'migrations_dir = "node_modules/clearhead/migrations"'])
  const { dependencies } = JSON.parse(read('a/gate/package.json'))
  expect(dependencies).toEqual({ clearhead: 'file:../../clearhead.tgz' })
})

test('an existing project keeps its dependencies, scripts, indentation and ignores', async () => {
  const before = {
    name: 'shop',
    scripts: { deploy: 'make ship' },
    dependencies: { clearhead: SOURCE, hono: '4' },
    devDependencies: { wrangler: '4' },
  }
  folder('shop', {
    'package.json': JSON.stringify(before, null, '\t'),
    '.gitignore': '/node_modules/',
  })
  expect((await world.clearhead('new shop')).out).toContain('npm run deploy:clearhead')
  const scripts = {
    ...before.scripts,
    'deploy:clearhead': 'node node_modules/clearhead/dist/deploy.js',
  }
  expect(read('shop/package.json')).toBe(`${JSON.stringify({ ...before, scripts }, null, '\t')}\n`)
  expect(read('shop/.gitignore')).toBe('/node_modules/\n.wrangler\n.dev.vars\n')
})

test.each([
  ['worker.js', SOURCE, 'already has worker.js'],
  ['wrangler.jsonc', SOURCE, 'already has wrangler.jsonc'],
  ['package.json', SOURCE, 'not valid'],
  ['a.txt', '0.1.0', 'neither a Git URL nor a tarball'],
  ['b.txt', 'lost.tgz', 'does not exist'],
])('beside %s, with --from %s, it writes nothing', async (file, from, why) => {
  folder(`with-${file}`, { [file]: 'mine' })
  const result = await world.clearhead(`new with-${file} --from ${from}`)
  expect(result).toMatchObject({ code: 1, err: expect.stringContaining(why) })
  expect(readdirSync(join(world.root, `with-${file}`))).toEqual([file])
  expect(read(`with-${file}/${file}`)).toBe('mine')
})
