/** Makes other people's text safe to repeat, so that it cannot mention anyone or trigger a bot. */

// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal escapes are what it removes
const ANSI = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)/g
// The two joiners stay, since emoji and several scripts need them.
const INVISIBLE = /(?![\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}]/gu

/** One plain line of at most `max` UTF-16 units. */
export function excerpt(text: string, max = 200): string {
  const line = text
    .replace(ANSI, '')
    .replace(/[\t-\r\x85]/g, ' ')
    .replace(INVISIBLE, '')
    .replace(/\s+/g, ' ')
    .trim()
  if (line.length <= max) return line
  if (max < 1) return ''
  const start = line.slice(0, max - 1).replace(/\p{Cs}$/u, '')
  return `${start.trimEnd()}…`
}

/** The text with its lines and tabs, and without anything that is invisible or steers a terminal. */
export function plainLines(text: string): string {
  return text
    .replace(ANSI, '')
    .replace(/\r\n|[\v-\r\x85\u2028\u2029]/g, '\n')
    .replace(INVISIBLE, (character) => ('\n\t'.includes(character) ? character : ''))
    .trimEnd()
}

const BREAK = '\u200b'

/**
 * What GitHub links with no markup: mentions and e-mail addresses, URLs, and references to
 * other repositories. A bare `#12` stays, since Clearhead names its own pull requests that way.
 */
const LINK = /\S(?=@\S)|@(?=\S)|\/(?=\/)|www(?=\.)|(?<=[\w.-])#(?=\d)|gh(?=-\d)/gi

/**
 * Matches whatever GitHub or a bot would act on. A zero-width space after the match disables it.
 */
const LIVE = new RegExp(
  [
    LINK,
    /bugbot(?= run)|cursor(?= review)|\/(?=gemini)/, // the triggers with no @
    /<(?! )/, // tags, comments and autolinks
    /&(?=#|\w{1,32};)/, // GitHub decodes entities before it looks for mentions
    /\](?=[([])/, // links and images
    /\\(?![a-z\d ])/, // a backslash would undo our escapes, or the next cell's border
  ]
    .map((part) => part.source)
    .join('|'),
  'gi',
)

/** Breaks whatever GitHub would link. It adds only zero-width spaces, so it suits plain text too. */
export function unlinked(text: string): string {
  return text.replace(LINK, `$&${BREAK}`)
}

const OPENS_BLOCK = /^(?:[-+=>:[/$]|#+(?: |$)|\d+[.)](?: |$))/
const SPAN_OR_MARKUP = /`[^`]+`|[`*~]|(?<![a-z\d])_|_(?![a-z\d])/gi

/**
 * Gives one line that is safe anywhere in Markdown that Clearhead posts. Mentions and triggers are
 * disabled inside code spans too, because bots read the raw text and nearby text can undo a span.
 */
export function inert(text: string): string {
  const line = excerpt(text, Number.POSITIVE_INFINITY)
    .replace(LIVE, `$&${BREAK}`)
    .replaceAll('|', '∣')
    .replace(SPAN_OR_MARKUP, (match) => (match.length > 1 ? match : `\\${match}`))
  return OPENS_BLOCK.test(line) ? BREAK + line : line
}
