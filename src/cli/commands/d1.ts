import { checkLogin } from '../../deploy/deploy.ts'
import { findDatabase, spawnWrangler, withDatabaseId, wranglerIn } from '../../deploy/wrangler.ts'
import { EXIT, type Io } from '../terminal/io.ts'

export async function run(io: Io, args: string[]): Promise<number> {
  const wrangler = wranglerIn(io.cwd)
  const d1 = (config: string[]): number => {
    const { status } = spawnWrangler(io.cwd, ['d1', ...args, ...config], 'inherit')
    return status === 0 ? EXIT.ok : EXIT.error
  }
  if (args.some((arg) => ['--local', '--help', '-h'].includes(arg))) return d1([])

  const idOf = (name: string): string => {
    checkLogin(wrangler)
    const id = findDatabase(name, wrangler)
    if (id) return id
    throw new Error(
      `This Cloudflare account has no database named ${name}. Run "npm run deploy" to create it.`,
    )
  }
  return withDatabaseId(io.cwd, idOf, d1)
}
