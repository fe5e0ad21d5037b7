import { z } from 'zod'
import { resolveRepo } from '../local/target.ts'
import { ApiError, connect, repoPath } from '../server/api.ts'
import { EXIT, type Io } from '../terminal/io.ts'
import { printJson, safe } from '../terminal/render.ts'

const claimSchema = z.looseObject({
  key: z.string(),
  holder: z.string(),
  expires_at: z.union([z.string(), z.number()]),
})

interface Options {
  repo?: string
  json?: boolean
  holder?: string
  ttl: number
  release?: boolean
}

export async function run(io: Io, options: Options, key = '') {
  // No guess from the login or the machine: agents share both, and would renew each other's claims.
  const holder = options.holder || io.env.CLEARHEAD_HOLDER
  if (!holder) throw new Error('Say who holds the claim: --holder NAME, or CLEARHEAD_HOLDER.')
  if (/^\.{0,2}$/.test(key)) throw new Error(`"${key}" cannot be a key. Try one like issue-42.`)

  const api = await connect(io)
  const path = `${repoPath(await resolveRepo(io, options.repo))}/claims/${encodeURIComponent(key)}`
  const body = { holder, ttl_seconds: options.ttl }
  const report = (value: unknown, text: string) =>
    options.json ? printJson(io, value) : io.out(`${safe(text)}\n`)
  const describe = (claim: z.output<typeof claimSchema>) =>
    `${claim.holder} holds ${claim.key} until ${claim.expires_at}.`

  try {
    if (options.release) {
      await api.request(path, { method: 'DELETE', body })
      report({ key, holder, released: true }, `Released ${key}.`)
    } else {
      const claim = await api.json(claimSchema, path, { method: 'PUT', body })
      report(claim, describe(claim))
    }
    return EXIT.ok
  } catch (error) {
    if (!(error instanceof ApiError) || error.status !== 409) throw error
    const taken = claimSchema.safeParse(error.body).data
    report(error.body ?? null, taken ? `Taken: ${describe(taken)}` : error.message)
    return EXIT.blocked
  }
}
