/** Helps to read the JSON that a reviewer embeds in a text, which may be malformed. */

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export function shaOf(value: unknown): string | undefined {
  if (typeof value !== 'string') return undefined
  return /^[0-9a-f]{7,40}$/i.test(value) ? value.toLowerCase() : undefined
}
