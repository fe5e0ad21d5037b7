/** Remembers the last `size` results. Callers share them, so they must not change one. */
export function memoize<T extends object>(size: number, compute: (key: string) => T) {
  const results = new Map<string, T>()
  return (key: string): T => {
    const known = results.get(key)
    if (known) return known
    const result = compute(key)
    const [oldest] = results.keys()
    if (oldest !== undefined && results.size >= size) results.delete(oldest)
    results.set(key, result)
    return result
  }
}
