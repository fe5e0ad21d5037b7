import { TEMPLATES, type TemplateName } from '../../../policy/templates.ts'
import { type DetectOptions, detect } from '../../detect.ts'
import { writePolicyFile } from '../../local/policy.ts'
import { EXIT, type Io } from '../../terminal/io.ts'

export async function run(io: Io, options: DetectOptions, name?: string) {
  if (name === 'detect') return detect(io, options)
  if (options.repo || options.json) throw new Error('-R and --json go with "policy init detect".')
  const text = TEMPLATES[name as TemplateName]
  if (options.print) {
    io.out(text)
  } else {
    const file = await writePolicyFile(io, text, options.force)
    io.out(`Wrote the ${name} policy to ${file}. Edit it, then commit it to the default branch.\n`)
  }
  return EXIT.ok
}
