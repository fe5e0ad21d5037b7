import { z } from 'zod'
import { describeApi } from '../../../src/http/api/index.ts'
import { ERRORS } from '../../../src/http/api/route.ts'
import { addTools } from '../../../src/http/mcp/tools.ts'
import { OTHER_ROUTES } from '../../../src/http/routes.ts'
import { code, codes, fieldsOf, page, plain, table, typeOf, unwrapped } from './markdown.ts'

function fields(title, list) {
  const rows = list.map(({ name, schema, optional }) => {
    const hasDefault = schema.default !== undefined && schema.default !== ''
    const presence = hasDefault ? `default ${code(schema.default)}` : optional && 'optional'
    const type = [
      typeOf(schema) + (schema.nullable && title === 'Field' ? ' or null' : ''),
      presence,
    ]
    return [code(name), type.filter(Boolean).join('; '), plain(schema.description)]
  })
  return table([title, 'Type', 'Meaning'], rows)
}

/** A list of statuses with further fields links to `Status`, and does not repeat it. */
function answerFields(schema) {
  const { Status } = describeApi().components.schemas
  const statuses = schema.properties?.pulls?.items
  if (!statuses?.properties?.revision) return fieldsOf(schema)
  const own = Object.entries(statuses.properties).filter(([key]) => !(key in Status.properties))
  const items = { ...statuses, $ref: 'Status', properties: Object.fromEntries(own) }
  return fieldsOf({
    ...schema,
    properties: { ...schema.properties, pulls: { type: 'array', items } },
  })
}

function route(method, path, { summary, description, parameters = [], requestBody, responses }) {
  const { description: answer, content } = responses[200]
  const [{ schema }] = Object.values(content)
  const body = requestBody?.content['application/json'].schema
  const given = parameters
    .filter(({ name }) => !['owner', 'repo', 'number'].includes(name))
    .map(({ name, schema, required }) => ({ name, schema: unwrapped(schema), optional: !required }))
  const errors = Object.keys(responses).filter((status) => status !== '200' && !(status in ERRORS))
  return [
    `### ${code(`${method.toUpperCase()} ${path}`)}`,
    plain(`${summary}. ${description ?? ''}`.trim()),
    fields('Parameter', given),
    body && fields('Body field', fieldsOf(body)),
    [
      `- 200, ${typeOf(schema)} as ${codes(Object.keys(content), ' or ')}: ${answer}`,
      ...errors.map((status) => `- ${status}: ${responses[status].description}`),
    ].join('\n'),
    fields('Field', answerFields(schema)),
  ]
}

function tools() {
  const blocks = []
  const registerTool = (name, { description, inputSchema }) => {
    const input = fieldsOf(z.toJSONSchema(inputSchema, { io: 'input' }))
    blocks.push(`### ${code(name)}`, description, fields('Argument', input))
  }
  addTools({ registerTool })
  return blocks
}

export function apiPage() {
  const { info, paths, components } = describeApi()
  return page(
    'The HTTP API',
    'the routes in src/http',
    `This request reads the status of pull request 7 in \`acme/app\`. \`WORKER\` is the host name of your deployment.`,
    '```sh\ncurl -H "Authorization: Bearer $API_TOKEN" https://WORKER/api/repos/acme/app/pulls/7\n```',
    info.description,
    'Any route can give these errors. Each route lists its others.',
    table(
      ['Status', 'Cause'],
      Object.entries(ERRORS).map(([status, { description }]) => [status, description]),
    ),
    '## Routes',
    Object.entries(paths).map(([path, item]) =>
      Object.entries(item).map(([method, operation]) => route(method, path, operation)),
    ),
    '## Objects',
    'The page on [gates](gates.md) lists the values of `code`.',
    Object.entries(components.schemas).map(([name, schema]) => [
      `### ${name}`,
      fields('Field', fieldsOf(schema)),
    ]),
    '## Other routes',
    table(
      ['Route', 'Purpose'],
      Object.entries(OTHER_ROUTES).map(([name, purpose]) => [code(name), purpose]),
    ),
    '## MCP tools',
    "Each tool at `/mcp` calls the API with the caller's token. `status` and `wait` give a Status without its `evidence`.",
    tools(),
  )
}
