/** `npm run deploy`, in the folder that holds wrangler.toml. */
import { checkAccount, deploy } from './deploy.ts'
import { readConfig, wranglerIn } from './wrangler.ts'

const folder = process.cwd()
const wrangler = wranglerIn(folder)

try {
  const args = process.argv.slice(2).join(' ')
  if (args === '--dry-run') wrangler(['deploy', '--dry-run'])
  else if (args) throw new Error('Usage: npm run deploy [-- --dry-run]')
  else {
    await checkAccount(readConfig(folder), wrangler, process.env)
    deploy(folder, wrangler)
    console.log('\nDeployed. If this is the first time, open the address above to set up the App.')
  }
} catch (error) {
  console.error(error instanceof Error ? error.message : error)
  process.exitCode = 1
}
