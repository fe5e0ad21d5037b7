/** Builds the patterns of the table, which is all that the guard knows about languages and tools. */

/** Matches these names in any folder and any letter case. `*` is part of a name, and `/` ends a folder or a link to one. */
export function names(list: string): RegExp {
  const patterns = list
    .trim()
    .split(/\s+/)
    .map((name) => name.replaceAll('.', '\\.').replaceAll('*', '[^/]*'))
    .map((name) => (name.endsWith('/') ? `${name.slice(0, -1)}(?:/|$)` : `${name}$`))
  return new RegExp(`(?:^|/)(?:${patterns.join('|')})`, 'i')
}

export const anyOf = (...patterns: RegExp[]) =>
  new RegExp(patterns.map(({ source }) => source).join('|'))

export const inFolder = (folder: RegExp, name: RegExp) =>
  new RegExp(`^(?=[^]*${folder.source})[^]*${name.source}`)
