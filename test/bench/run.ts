/** `npm run bench [-- MEASURE… | --write]`. docs/performance.md describes each measure. */
import { readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { cpus, loadavg, totalmem } from 'node:os'
import { parseArgs } from 'node:util'
import { type Result, show, table } from './figures.ts'

// `graphql` reads this as it loads, and makes the simulated GitHub slow without it.
process.env.NODE_ENV = 'production'

const TITLES: Record<string, string> = {
  requests: 'Requests for one life',
  latency: 'Approval to merge',
  intake: 'Webhook intake',
  flood: 'A flood of deliveries',
  cpu: 'Parsing and deciding',
  large: 'A very large pull request',
  scopes: 'Many scopes',
  allowance: 'Free allowances',
  storage: 'Storage',
  notify: 'Notifying an owner',
  restack: 'A restack',
  brief: 'Requests for one brief',
  crowd: 'Thousands of open pull requests',
  lost: 'A lost webhook',
  offline: 'Commands that need no deployment',
  invocations: "The Worker's CPU, and a long wait",
  growth: 'Ten times the load',
}
const PAGE = new URL('../../docs/performance.md', import.meta.url)
const BLOCK = /(?<=<!-- bench -->\n)[\s\S]*(?=<!-- \/bench -->)/

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { write: { type: 'boolean' } },
})
if (positionals.some((name) => !Object.hasOwn(TITLES, name)) || (values.write && positionals[0])) {
  console.error(`Name any of ${Object.keys(TITLES).join(', ')}; or --write, which runs them all.`)
  process.exit(2)
}

const load = loadavg()[0] ?? 0
const results: (Result & { title: string })[] = []
for (const name of positionals[0] ? positionals : Object.keys(TITLES)) {
  const began = Date.now()
  const measure: () => Promise<Result> = (await import(`./measures/${name}.ts`))[name]
  results.push({ title: TITLES[name] ?? name, ...(await measure()) })
  console.error(`${name}: ${show((Date.now() - began) / 1000)} s`)
}

const { version } = createRequire(import.meta.url)('workerd/package.json')
const verdict = (met?: boolean) => (met === undefined ? '' : met ? 'met' : '**not met**')
const report = [
  table(
    ['Measure', 'Target', 'Figure', 'Result'],
    results.flatMap(({ rows }) => rows.map((r) => [r.measure, r.target, r.figure, verdict(r.met)])),
  ),
  `Measured on ${cpus().length} cores of ${cpus()[0]?.model.trim()} with ${show(totalmem() / 2 ** 30)} GB, ` +
    `Node ${process.versions.node} and workerd ${version}. The load average beforehand was ${show(load, 1)}.`,
  ...results.map(({ title, detail }) => `### ${title}\n\n${detail}`),
].join('\n\n')

console.log(report)
if (values.write)
  writeFileSync(
    PAGE,
    readFileSync(PAGE, 'utf8').replace(BLOCK, () => `\n${report}\n\n`),
  )
