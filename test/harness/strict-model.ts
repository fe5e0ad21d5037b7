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

/** The MODEL_NAME of the models that differ from the strict one. */
export const MODELS = {
  /** Ollama with its default context, which answers 200 about the part of the input that it kept. */
  ollama: 'local:8b',
  /** A server that drops only what does not fit its context, which may be very little. */
  trimming: 'local:trimming',
  /** A reasoning model on Workers AI, which stops at 256 tokens unless it is given `max_tokens`. */
  workersAi: '@cf/acme/reasoner',
}

const CHARACTERS_PER_TOKEN = 3
const OLLAMA_CONTEXT = 4096
const TRIMMING_CONTEXT = 5000

function promptTokens({ model, messages }) {
  const tokens = Math.ceil(JSON.stringify(messages).length / CHARACTERS_PER_TOKEN)
  if (model === MODELS.trimming) return Math.min(tokens, TRIMMING_CONTEXT)
  return model === MODELS.ollama && tokens > OLLAMA_CONTEXT ? OLLAMA_CONTEXT / 2 + 2 : tokens
}

function stopEarly({ max_tokens = 256 }) {
  const choice = { finish_reason: 'length', message: { content: 'First I read the diff. It' } }
  return max_tokens < 1000 ? Response.json({ choices: [choice] }) : undefined
}

/** A completion reports its `usage`, unless the test's script gives one of its own. */
export const strictModel =
  (key: string, answer: (request: Request) => Response | Promise<Response>) =>
  async (request: Request) => {
    const { url, method, headers } = request
    const given = headers.get('authorization')?.replace('Bearer ', '')
    if (given !== key) return refusal(401, `Incorrect API key provided: ${given}.`)
    const body = await request.text()
    const asked = JSON.parse(body)
    const early = asked.model === MODELS.workersAi ? stopEarly(asked) : refuseRequest(asked)
    const response = early ?? (await answer(new Request(url, { method, headers, body })))
    const reply = await response
      .clone()
      .json()
      .catch(() => null)
    if (!reply?.choices) return response
    return Response.json({ usage: { prompt_tokens: promptTokens(asked) }, ...reply }, response)
  }
