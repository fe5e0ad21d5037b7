/** A browser without the rendering: it keeps cookies, and submits the forms that it was shown. */
export class Client {
  cookies = new Map<string, string>()
  world
  worker

  constructor({ world, worker }) {
    this.world = world
    this.worker = worker
  }

  get cookie() {
    return [...this.cookies].map(([name, value]) => `${name}=${value}`).join('; ')
  }

  async request(path, { headers = {}, ...init } = {}) {
    const response = await this.worker.fetch(path, {
      ...init,
      headers: { cookie: this.cookie, ...headers },
    })
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line)
      if (value) this.cookies.set(name, value)
      else this.cookies.delete(name)
    }
    const html = await response.text()
    const text = decode(html.replace(/<[^>]*>/g, ' ')).replace(/\s+/g, ' ')
    const { status } = response
    return {
      status,
      headers: response.headers,
      location: response.headers.get('location'),
      html,
      text,
    }
  }

  post(path, fields, headers = { origin: this.worker.url }) {
    return this.request(path, { method: 'POST', body: new URLSearchParams(fields), headers })
  }

  postMalformed(path) {
    const headers = { origin: this.worker.url, 'content-type': 'multipart/form-data; boundary=x' }
    return this.request(path, { method: 'POST', body: 'no parts', headers })
  }

  /** Goes to GitHub and chooses the account. Gives the path that GitHub sends the browser back to. */
  async authorize(login, to = '/') {
    const { location } = await this.request(`/auth/login?${new URLSearchParams({ to })}`)
    const chosen = await this.world.fetch(`${location}&login=${login}`)
    return chosen.headers.get('location').replace(this.worker.url, '')
  }

  async signIn(login) {
    const { status, text } = await this.request(await this.authorize(login))
    if (status !== 302) throw new Error(text)
    return this
  }

  /** The page of a pull request, with the hidden fields of each button on it. */
  async open(pull) {
    const page = await this.request(pathOf(pull))
    const forms = page.html
      .split('<form')
      .map(hiddenFields)
      .filter((form) => form.command)
    return { ...page, forms: Object.fromEntries(forms.map((form) => [form.command, form])) }
  }

  /** Submits a form, and follows the redirect if there is one. */
  async press(pull, fields) {
    const answer = await this.post(pathOf(pull), fields)
    return answer.status === 303 ? this.request(answer.location) : answer
  }
}

export const pathOf = (pull) => `/repos/${pull.repo.fullName}/pulls/${pull.number}`

const ENTITIES = { amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'" }
export const decode = (html) => html.replace(/&(amp|lt|gt|quot|#39);/g, (_, name) => ENTITIES[name])

export function hiddenFields(html) {
  const inputs = html.matchAll(/<input type="hidden" name="(\w+)" value="([^"]*)"/g)
  return Object.fromEntries([...inputs].map(([, name, value]) => [name, decode(value)]))
}
