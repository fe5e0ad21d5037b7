/**
 * Rewrites a PowerShell command line as Bash, well enough to find its `gh` and `git` calls. What
 * stays unlike Bash fails to parse, and is then refused if it may hold a guarded command.
 */

const TOKENS =
  /@(['"])\r?\n(.*?)\r?\n\1@|'(?:[^']|'')*'|"(?:`.|[^"`])*"|`\r?\n|`.|\\|\r|\$env:\w+ *= *|(?<=^|[\n;({|])[ \t]{0,80}&(?!&)|[\w.-]+/gis

const WORDS = new Map([
  ...['set-location', 'sl', 'chdir', 'push-location'].map((name) => [name, 'cd'] as const),
  ...['invoke-expression', 'iex'].map((name) => [name, 'eval'] as const),
  ...['gh', 'gh.exe', 'git', 'git.exe'].map((name) => [name, name] as const),
])

const quoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`

function doubleQuoted(text: string): string {
  const escaped = text.replace(/`(.)|["\\]/gs, (found, after = found) =>
    found === '`n' ? '\n' : /["\\$`]/.test(after) ? `\\${after}` : after,
  )
  return `"${escaped}"`
}

export function asBash(source: string): string {
  return source.replace(TOKENS, (token, hereQuote?: string, hereText = '') => {
    if (hereQuote) return hereQuote === "'" ? quoted(hereText) : doubleQuoted(hereText)
    // Outside a here-string, a backslash is most likely part of a path.
    const inner = token.slice(1, -1)
    if (token[0] === "'") return quoted(inner.replaceAll("''", "'").replaceAll('\\', '/'))
    if (token[0] === '"') return doubleQuoted(inner.replaceAll('\\', '/'))
    if (token[0] === '`') return token.endsWith('\n') ? ' ' : `\\${token[1]}`
    if (token[0] === '$') return `export ${token.slice('$env:'.length).replaceAll(' ', '')}`
    if (token === '\\') return '/'
    if (token === '\r' || token.endsWith('&')) return ' '
    return WORDS.get(token.toLowerCase()) ?? token
  })
}
