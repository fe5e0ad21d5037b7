/** Finds the changed settings in files that also hold other things: manifests and build scripts. */
import { parseXml, type XmlDocument, XmlElement } from '@rgrove/parse-xml'
import { parse as parseIni } from 'ini'
import { parse as parseToml } from 'smol-toml'
import stripJsonComments from 'strip-json-comments'
import { readYaml } from '../policy/parsing/document.ts'
import { change, type DiffFile, type GuardedChange, named, unjudged } from './change.ts'
import { manifestAt } from './files.ts'
import { hunksOf, type Line, type View } from './patch.ts'
import { SCRIPT_SYNTAX } from './table/languages.ts'
import type { Manifest, Script } from './table/settings.ts'

const MAX_MANIFEST_KB = 512
const MAX_KEY_LENGTH = 1000

const PARSERS: Record<Manifest['format'], (text: string) => unknown> = {
  json: (text) => JSON.parse(stripJsonComments(text, { trailingCommas: true })),
  toml: (text) => parseToml(text, { integersAsBigInt: 'asNeeded' }),
  yaml: (text) => {
    const yaml = readYaml(text)
    if (!yaml.ok) throw new SyntaxError(yaml.problem)
    return yaml.value
  },
  xml: (text) => fromXml(parseXml(text, { ignoreUndefinedEntities: true })),
  ini: (text) => parseIni(text),
}

/** An element's attributes and children by name, or its text if it has neither. */
function fromXml(node: XmlDocument | XmlElement): unknown {
  const fields = new Map<string, unknown[]>()
  for (const [name, value] of Object.entries(node instanceof XmlElement ? node.attributes : {}))
    fields.set(`@${name}`, [value])
  const elements = node.children.filter((child) => child instanceof XmlElement)
  for (const element of elements) {
    const siblings = fields.get(element.name) ?? []
    siblings.push(fromXml(element))
    fields.set(element.name, siblings)
  }
  if (elements.length > 0) return Object.fromEntries(fields)
  const text = node.text.replace(/\s+/g, ' ').trim()
  return fields.size === 0 ? text : { ...Object.fromEntries(fields), ...(text && { '': text }) }
}

/** The fields that tell the entries of a list apart, so that their order does not matter. */
const LABELS = ['artifactId', 'id', 'name', 'repo', 'module', '@Condition']

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !(value instanceof Date)

/** Each value with its key, as in `tool.mypy.overrides[app].strict`. */
function* entriesOf(value: unknown, key = ''): Generator<[string, string]> {
  if (key.length > MAX_KEY_LENGTH) throw new RangeError('The key is too long.')
  if (Array.isArray(value)) {
    if (value.length === 0) yield [key, '[]']
    for (const item of value) {
      const label = isTable(item) && LABELS.map((name) => item[name]).find(Boolean)
      yield* entriesOf(item, label ? `${key}[${String(label).slice(0, 100)}]` : key)
    }
  } else if (isTable(value)) {
    for (const [name, item] of Object.entries(value)) {
      const part = /^[\w-]*$/.test(name) ? name : JSON.stringify(name)
      yield* entriesOf(item, key && part ? `${key}.${part}` : key || part || '""')
    }
  } else {
    yield [key, typeof value === 'string' ? JSON.stringify(value) : String(value)]
  }
}

/** The settings in a manifest, as lines like `scripts.test = "vitest"`, each with its key. */
function settingsIn(text: string, { format, counts, except, members, values }: Manifest) {
  const settings = new Map<string, string>()
  const clean = text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n')
  for (const [key, value] of entriesOf(PARSERS[format](clean))) {
    const line = `${key} = ${value}`
    if ((counts.test(key) && !except?.test(key)) || members?.test(key) || values?.test(line))
      settings.set(line, key)
  }
  return settings
}

