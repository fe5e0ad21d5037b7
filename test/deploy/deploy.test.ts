import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { deploy } from '../../src/deploy/deploy.ts'
import { SETTINGS } from '../../src/env.ts'
import { manifestOf, permissionsFor } from '../../src/github/setup/manifest.ts'
import { webUrlOf } from '../../src/github/setup/oauth.ts'

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8')

describe('npm run deploy', () => {
  /** Runs it against a stand-in for Wrangler. Each step notes the database id that it was given. */
  function run({ databases = [], config = read('wrangler.toml'), failing = '' }) {
    const folder = mkdtempSync(join(tmpdir(), 'clearhead-'))
    onTestFinished(() => rmSync(folder, { recursive: true }))
    writeFileSync(join(folder, 'wrangler.toml'), config)
    const steps = []
    try {
      deploy(folder, (args) => {
        const [command, copy] = args.join(' ').split(' --config ')
        const id =
          copy && /^database_id = "(.*)"/m.exec(readFileSync(join(folder, copy), 'utf8'))[1]
        steps.push(id ? `${command} on ${id}` : command)
        if (command === failing) throw new Error('failed')
        if (args[1] === 'create') databases.push({ name: args[2], uuid: 'new' })
        return `Proxy environment variables detected.\n${JSON.stringify(databases, null, 2)}`
      })
    } catch (error) {
      steps.push(error.message)
    }
    expect(readdirSync(folder)).toEqual(['wrangler.toml'])
    return steps.filter((step) => step !== 'd1 list --json')
  }
  const migrate = 'd1 migrations apply DB --remote'
  const ours = { name: 'clearhead', uuid: 'old' }

  test('creates the database the first time, and migrates it before the code goes up', () => {
    expect(run({ databases: [{ name: 'clearhead-2', uuid: 'other' }] })).toEqual([
      'deploy --dry-run',
      'd1 create clearhead',
      `${migrate} on new`,
      'deploy on new',
    ])
  })

  test('upgrades the database that is there', () => {
    expect(run({ databases: [ours] }).slice(1)).toEqual([`${migrate} on old`, 'deploy on old'])
  })

  test('keeps to an id that the Deploy button wrote', () => {
    const config = read('wrangler.toml').replace('binding = "DB"', '$&\ndatabase_id = "set"')
    expect(run({ databases: [ours], config }).slice(1)).toEqual([
      `${migrate} on set`,
      'deploy on set',
    ])
  })

  test('stops at a failed build or migration', () => {
    expect(run({ failing: 'deploy --dry-run' })).toEqual(['deploy --dry-run', 'failed'])
    expect(run({ databases: [ours], failing: migrate }).slice(1)).toEqual([
      `${migrate} on old`,
      'failed',
    ])
  })
})

describe('docs/deploying.md', () => {
  const manual = read('docs/deploying.md')
  const section = (title) => manual.split(/^#+ /m).find((part) => part.startsWith(`${title}\n`))
  const rows = (title) =>
    section(title)
      .split('\n')
      .filter((line) => line.startsWith('|'))
      .slice(2)
      .map((line) =>
        line
          .split('|')
          .slice(1, -1)
          .map((cell) => cell.trim().replaceAll('`', '')),
      )

  test("lists the manifest's permissions", () => {
    const asked = permissionsFor({ workflows: true, reruns: true })
    expect(rows('Permissions')).toEqual(asked.map(({ title, level, why }) => [title, level, why]))
  })

  test("lists the manifest's events", () => {
    const listed = [
      ...section('Events')
        .split('\n\n')[1]
        .matchAll(/`(\w+)`/g),
    ].map(([, event]) => event)
    const { default_events } = manifestOf('', { name: '', workflows: false })
    expect(listed.sort()).toEqual(default_events.toSorted())
  })
})

describe('.dev.vars.example', () => {
  test('lists every setting, and demands none', () => {
    const settings = Object.keys(SETTINGS).sort()
    const example = read('.dev.vars.example')
    expect([...example.matchAll(/^# (\w+)=/gm)].map(([, name]) => name).sort()).toEqual(settings)
    expect(example).not.toMatch(/^[^#\n]/m)
  })
})

test.each([
  ['https://api.github.com', 'https://github.com'],
  ['https://api.acme.ghe.com', 'https://acme.ghe.com'],
  ['https://api.example.com/api/v3', 'https://api.example.com'],
  ['http://127.0.0.1:8080', 'http://127.0.0.1:8080'],
])('the site of %s is %s', (api, web) => {
  expect(webUrlOf(api)).toBe(web)
})
