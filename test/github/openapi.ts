// Holds the simulator to GitHub's published descriptions, so that it cannot merely agree with us.
// Nothing else imports this file: the descriptions take a while to load and to compile.
import { readFileSync } from 'node:fs'
import { Ajv, type ValidateFunction } from 'ajv'
import addFormats from 'ajv-formats'
import type { Sample } from './state/types.ts'

type Content = { content?: Record<string, { schema: object }>; $ref?: string }
interface Description {
  paths: Record<string, Record<string, { responses: Record<string, Content> }>>
  webhooks: Record<string, { post: { requestBody: Content } }>
  components: { schemas: Record<string, object>; responses: Record<string, Content> }
}

const PROSE = ['description', 'example', 'examples', 'title', 'default', 'discriminator']

/** OpenAPI 3.0 says `nullable` where JSON Schema would offer null as another choice. */
function toJsonSchema(schema: unknown, onRef: (name: string) => void, isMap = false): unknown {
  if (Array.isArray(schema)) return schema.map((item) => toJsonSchema(item, onRef))
  if (typeof schema !== 'object' || schema === null) return schema
  if (!isMap && '$ref' in schema) {
    const name = String(schema.$ref).split('/').at(-1) ?? ''
    onRef(name)
    return { $ref: name }
  }
  const entries = Object.entries(schema)
    .filter(([key]) => isMap || !(key === 'nullable' || PROSE.includes(key)))
    .map(([key, value]) => [key, toJsonSchema(value, onRef, !isMap && key === 'properties')])
  const plain = Object.fromEntries(entries)
  const nullable = !isMap && 'nullable' in schema && schema.nullable
  return nullable ? { if: { type: 'null' }, else: plain } : plain
}

/** The REST description wants an installation's account to be a user and an enterprise at once. */
function mend({ components }: Description) {
  type Account = { allOf?: object[]; anyOf?: object[] }
  const { account } = (components.schemas.installation as { properties: { account: Account } })
    .properties
  account.anyOf ??= account.allOf
  delete account.allOf
}

function load(name: string) {
  const file = `../../node_modules/@octokit/${name}/generated/api.github.com.json`
  const description: Description = JSON.parse(readFileSync(new URL(file, import.meta.url), 'utf8'))
  mend(description)
  const options = { strict: false, allErrors: true, inlineRefs: false, validateSchema: false }
  const ajv = new Ajv({ ...options, logger: false, code: { optimize: false } })
  addFormats(ajv)
  const added = new Set<string>()
  const addComponent = (component: string) => {
    if (added.has(component)) return
    added.add(component)
    const schema = toJsonSchema(description.components.schemas[component], addComponent)
    ajv.addSchema(schema as object, component)
  }
  const compile = (where?: Content) => {
    const shared = description.components.responses?.[where?.$ref?.split('/').at(-1) ?? '']
    const schema = (shared ?? where)?.content?.['application/json']?.schema
    return schema && ajv.compile(toJsonSchema(schema, addComponent) as object)
  }
  return { description, compile }
}

let rest: ReturnType<typeof load> | undefined
let webhooks: ReturnType<typeof load> | undefined
const validators = new Map<string, ValidateFunction | undefined>()

function validatorFor(sample: Sample) {
  if ('event' in sample) {
    webhooks ??= load('openapi-webhooks')
    const name = [sample.event, sample.action].filter(Boolean).join('-').replaceAll('_', '-')
    return webhooks.compile(webhooks.description.webhooks[name]?.post.requestBody)
  }
  rest ??= load('openapi')
  const route = sample.route.replace(/:\w+(\{[^}]*\})?/g, '*')
  const [, path] =
    Object.entries(rest.description.paths).find(
      ([key]) => key.replace(/\{[^}]*\}/g, '*') === route,
    ) ?? []
  return rest.compile(path?.[sample.method.toLowerCase()]?.responses[sample.status])
}

export const shapeOf = (sample: Sample) =>
  'event' in sample
    ? [sample.event, sample.action].filter(Boolean).join('.')
    : `${sample.method} ${sample.route} ${sample.status}`

/** Every way in which the sample departs from its description. */
export function violations(sample: Sample): string[] {
  const shape = shapeOf(sample)
  if (!validators.has(shape)) validators.set(shape, validatorFor(sample))
  const validate = validators.get(shape)
  if (!validate) return [`${shape}: GitHub describes no such thing`]
  // Delivery ids stay strings until they are written out.
  const wire = JSON.stringify(sample.body).replace(/"id":"(\d{19})"/g, '"id":$1')
  if (validate(JSON.parse(wire))) return []
  return (validate.errors ?? []).map((error) => `${shape}: ${error.instancePath} ${error.message}`)
}

/** Every way in which a request departs from its description. */
export function requestViolations(method: string, route: string, body: unknown): string[] {
  rest ??= load('openapi')
  const wanted = route.replace(/:\w+(\{[^}]*\})?/g, '*')
  const operation = Object.entries(rest.description.paths).find(
    ([key]) => key.replace(/\{[^}]*\}/g, '*') === wanted,
  )?.[1][method.toLowerCase()] as { requestBody?: Content } | undefined
  if (!operation) return [`${method} ${route}: GitHub describes no such thing`]
  const shape = `${method} ${route} request`
  if (!validators.has(shape)) validators.set(shape, rest.compile(operation.requestBody))
  const validate = validators.get(shape)
  if (!validate || validate(body)) return []
  return (validate.errors ?? []).map((error) => `${shape}: ${error.instancePath} ${error.message}`)
}
