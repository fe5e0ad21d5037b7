/**
 * Takes an account from nothing, or from any earlier version, to this one.
 *
 * The schema goes first, so that new code never meets an old database. Wrangler can create a
 * database while it deploys, but cannot then migrate it, so the database is created here.
 */

import { findDatabase, jsonIn, type Wrangler, withDatabaseId } from './wrangler.ts'

export function deploy(folder: string, wrangler: Wrangler): void {
  // Code that does not build must not leave a migrated database behind.
  wrangler(['deploy', '--dry-run'])
  const idOf = (name: string): string => findDatabase(name, wrangler) ?? create(name, wrangler)
  withDatabaseId(folder, idOf, (config) => {
    wrangler(['d1', 'migrations', 'apply', 'DB', '--remote', ...config])
    wrangler(['deploy', ...config])
  })
}

function create(name: string, wrangler: Wrangler): string {
  wrangler(['d1', 'create', name])
  const created = findDatabase(name, wrangler)
  if (!created)
    throw new Error(`Cloudflare does not list the database ${name} yet. Run this again.`)
  return created
}

// Checks for the two things that stop a first deploy, before anything is built or created. Wrangler
// reports both badly: it tells someone who is logged out to set an API token, and it only learns of
// a missing subdomain (error 10063) after the upload. Whatever cannot be checked is left to Wrangler.

const API = 'https://api.cloudflare.com/client/v4'
/** Cloudflare's error codes for an account that has no workers.dev subdomain. */
const NO_SUBDOMAIN = [10007, 10063]

type Env = Record<string, string | undefined>
interface User {
  loggedIn?: boolean
  accounts?: { id: string }[]
}

export function checkLogin(wrangler: Wrangler): User | undefined {
  const user = ask<User>(wrangler, 'whoami')
  if (user?.loggedIn === false) {
    throw new Error(
      'You are not logged in to Cloudflare. Run "npx wrangler login", and then try again. ' +
        'In CI, set CLOUDFLARE_API_TOKEN instead.',
    )
  }
  return user
}

export async function checkAccount(config: string, wrangler: Wrangler, env: Env): Promise<void> {
  const user = checkLogin(wrangler)
  if (/^\s*workers_dev\s*=\s*false/m.test(config)) return

  const named = /^\s*account_id\s*=\s*["'](\w+)/m.exec(config)?.[1] || env.CLOUDFLARE_ACCOUNT_ID
  const account = named || (user?.accounts?.length === 1 && user.accounts[0]?.id)
  if (account && (await lacksSubdomain(account, wrangler, env))) {
    throw new Error(
      'Your Cloudflare account has no workers.dev subdomain yet, and a Worker cannot be deployed without one. ' +
        `Choose one at https://dash.cloudflare.com/${account}/workers/onboarding and then deploy again.`,
    )
  }
}

/** Wrangler has no command for this, so its credentials are used to ask Cloudflare's API. */
async function lacksSubdomain(account: string, wrangler: Wrangler, env: Env): Promise<boolean> {
  const { token, key, email = '' } = ask<Env>(wrangler, 'auth', 'token') ?? {}
  if (!token && !key) return false
  const headers: Record<string, string> = key
    ? { 'x-auth-key': key, 'x-auth-email': email }
    : { authorization: `Bearer ${token}` }
  const url = `${env.CLOUDFLARE_API_BASE_URL ?? API}/accounts/${account}/workers/subdomain`
  try {
    const response = await fetch(url, { headers, signal: AbortSignal.timeout(10_000) })
    const { errors } = (await response.json()) as { errors: { code: number }[] }
    return errors.some(({ code }) => NO_SUBDOMAIN.includes(code))
  } catch {
    return false
  }
}

/** A command that fails may still print its answer, as `whoami` does for someone who is logged out. */
function ask<T>(wrangler: Wrangler, ...args: string[]): T | undefined {
  try {
    return jsonIn<T>(wrangler([...args, '--json']))
  } catch (error) {
    return jsonIn<T>((error as Error).message)
  }
}
