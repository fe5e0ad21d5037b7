// The simulated GitHub on loopback, with no deployment, and a clock that the test moves.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, afterEach, expect } from 'vitest'
import { createWorld } from '../github/index.ts'
import { listen } from '../harness/clearhead.ts'
import { command } from './world.ts'

export async function useOffline() {
  let now = Date.now() - 30 * 86_400_000
  const world = createWorld({
    now: () => now,
    sleep,
    deliver: () => ({ status: 202 }),
  })
  const github = await listen(world)
  const root = mkdtempSync(join(tmpdir(), 'clearhead-offline-'))
  afterEach(() => expect(world.problems).toEqual([]))
  afterAll(async () => {
    await github.close()
    rmSync(root, { recursive: true })
  })

  async function setUp(options = {}) {
    const repo = await world.repo({ installed: false, ...options })
    const cwd = mkdtempSync(join(root, 'run-'))
    const token = world.userToken('rita')
    const settings = { GH_REPO: repo.fullName, GH_TOKEN: token, GITHUB_API_URL: github.url }
    async function clearhead(line: string, { env = {}, ...io } = {}) {
      const before = world.requests.length
      const result = await command(line, { cwd, env: { ...settings, ...env }, ...io })
      // No command that runs without a deployment may write to GitHub.
      expect(world.requests.slice(before).filter(({ write }) => write)).toEqual([])
      return result
    }
    const json = async (line: string, io?) =>
      JSON.parse((await clearhead(`${line} --json`, io)).out)

    /** `before` runs once the pull request is open, and an admin merges it two minutes later. */
    async function merged(about = {}, before = (pull) => pull.approve('rita')) {
      const pull = await repo.open({ ci: 'green', ...about })
      later()
      await before(pull)
      later()
      await pull.merge('owen')
      later()
      return pull
    }
    return { repo, cwd, clearhead, json, merged }
  }
  const later = () => {
    now += 120_000
  }
  return { world, setUp, later }
}
