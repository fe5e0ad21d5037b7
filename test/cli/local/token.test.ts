import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { githubToken } from '../../../src/cli/local/token.ts'

// A stand-in for gh, which is signed in to one server.
const cwd = mkdtempSync(join(tmpdir(), 'clearhead-gh-'))
const gh = '#!/bin/sh\n[ "$4" = known.test ] && echo stored\n'
writeFileSync(join(cwd, 'gh'), gh, { mode: 0o755 })
afterAll(() => rmSync(cwd, { recursive: true }))

const both = { GH_TOKEN: 'cloud', GH_ENTERPRISE_TOKEN: 'server' }

test.each([
  ['https://api.github.com', both, 'cloud'],
  ['https://api.acme.ghe.com', both, 'cloud'],
  ['https://api.github.com', { GH_ENTERPRISE_TOKEN: 'server' }, null],
  ['https://known.test/api/v3', both, 'server'],
  ['https://notgithub.com/api/v3', both, 'server'],
  ['https://other.test/api/v3', { GH_TOKEN: 'cloud', GITHUB_ENTERPRISE_TOKEN: 'long' }, 'long'],
  ['https://known.test/api/v3', { GH_TOKEN: 'cloud' }, 'stored'],
  ['https://other.test/api/v3', { GITHUB_TOKEN: 'only' }, 'only'],
])('%s with %o gets the token %s', async (GITHUB_API_URL, tokens, token) => {
  expect(await githubToken({ cwd, env: { PATH: cwd, GITHUB_API_URL, ...tokens } })).toBe(token)
})
