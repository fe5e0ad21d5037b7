import { Ajv2020 } from 'ajv/dist/2020.js'
import addFormats from 'ajv-formats'
import { expect } from 'vitest'
import { API_TOKEN } from '../../harness/index.ts'

const escaped = (step) => encodeURIComponent(step.replaceAll('/', '~1'))

/** Calls a repository's API, and checks each answer against the description that the Worker serves. */
export function clientOf(worker) {
  let loaded
  const load = async () => {
    const description = await (await worker.fetch('/api/openapi.json')).json()
    const ajv = addFormats(new Ajv2020({ strict: false })).addSchema(description, 'api')
    return { description, ajv }
  }

  return async (repo, route, { token = API_TOKEN, json, body, type = 'application/json' } = {}) => {
    const [method, rest] = route.split(' ')
    const path = `/api/repos/${repo.fullName ?? repo}${rest}`
    const response = await worker.fetch(path, {
      method,
      headers: { 'content-type': type, ...(token && { authorization: `Bearer ${token}` }) },
      body: body ?? JSON.stringify(json),
    })
    const { status, headers } = response
    const text = await response.text()
    const media = headers.get('content-type').split(';')[0]
    const values = text.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []))

    loaded ??= load()
    const { description, ajv } = await loaded
    const template = Object.keys(description.paths).find((candidate) =>
      new RegExp(`^${candidate.replace(/\{\w+\}/g, '[^/]+')}$`).test(path.split('?')[0]),
    )
    const steps = [
      'paths',
      template,
      method.toLowerCase(),
      'responses',
      `${status}`,
      'content',
      media,
    ]
    const validate = ajv.getSchema(`api#/${steps.map(escaped).join('/')}/schema`)
    expect(validate, `${route} answered ${status}, which is not described: ${text}`).toBeDefined()
    for (const value of values) expect(validate(value) || validate.errors).toBe(true)

    const next = /\/repos\/[^/]+\/[^/]+(.*)>; rel="next"/.exec(headers.get('link') ?? '')?.[1]
    return { status, headers, next, body: media === 'application/json' ? values[0] : values }
  }
}
