/** The keys of `merge.message`, and the errors for a template that cannot be filled in. */
import { z } from 'zod'
import { PLACEHOLDER, PLACEHOLDERS } from '../../text/commit-message.ts'
import { section, text } from './fields.ts'
import { show, suggest } from './hints.ts'

const MAX_TEMPLATE = 2000
const NAMES: readonly string[] = PLACEHOLDERS

function template(inTitle: boolean) {
  return z
    .string({ error: "must be text in quotes, such as '{title} (#{number})'." })
    .max(MAX_TEMPLATE, `is longer than ${MAX_TEMPLATE} characters.`)
    .superRefine((value, context) => {
      const problem = problemOf(value, inTitle)
      if (problem) context.addIssue(problem)
    })
}

function problemOf(value: string, inTitle: boolean): string | null {
  const used = [...value.matchAll(PLACEHOLDER)].map(([, name = '']) => name)
  const unknown = used.find((name) => !NAMES.includes(name))
  if (unknown !== undefined)
    return `has the unknown placeholder ${show(`{${unknown}}`)}. ${suggest(unknown.trim(), NAMES)}`
  if (/[{}]/.test(value.replace(PLACEHOLDER, '')))
    return 'has a brace that belongs to no placeholder. Write each one as {title}.'
  if (!inTitle) return null
  if (!value.trim()) return "is empty. Leave it out to use GitHub's own title."
  const lines = /[\r\n]/.test(value.trim()) || used.includes('body') || used.includes('coauthors')
  return lines ? 'must be one line. Put further lines, {body} and {coauthors} in "body".' : null
}

const ALL = PLACEHOLDERS.map((name) => `{${name}}`).join(', ')

export const message = section({
  title: template(true)
    .optional()
    .describe("The commit's first line, such as '{title} (#{number})'."),
  body: template(false).optional().describe(`The rest of the message. Placeholders: ${ALL}.`),
  body_marker: text
    .optional()
    .describe('If the description holds this text twice, {body} is only what lies between.'),
})
