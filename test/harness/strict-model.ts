// What a current provider refuses, whatever a test's script would have answered.

const refusal = (status: number, message: string) =>
  Response.json({ error: { message, type: 'invalid_request_error' } }, { status })

/** The reply to a request that a reasoning model does not accept. Nothing, if it does. */
export function refuseRequest(body: Record<string, unknown>) {
  if ('max_tokens' in body) {
    return refusal(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
  }
  if ('temperature' in body && body.temperature !== 1) {
    return refusal(400, "Unsupported value: 'temperature' may only be the default, 1.")
  }
  // Reasoning counts against the limit, and comes before the answer.
  if (Number(body.max_completion_tokens) < 4000) {
    return Response.json({ choices: [{ finish_reason: 'length', message: { content: '' } }] })
  }
}

export const strictModel =
  (key: string, answer: (request: Request) => Response | Promise<Response>) =>
  async (request: Request) => {
    const { url, method, headers } = request
    const given = headers.get('authorization')?.replace('Bearer ', '')
    if (given !== key) return refusal(401, `Incorrect API key provided: ${given}.`)
    const body = await request.text()
    return refuseRequest(JSON.parse(body)) ?? answer(new Request(url, { method, headers, body }))
  }
