// Stand-ins for Node's own, injected into the simulation's bundle. Node's put every body through a
// stream, which costs more than the rest of a request.
type HeadersInit = Headers | Record<string, string>

export class Headers {
  #values: Map<string, string>

  constructor(init: HeadersInit = {}) {
    this.#values = new Map(init instanceof Headers ? init.#values : undefined)
    for (const [name, value] of Object.entries(init)) this.set(name, value)
  }

  get(name: string) {
    return this.#values.get(name.toLowerCase()) ?? null
  }

  [Symbol.iterator]() {
    return this.#values.entries()
  }

  has(name: string) {
    return this.#values.has(name.toLowerCase())
  }

  set(name: string, value: string) {
    this.#values.set(name.toLowerCase(), String(value))
  }
}

class Message {
  readonly headers: Headers
  readonly body: string | null

  constructor(body?: string | null, headers?: HeadersInit) {
    this.body = body ?? null
    this.headers = new Headers(headers)
  }

  async text() {
    return this.body ?? ''
  }
}

export class Request extends Message {
  readonly url: string
  readonly method: string
  readonly redirect = 'follow'

  constructor(url: string, init: { method?: string; body?: string; headers?: HeadersInit } = {}) {
    super(init.body, init.headers)
    this.url = url
    this.method = init.method ?? 'GET'
  }
}

type ResponseInit = { status?: number; headers?: HeadersInit }

export class Response extends Message {
  readonly status: number
  readonly ok: boolean

  constructor(body?: string | null, { status = 200, headers }: ResponseInit = {}) {
    super(body, headers)
    this.status = status
    this.ok = status >= 200 && status < 300
  }

  static json(value: unknown, init?: ResponseInit) {
    const response = new Response(JSON.stringify(value), init)
    response.headers.set('content-type', 'application/json')
    return response
  }
}
