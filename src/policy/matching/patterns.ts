/**
 * Matches names, such as labels, against patterns. In a pattern, `*` matches any text and every
 * other character is literal.
 */

export function isPattern(name: string): boolean {
  return name.includes('*')
}

export function matchesName(pattern: string, name: string): boolean {
  const [first = '', ...rest] = pattern.split('*')
  const last = rest.pop()
  if (last === undefined) return name === first
  if (!name.startsWith(first)) return false
  let at = first.length
  for (const part of rest) {
    const found = name.indexOf(part, at)
    if (found < 0) return false
    at = found + part.length
  }
  return name.slice(at).endsWith(last)
}

/** Labels ignore letter case, and treat space, `-` and `_` alike. */
export function labelKey(label: string): string {
  return label.toLowerCase().replace(/[ _]/g, '-')
}

export function matchesLabel(patterns: readonly string[], label: string): boolean {
  return patterns.some((pattern) => matchesName(labelKey(pattern), labelKey(label)))
}
