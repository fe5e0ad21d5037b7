import { importMergepath } from '../../../policy/mergepath.ts'
import { fromRoot, writePolicyFile } from '../../local/policy.ts'
import { EXIT, type Io, readInput } from '../../terminal/io.ts'
import { printJson, safe } from '../../terminal/render.ts'

interface Options {
  print?: boolean
  json?: boolean
  force?: boolean
}

export async function run(io: Io, options: Options, named?: string) {
  const file = named ?? (await fromRoot(io, '.github/review-policy.yml'))
  const result = importMergepath(await readInput(io, file))
  if (options.json) {
    printJson(io, result)
    return result.ok ? EXIT.ok : EXIT.error
  }
  if (!result.ok) throw new Error(`Cannot import ${file}. ${result.problem}`)

  if (options.print) io.out(result.text)
  else io.out(`Wrote ${await writePolicyFile(io, result.text, options.force)}.\n`)

  const report = (title: string, lines: readonly string[]) => {
    if (lines.length > 0) io.err(`\n${title}\n${lines.map((line) => `  ${safe(line)}\n`).join('')}`)
  }
  report('Check these, where Clearhead differs:', result.warnings)
  report('Not carried over:', result.unmapped)
  report(
    'Cut over in this order:',
    result.cutover.map((step, index) => `${index + 1}. ${step}`),
  )
  return EXIT.ok
}
