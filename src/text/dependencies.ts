/** Reads the `Depends-On` lines of a description. A line in a quote, a comment or code is ignored. */
import { scan } from './markdown.ts'
import { excerpt } from './quote.ts'

interface DependsOn {
  numbers: number[]
  /** The first value that names no pull request of this repository. */
  unreadable: string | null
}

const LINE = /^[*_]{0,2}depends[- ]on[*_]{0,2} ?:[*_]{0,2}(.*)$/i
const NOTHING = /^(?:none|nothing|n\/?a|-|#)?\.?$/i
const REFERENCE =
  /(?:https?:\/\/[^\s/]+\/)?(?:([\w.-]{1,100}\/[\w.-]{1,100})(?:#|\/pull\/)|#)(\d+)/gi
const LIST_ITEM = new RegExp(`^(?:\\[[ x]\\] )?${REFERENCE.source}`, 'i')
/** A number that lacks its `#`, as in "#12, 13". */
const BARE_NUMBER = /,\s*\d+\s*(?:,|\.?$)/
const MAX_LINE = 1000
const MAX_NUMBER = 2 ** 31 - 1

/** `pullUrl` is the address of the pull request itself, which names its repository. */
export function readDependsOn(description: string, pullUrl: string): DependsOn {
  const numbers = new Set<number>()
  if (!/depends[- ]on/i.test(description)) return { numbers: [], unreadable: null }
  const isOurs = (repo?: string): boolean =>
    !repo || pullUrl.toLowerCase().includes(`/${repo.toLowerCase()}/pull/`)
  let unreadable: string | null = null
  for (const value of valuesIn(description)) {
    if (NOTHING.test(value)) continue
    const found = value.length > MAX_LINE ? [] : [...value.matchAll(REFERENCE)]
    const ours = found.filter(([, repo, n]) => isOurs(repo) && Number(n) <= MAX_NUMBER)
    for (const [, , number] of ours) numbers.add(Number(number))
    if (ours.length === 0 || ours.length < found.length || BARE_NUMBER.test(value))
      unreadable ??= excerpt(value, 80)
  }
  return { numbers: [...numbers], unreadable }
}

/** What follows each `Depends-On:`, on its own line or else as a list below it. */
function* valuesIn(description: string): Generator<string> {
  let inList = false
  for (const { kind, text } of scan(description)) {
    if (kind !== 'prose') continue
    const value = LINE.exec(text)?.[1]?.trim()
    inList = value === undefined ? inList && LIST_ITEM.test(text.slice(0, MAX_LINE)) : value === ''
    if (value ?? inList) yield value ?? text
  }
}
