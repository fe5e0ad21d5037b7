/** Converts the shell patterns that Mergepath uses for paths into globs. */

const MAX_STARS = 5

/**
 * Globs that together match every path that a shell pattern does. In a shell pattern `*` also
 * crosses `/`. Whatever else is special becomes a `*`, which can only match more.
 */
export function globsForShellPattern(pattern: string): string[] {
  const pieces = onlyStars(pattern).split('*')
  // Each star can double the globs, so a pattern with many keeps only its two ends.
  const [first = '', ...rest] =
    pieces.length > MAX_STARS + 1 ? [...pieces.slice(0, 1), ...pieces.slice(-1)] : pieces

  let globs = [first]
  for (const [index, piece] of rest.entries()) {
    const last = index === rest.length - 1
    const endsName = piece.startsWith('/') || (last && piece === '')
    globs = globs.flatMap((glob) => {
      const startsName = glob === '' || glob.endsWith('/')
      if (startsName) return [`${glob}${endsName ? '**' : '**/*'}${piece}`]
      return [`${glob}*${piece}`, `${glob}${endsName ? '*/**' : '*/**/*'}${piece}`]
    })
  }
  return [...new Set(globs.map(tidy))]
}

// In picomatch `.*` needs a character after the dot, and `[.]*` does not.
const tidy = (glob: string) => glob.replace(/(\*\*\/)+(?=\*\*)/g, '').replaceAll('.*', '[.]*')

function onlyStars(pattern: string): string {
  return pattern
    .replace(/[?*+@!]?[[({].*[\])}]/s, '*')
    .replace(/\\.?|[^\p{L}\p{N}_./*-]/gsu, '*')
    .replace(/\.{2,}/g, '*')
    .replace(/\/+/g, '/')
    .replace(/^(\.?\/)+/, '')
    .replace(/\/$|^$/, '/*')
    .replace(/^\//, '')
    .replace(/\*+/g, '*')
}
