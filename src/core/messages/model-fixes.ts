/** What an operator must do about a refused model request. The gate and the doctor say the same. */

/** The kind of mistake in the model's settings that made a request fail. */
export type ModelFault = 'key' | 'address' | 'request' | 'options' | 'tokens' | 'context'

export const MODEL_FIXES: Record<ModelFault, () => string> = {
  key: () => 'Set MODEL_API_KEY to a key that may use this model, on an account with credit.',
  address: () => 'Check MODEL_NAME, and that MODEL_URL is the address without "/chat/completions".',
  request: () => 'Change MODEL_OPTIONS or MODEL_NAME, as the message from the provider says.',
  options: () =>
    'Set MODEL_OPTIONS to a JSON object, such as {"reasoning_effort": "low"}, or delete it.',
  tokens: () =>
    'Raise the limit on tokens in MODEL_OPTIONS, such as {"max_completion_tokens": 16000}.',
  context: () =>
    'Use a server that reports "usage" and gives the model a context of 48,000 tokens. For Ollama, set OLLAMA_CONTEXT_LENGTH.',
}
