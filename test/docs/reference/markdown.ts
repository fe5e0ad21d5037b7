/** Writes Markdown, and puts a JSON Schema's types and fields into words. */

export const code = (text) => `\`${text}\``
export const codes = (texts, between = ', ') => texts.map(code).join(between)
export const capital = (text) => text[0].toUpperCase() + text.slice(1)
export const grouped = (number) => number.toLocaleString('en-US')

/** Escapes the markup in a text, but not in its code spans. */
export const plain = (text = '') =>
  text.replace(/(`[^`]*`)|[*<]/g, (mark, span) => span ?? `\\${mark}`)

export function table(head, rows) {
  const line = (cells) =>
    `| ${cells.map((cell) => `${cell ?? ''}`.replaceAll('|', '\\|')).join(' | ')} |`
  return rows.length > 0 ? [head, head.map(() => '---'), ...rows].map(line).join('\n') : ''
}

export function page(title, source, ...blocks) {
  const note = `<!-- "npm run docs" writes this page from ${source}. Edit it there. -->`
  return `${[`# ${title}`, note, ...blocks.flat(Infinity)].filter(Boolean).join('\n\n')}\n`
}

const isNull = ({ type }) => type === 'null'

/** A schema that allows null, as the schema of its other values and a `nullable` mark. */
export function unwrapped(schema) {
  const { anyOf, oneOf, ...own } = schema
  const choices = anyOf ?? oneOf
  if (choices?.length === 2 && choices.some(isNull))
    return { ...choices.find((one) => !isNull(one)), ...own, nullable: true }
  if (!Array.isArray(schema.type)) return schema
  return {
    ...schema,
    type: schema.type.find((type) => type !== 'null'),
    nullable: schema.type.includes('null'),
  }
}

function range(min, max, unit = '') {
  const [low, high] = [min, max].map((n) => (Math.abs(n) < 2 ** 31 - 1 ? grouped(n) : undefined))
  if (high) return `, ${low ? `${low} to` : 'at most'} ${high}${unit}`
  return low && !unit ? `, ${low} or more` : ''
}

export function typeOf(given) {
  const schema = unwrapped(given)
  const name = schema.$ref?.split('/').at(-1)
  if (name) return `[${name}](#${name.toLowerCase()})`
  if (schema.allOf) return schema.allOf.map(typeOf).join(' and ')
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(' or ')
  if (schema.enum) return codes(schema.enum.filter((one) => one !== null && one !== ''))
  if (schema.title) return schema.title
  if (schema.format) return schema.format === 'date-time' ? 'time' : schema.format
  if (schema.type === 'array')
    return `${schema.minItems ? 'non-empty ' : ''}list of ${typeOf(schema.items)}`
  if (schema.type === 'string')
    return `text${range(schema.minLength, schema.maxLength, ' characters')}`
  return `${schema.type ?? 'any'}${range(schema.minimum, schema.maximum)}`
}

/** Every field of an object, and of the objects within it, under names such as `merge.rules[].name`. */
export function fieldsOf(given, prefix = '') {
  const { properties = {}, required = [], items, allOf } = unwrapped(given)
  if (allOf) return allOf.flatMap((part) => fieldsOf(part, prefix))
  if (items) return fieldsOf(items, prefix && `${prefix}[]`)
  return Object.entries(properties).flatMap(([key, field]) => {
    const name = prefix ? `${prefix}.${key}` : key
    return [
      { name, schema: unwrapped(field), optional: !required.includes(key) },
      ...fieldsOf(field, name),
    ]
  })
}
