/**
 * Helps to build sentences. Nothing here depends on the present time, so the same decision always
 * gives the same text.
 */

export function short(sha: string): string {
  return sha.slice(0, 7)
}

export function iso(at: number | string): string {
  return new Date(at).toISOString()
}

export function when(at: number | string): string {
  return `${iso(at).slice(0, 19).replace('T', ' ')} UTC`
}

export function count(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? '' : 's'}`
}

export function list(items: readonly string[], joint = 'and'): string {
  const shown = items.length > 6 ? [...items.slice(0, 5), `${items.length - 5} more`] : items
  if (shown.length < 2) return shown.join('')
  return `${shown.slice(0, -1).join(', ')} ${joint} ${shown.at(-1)}`
}

export function verb(items: readonly unknown[], one: string, many: string): string {
  return items.length === 1 ? one : many
}

export function sentence(text: string): string {
  return /[.!?…]["”]?$/.test(text) ? text : `${text}.`
}
