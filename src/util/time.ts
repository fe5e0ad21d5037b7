/** The earliest of the times that are set, or null if none is. */
export function earliest(times: (number | null | undefined)[]): number | null {
  const known = times.filter((time) => typeof time === 'number')
  return known.length > 0 ? Math.min(...known) : null
}
