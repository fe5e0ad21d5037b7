/** Authentication as the App and as its installations. */

import { createPrivateKey } from 'node:crypto'
import githubAppJwt from 'universal-github-app-jwt'
import { type Budget, type Connection, GitHub } from './client.ts'
import type { Schema } from './schema.ts'

/** Signs the App's JWT for the given time. */
type Signer = (now: number) => Promise<string>

/** A client keeps one token for its whole life, so it is never given one that is nearly over. */
const MARGIN = 10 * 60_000
/** GitHub hides some fields from every App, so that alone renews a token only this often. */
const DOUBTED_AFTER = 10 * 60_000

/** Takes the key as GitHub hands it out: PKCS#1, which WebCrypto refuses. */
export function signerFor(id: string, pem: string): Signer {
  return async (now) => {
    const options = { id, privateKey: toPkcs8(pem), now: Math.floor(now / 1000) - 30 }
    return (await githubAppJwt(options)).token
  }
}

export function toPkcs8(pem: string): string {
  try {
    const key = createPrivateKey(pem.replaceAll('\\n', '\n').trim())
    return key.export({ type: 'pkcs8', format: 'pem' }).toString()
  } catch {
    throw new Error('GITHUB_PRIVATE_KEY is not the PEM file that GitHub handed out')
  }
}

export class GitHubApp {
  readonly connection: Connection
  readonly #sign: Signer
  /** Values, not promises: on workerd a promise belongs to the request that made it. */
  readonly #tokens = new Map<number, { token: string; at: number; until: number }>()

  constructor(connection: Connection, sign: Signer) {
    this.connection = connection
    this.#sign = sign
  }

  asApp(budget?: Budget): GitHub {
    return new GitHub(this.connection, { token: () => this.#sign(this.connection.now()) }, budget)
  }

  asInstallation(id: number, budget?: Budget): GitHub {
    const credentials = {
      token: () => this.#token(id, budget),
      installation: true as const,
      rejected: () => this.forget(id),
      doubted: () => this.forget(id, this.connection.now() - DOUBTED_AFTER),
    }
    return new GitHub(this.connection, credentials, budget)
  }

  /** A token covers the repositories and permissions that its installation had when it was made. */
  forget(id: number, madeBefore = Infinity): void {
    if ((this.#tokens.get(id)?.at ?? 0) < madeBefore) this.#tokens.delete(id)
  }

  async #token(id: number, budget?: Budget): Promise<string> {
    const cached = this.#tokens.get(id)
    if (cached && this.connection.now() < cached.until) return cached.token
    const at = this.connection.now()
    const { token, expires_at } = await this.asApp(budget).rest<Schema<'installation-token'>>(
      'POST /app/installations/{id}/access_tokens',
      { id },
    )
    this.#tokens.set(id, { token, at, until: Date.parse(expires_at) - MARGIN })
    return token
  }
}