export function manifestChanges(file: DiffFile, manifest: Manifest): GuardedChange[] {
  const { path, previousPath = path, status } = file
  const texts = [
    status === 'added' || manifestAt(previousPath) !== manifest ? null : file.before,
    status === 'removed' || manifestAt(path) !== manifest ? null : file.after,
  ]
  const versions: Map<string, string>[] = []
  for (const text of texts) {
    if (text === undefined) return [unjudged('settings', path, 'it could not be read')]
    if (text && text.length > MAX_MANIFEST_KB * 1024)
      return [unjudged('settings', path, `it is larger than ${MAX_MANIFEST_KB} KB`)]
    try {
      versions.push(text === null ? new Map() : settingsIn(text, manifest))
    } catch {
      return [unjudged('settings', path, `it does not parse as ${manifest.format.toUpperCase()}`)]
    }
  }
  const [before = new Map<string, string>(), after = new Map<string, string>()] = versions
  const isStricter = (line: string, key: string) =>
    manifest.strict?.test(line) || (manifest.members?.test(key) && !manifest.values?.test(line))
  const edits = [
    ...[...before].filter(([line]) => !after.has(line)).map(([line, key]) => [key, `-${line}`]),
    ...[...after]
      .filter(([line, key]) => !before.has(line) && !isStricter(line, key))
      .map(([line, key]) => [key, `+${line}`]),
  ] as [string, string][]
  if (edits.length === 0) return []
  edits.sort(([a], [b]) => Number(a > b) - Number(a < b))
  const keys = [...new Set(edits.map(([key]) => shortKey(key)))]
  const lines = edits.map(([key, line]) => line.replace(key, () => shortKey(key)))
  return [change('settings', path, `Changes ${named(keys)}.`, lines)]
}

/** Without quotes, the elements that hold every Maven plugin or .NET property, and a hook's address. */
function shortKey(key: string): string {
  const surroundings = /^project\b.*?(?=plugin\[)|^Project\.\w+Group\.|^repos\[[^\]]*\]\.(?=hooks)/
  return key.replace(surroundings, '').replaceAll('"', '')
}

export const scriptChanges = (file: DiffFile, script: Script): GuardedChange[] => [
  ...lostMembers(file, script),
  ...changedSettings(file, script),
]

function lostMembers({ path, patch = '' }: DiffFile, { members }: Script): GuardedChange[] {
  if (!members) return []
  const hunks = [...hunksOf(patch, SCRIPT_SYNTAX)]
  const linesOf = (side: 'before' | 'after') => hunks.flatMap((hunk) => hunk[side].lines)
  const membersIn = ({ code }: Line): string[] => code.match(members) ?? []
  const kept = new Set(linesOf('after').flatMap(membersIn))
  const lostIn = (line: Line) => membersIn(line).filter((member) => !kept.has(member))
  const lines = linesOf('before').filter((line) => lostIn(line).length > 0)
  if (lines.length === 0) return []
  const text = `Drops ${named([...new Set(lines.flatMap(lostIn))])} from its list of what to build.`
  return [
    change(
      'settings',
      path,
      text,
      lines.map(({ written }) => `-${written.slice(1)}`),
    ),
  ]
}

function changedSettings(file: DiffFile, script: Script): GuardedChange[] {
  const [removed, added]: [Line[], Line[]] = [[], []]
  for (const { before, after } of hunksOf(file.patch ?? '', SCRIPT_SYNTAX)) {
    for (const line of settingLines(before, script)) removed.push(line)
    for (const line of settingLines(after, script)) added.push(line)
  }
  const words = (line: Line) => line.code.replace(/[ "',;(){}]/g, '')
  const joined = (lines: Line[]) => lines.map(words).join('')
  if (joined(removed) === joined(added)) return []
  const only = (lines: Line[], others: Line[]) => {
    const known = new Set(others.map(words))
    return lines.filter((line) => words(line) !== '' && !known.has(words(line)))
  }
  const differing = [...only(removed, added), ...only(added, removed)]
  const lines = (differing.length > 0 ? differing : [...removed, ...added]).sort(
    (a, b) => a.id - b.id,
  )
  const text = 'Changes how tests or checks run.'
  return [
    change(
      'settings',
      file.path,
      text,
      lines.map(({ written }) => written),
    ),
  ]
}

function settingLines({ lines }: View, { counts, except }: Script): Line[] {
  const counted = new Set<Line | undefined>()
  for (const line of lines)
    if (counted.has(line.parent) || counts?.test(line.code)) counted.add(line)
  return lines.filter((line) => line.changed && counted.has(line) && !except?.test(line.code))
}
