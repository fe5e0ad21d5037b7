/** `npm run bench -- [MEASURE…] [--write]`. README.md describes each measure. */
import { readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { cpus, loadavg, totalmem } from 'node:os'
import { parseArgs } from 'node:util'
import { type Result, show } from './figures.ts'
import { type Run, report } from './report.ts'

// `graphql` reads this as it loads, and makes the simulated GitHub slow without it.
process.env.NODE_ENV = 'production'

const TITLES: Record<string, string> = {
  requests: 'Requests for one life',
  latency: 'Approval to merge',
  intake: 'Webhook intake',
  flood: 'A flood of deliveries',
  cpu: 'Parsing and deciding',
  large: 'A very large pull request',
  guarded: 'The guard on a large diff',
  rules: "The guard's rules",
  scopes: 'Many scopes',
  allowance: 'Free allowances',
  storage: 'Storage',
  history: 'Rows read with a long history',
  morning: 'The inbox, the digest and the other pages',
  notify: 'Notifying an owner',
  restack: 'A restack',
  brief: 'Requests for one brief',
  crowd: 'Thousands of open pull requests',
  lost: 'A lost webhook',
  offline: 'Commands that need no deployment',
  invocations: "The Worker's CPU, and a long wait",
  train: 'The merge train',
  day: 'A busy day on the train',
  night: 'The night',
  growth: 'Ten times the load',
}
const NAMES = Object.keys(TITLES)
const PAGE = new URL('../../docs/testing.md', import.meta.url)
const BLOCK = /(?<=<!-- bench -->\n)[\s\S]*(?=<!-- \/bench -->)/

const USAGE = `npm run bench -- [MEASURE…] [--write]

Runs the measures that you name, or all of: ${NAMES.join(' ')}
--write replaces the results of those measures in docs/testing.md, and keeps the others.`

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { write: { type: 'boolean' }, help: { type: 'boolean', short: 'h' } },
})
if (values.help) {
  console.log(USAGE)
  process.exit(0)
}
const unknown = positionals.find((name) => !Object.hasOwn(TITLES, name))
if (unknown) {
  console.error(`There is no measure "${unknown}".\n\n${USAGE}`)
  process.exit(2)
}

const { version } = createRequire(import.meta.url)('workerd/package.json')
const machine =
  `${cpus().length} cores of ${cpus()[0]?.model.trim()} with ${show(totalmem() / 2 ** 30)} GB, ` +
  `Node ${process.versions.node} and workerd ${version}`

const runs = new Map<string, Run>()
for (const name of positionals[0] ? positionals : NAMES) {
  const began = Date.now()
  const load = show(loadavg()[0] ?? 0, 1)
  const measure: () => Promise<Result> = (await import(`./measures/${name}.ts`))[name]
  const { rows, detail } = await measure()
  const took = `${show((Date.now() - began) / 1000)} s`
  const conditions = `Measured in ${took}. The load average beforehand was ${load}.`
  console.log(`### ${TITLES[name]}\n\n${detail}\n\n${conditions}\n`)
  runs.set(name, { rows, machine })
  // Written after each measure, so that one that fails does not lose those before it.
  if (values.write) {
    const page = readFileSync(PAGE, 'utf8')
    writeFileSync(
      PAGE,
      page.replace(BLOCK, (earlier) => `\n${report(NAMES, runs, earlier)}\n\n`),
    )
  }
}
console.log(report(NAMES, runs))
