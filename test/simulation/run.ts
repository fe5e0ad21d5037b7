import { appendFileSync, writeFileSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { Command, InvalidArgumentError, Option } from 'commander'
import { overusedExcuses } from './excuses.ts'
import type { Kind } from './history.ts'
import { MUTATIONS, type Mutation, readKnownSeeds, writeKnownSeeds } from './mutations.ts'
import { RARE_ATTACKS } from './regressions.ts'
import { failureOf, seedsFrom, simulate, totals } from './simulate.ts'

const KINDS: Kind[] = ['ordinary', 'hostile', 'loop', 'base', 'defects', 'offers']

function positive(text: string) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a positive integer.')
  return Number(text)
}

const { count, seed, threads, failures, trace, without, kind, digest, shrink } = new Command(
  'npm run simulate --',
)
  .option('--count <n>', 'how many histories of each kind', positive, 10_000)
  .option('--seed <n>', 'the first seed', positive, 1)
  .option('--threads <n>', 'how many to play at once', positive, availableParallelism())
  .option('--failures <n>', 'stop after this many', positive, 1)
  .option('--trace', 'play only the first seed, and print every request')
  .option('--no-shrink', 'print a failing history whole, which is quicker')
  .option('--digest <file>', 'write what merged, was decided and was written, a line for each seed')
  .addOption(new Option('--kind <kind>', 'play only these histories').choices(KINDS))
  .addOption(
    new Option('--without <safeguard>', 'cut it out, and expect a failure').choices([
      ...Object.keys(MUTATIONS),
      'each',
    ]),
  )
  .parse()
  .opts()

const seeds = seedsFrom(seed, trace ? 1 : count)
const options = { seeds, threads: Math.min(threads, seeds.length), failures, traced: trace, shrink }

/** Tries the seed that is known to catch it, and then the others. It keeps a new seed that does. */
async function expectFailure(name: Mutation) {
  const { kind } = MUTATIONS[name]
  const known = readKnownSeeds()
  let left = name in known && !trace ? [known[name], ...seeds] : seeds
  for (;;) {
    const results = await simulate({ ...options, seeds: left, without: name, kind })
    const failure = results.find(({ violation }) => violation)
    if (!failure) {
      process.exitCode = 1
      return console.log(`Without ${name}: nothing failed in ${seeds.length} histories.`)
    }
    // A history that fails with the safeguard in place says nothing about the safeguard.
    const [intact] = await simulate({ seeds: [failure.seed], kind, shrink: false })
    left = left.slice(left.indexOf(failure.seed) + 1)
    if (intact.violation) continue
    writeKnownSeeds({ ...readKnownSeeds(), [name]: failure.seed })
    console.log(`Without ${name}: ${kind} history ${failure.seed} failed.`)
    return console.log([...(failure.trace ?? []), failureOf(failure)].join('\n'))
  }
}

async function expectNone(kind: Kind) {
  const [began, used] = [performance.now(), process.cpuUsage()]
  let played = 0
  const results = await simulate({
    ...options,
    kind,
    each(result) {
      if (result.trace) console.log(result.trace.join('\n'))
      if (result.violation) console.log(failureOf(result))
      if (++played % 1000 === 0) console.error(`${played} played`)
    },
  })
  if (digest) {
    appendFileSync(digest, results.map((one) => `${kind} ${one.seed} ${one.digest}\n`).join(''))
  }
  for (const [name, sum] of Object.entries(totals(results)).sort()) {
    console.log(`${String(sum).padStart(9)}  ${name}`)
  }
  const failed = results.filter(({ violation }) => violation).length
  const { user, system } = process.cpuUsage(used)
  const cost = `${Math.round((user + system) / 1000 / played)} ms of CPU each`
  const seconds = Math.round((performance.now() - began) / 1000)
  console.log(`${played} ${kind} histories in ${seconds} s (${cost}), ${failed} failed.`)
  const overused = overusedExcuses(kind, results)
  for (const line of overused) console.log(line)
  if (failed > 0 || overused.length > 0) process.exitCode = 1
}

if (without) {
  const byChance = Object.keys(MUTATIONS).filter((name) => !(name in RARE_ATTACKS))
  for (const name of without === 'each' ? byChance : [without]) {
    await expectFailure(name)
  }
} else {
  if (digest) writeFileSync(digest, '')
  for (const each of kind ? [kind] : KINDS) await expectNone(each)
}
