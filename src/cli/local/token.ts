import { URL } from 'node:url'
import type { Place } from '../terminal/io.ts'
import { output } from './git.ts'

export function githubApiUrl({ env }: Place): string {
  const url = env.GITHUB_API_URL || 'https://api.github.com'
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    throw new Error('GITHUB_API_URL must be a URL, such as https://github.example.com/api/v3.')
  }
  return url.replace(/\/+$/, '')
}

export function tokenIn({ env }: Place, name: string): string | null {
  const token = env[name]?.trim() ?? ''
  // Otherwise the error for a bad header would print the token.
  if (/[^!-~]/.test(token)) throw new Error(`${name} has a space or another stray character.`)
  return token || null
}

/** The token that `gh` would use. A server that has none of its own gets `GH_TOKEN`. */
export async function githubToken(place: Place): Promise<string | null> {
  const general = () => tokenIn(place, 'GH_TOKEN') ?? tokenIn(place, 'GITHUB_TOKEN')
  // Naming the host keeps one server's token from being sent to another.
  const host = new URL(githubApiUrl(place)).host.replace(/^api\./, '')
  const given =
    host === 'github.com' || host.endsWith('.ghe.com')
      ? general()
      : (tokenIn(place, 'GH_ENTERPRISE_TOKEN') ?? tokenIn(place, 'GITHUB_ENTERPRISE_TOKEN'))
  return given || (await output(place, 'gh', ['auth', 'token', '--hostname', host])) || general()
}
