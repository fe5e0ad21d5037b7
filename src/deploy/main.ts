/** `npm run deploy`, in the folder that holds wrangler.toml. */
import { spawnSync } from 'node:child_process'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { deploy, type Wrangler } from './deploy.ts'

const folder = process.cwd()

const wrangler: Wrangler = (args) => {
  const home = dirname(createRequire(join(folder, 'package.json')).resolve('wrangler/package.json'))
  // With no terminal, Wrangler does not ask whether to migrate. It would exit with 0 after a "no".
  const input = args[0] === 'deploy' ? 'inherit' : 'ignore'
  const output = args.includes('--json') ? 'pipe' : 'inherit'
  const { status, stdout } = spawnSync(process.execPath, [join(home, 'bin/wrangler.js'), ...args], {
    stdio: [input, output, 'inherit'],
    encoding: 'utf8',
  })
  if (status === 0) return stdout
  throw new Error(
    `${stdout ?? ''}"wrangler ${args.join(' ')}" failed, so nothing after it was done.`,
  )
}

try {
  const args = process.argv.slice(2).join(' ')
  if (args === '--dry-run') wrangler(['deploy', '--dry-run'])
  else if (args) throw new Error('Usage: npm run deploy [-- --dry-run]')
  else {
    deploy(folder, wrangler)
    console.log('\nDeployed. If this is the first time, open the address above to set up the App.')
  }
} catch (error) {
  console.error(error instanceof Error ? error.message : error)
  process.exitCode = 1
}
