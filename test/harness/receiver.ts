/** Stands in for whatever `NOTIFY_URL` points at. */
export class Receiver {
  static readonly url = 'https://receiver.test/hook/secret-path'
  /** Every attempt, accepted or not. */
  attempts: { headers: Record<string, string>; body: string; status?: number }[] = []
  /** Gives the status of each answer. */
  answer: () => number | Promise<number> = () => 204

  readonly hosts = {
    'receiver.test': async (request: Request) => {
      const attempt: Receiver['attempts'][number] = {
        headers: Object.fromEntries(request.headers),
        body: await request.text(),
      }
      this.attempts.push(attempt)
      attempt.status = await this.answer()
      return new Response(null, { status: attempt.status })
    },
  }

  /** The JSON notifications that it accepted. */
  get heard() {
    return this.attempts.filter(({ status }) => status === 204).map(({ body }) => JSON.parse(body))
  }

  reset() {
    this.attempts = []
    this.answer = () => 204
  }
}
