/** The branch filters of GitHub Actions. They are not globs: `?` and `+` repeat the character before. */

const TOKEN = /\*\*\/?|\*|(\[[^\]]+\]|\\?.)([?+]?)/gs

/** The last pattern that matches decides, and one that begins with `!` excludes. */
export function passesFilter(patterns: string[], branch: string): boolean {
  const last = patterns.findLast((pattern) => matches(pattern.replace(/^!/, ''), branch))
  return last !== undefined && !last.startsWith('!')
}

/** Tracks every place in the name that the pattern can have reached, so it never backtracks. */
function matches(pattern: string, name: string): boolean {
  let reached = Array.from({ length: name.length + 1 }, (_, at) => at === 0)
  for (const [token, atom, repeat] of pattern.matchAll(TOKEN)) {
    const fits = (character: string): boolean =>
      atom ? isOneOf(atom, character) : token !== '*' || character !== '/'
    const [optional, repeats] = [!atom || repeat === '?', !atom || repeat === '+']
    let inside = false
    reached = reached.map((here, at, before) => {
      const character = name.charAt(at - 1)
      inside = at > 0 && (!!before[at - 1] || (repeats && inside)) && fits(character)
      return (optional && here) || (inside && (token !== '**/' || character === '/'))
    })
  }
  return !!reached.at(-1)
}

function isOneOf(atom: string, character: string): boolean {
  if (atom.length <= 2) return atom.at(-1) === character
  return [...atom.slice(1, -1).matchAll(/(.)(?:-(.))?/gs)].some(
    ([, from = '', to = from]) => from <= character && character <= to,
  )
}
