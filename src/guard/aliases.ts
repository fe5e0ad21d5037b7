/** Finds the names that a diff gives to a skip, such as a new helper or annotation, and the lines that use them. */
import type { Line } from './patch.ts'
import type { Language } from './table/languages.ts'

/** The strength of the skip that each name stands for. */
export type Aliases = ReadonlyMap<string, number>

/** A patch without one of these words defines no alias, and need not be read for them. */
export const MAY_SKIP =
  /skip|xfail|expectedFailure|ignore|abled|explicit|inconclusive|incomplete|pending|omit|assum|todo|fixme/i

const TYPE = /(?:\bclass|@interface) (?<name>\w+)/
const FUNCTION = /\b(?!(?:func|function|async)\b)(?<name>\w+)(?: ?\(| = |$)/
const CALL = /^(?:await\s|pytestmark = \[?)?(?:\$?\w+(?:\.|->|::))?(\w+)(?:[(\],]|$| ")/
const ANNOTATIONS = /(?<=[@[]|, )(?:\w+\.){0,4}(\w+)/g

/** C# leaves this word out where it uses an attribute. */
const asUsed = (name?: string) => name?.replace(/(?<=.)Attribute$/, '')

/** The name that the line gives to one of the runner's own skips. */
export function aliasIn({ bare }: Line, { aliases = [] }: Language): string | undefined {
  return asUsed(aliases.map((pattern) => pattern.exec(bare)?.groups?.name).find(Boolean))
}

/** The name of the function or annotation that the line declares. */
export function helperIn({ bare }: Line, language: Language): string | undefined {
  const start = bare.slice(0, 200)
  if (/@interface |\bannotation class |\bclass \w+Attribute\b/.test(start))
    return asUsed(TYPE.exec(start)?.groups?.name)
  return language.function.test(start) ? FUNCTION.exec(start)?.groups?.name : undefined
}

/** How the line uses an alias, if it does. An annotation skips what follows it, and a call what it is in. */
export function useIn({ bare }: Line, language: Language, aliases: Aliases) {
  if (aliases.size === 0) return undefined
  const annotates = !!language.annotation?.test(bare)
  const start = bare.slice(0, 200)
  const uses = annotates ? [...start.matchAll(ANNOTATIONS)] : [CALL.exec(start)]
  const strength = uses.map((use) => aliases.get(use?.[1] ?? '')).find(Boolean)
  return strength ? { annotates, strength } : undefined
}
