import { policyJsonSchema } from '../../../src/policy/json-schema.ts'
import { MAX_GLOB_LENGTH } from '../../../src/policy/matching/globs.ts'
import { INHERITANCE } from '../../../src/policy/parse.ts'
import { MAX_BYTES } from '../../../src/policy/parsing/document.ts'
import { MAX_ENTRIES } from '../../../src/policy/parsing/fields.ts'
import * as limits from '../../../src/policy/parsing/limits.ts'
import { policySchema } from '../../../src/policy/schema.ts'
import { code, codes, fieldsOf, grouped, page, plain, table, typeOf } from './markdown.ts'

/** The optional sections are present here, so that their keys have defaults. */
const DEFAULTS = policySchema.parse({ bots: { NAME: {} }, fixer: {} })

function defaultOf(name) {
  return name.split('.').reduce((map, key) => map?.[key], DEFAULTS)
}

export function policyKeys() {
  const schema = policyJsonSchema()
  const { bots } = schema.properties
  const properties = {
    ...schema.properties,
    bots: { ...bots, properties: { NAME: bots.additionalProperties } },
  }
  return fieldsOf({ properties }).filter(
    ({ name }) => name !== 'bots.NAME' && !name.startsWith('scopes[].unless.'),
  )
}

function shownDefault(value) {
  if (Array.isArray(value)) return value.length > 0 ? codes(value) : code('[]')
  return value === undefined || typeof value === 'object' ? '' : code(value)
}

function meaning({ name, schema }) {
  return plain(
    schema.description + (INHERITANCE[name] ? ` Under \`extends\`: ${INHERITANCE[name]}` : ''),
  )
}

function rows(keys) {
  return table(
    ['Key', 'Type', 'Default', 'Meaning'],
    keys.map((key) => [
      code(key.name),
      typeOf(key.schema).replace('object', 'map'),
      shownDefault(defaultOf(key.name)),
      meaning(key),
    ]),
  )
}

export function policyPage() {
  const keys = policyKeys()
  const top = keys.filter(({ name }) => !name.includes('.'))
  const within = (section) =>
    keys.filter(({ name }) => name.split(/[.[]/)[0] === section.name && name !== section.name)
  return page(
    'Policy keys',
    'src/policy/schema.ts',
    `These are the keys of \`.github/clearhead.yml\` (or \`.yaml\`) on the default branch. Every key is optional, and a list that
you set replaces the default list. [Policy and recipes](../policy.md) has examples, and
[policy.schema.json](../policy.schema.json) gives editors the same keys.`,
    `Under \`extends\`, maps merge key by key, and any other value that the child sets replaces the parent's. A key says so if it
combines in another way.`,
    rows(top.filter((key) => within(key).length === 0)),
    top
      .filter((key) => within(key).length > 0)
      .map((key) => [`## ${code(key.name)}`, meaning(key), rows(within(key))]),
    '## Types',
    table(
      ['Type', 'How to write it'],
      [
        ['login', 'One login, in any letter case.'],
        ['App', "An App's login, as `'name[bot]'`."],
        [
          'account',
          "A login, an App, or a team as `'@org/team'`. `'@acme'` alone is an error, because it could be an organization.",
        ],
        [
          'glob',
          `A pattern of at most ${MAX_GLOB_LENGTH} characters, in quotes. It matches a whole path from the root, dotfiles included, in any letter case. \`*\` stays within one name, and \`**\` crosses folders. \`?\`, \`[a-z]\`, \`{a,b}\`, \`@(a|b)\`, \`?(a|b)\`, \`+(a|b)\`, \`*(a|b)\` and \`!(a|b)\` work too. A leading \`!\` or \`/\`, a trailing \`/\`, a backslash between folders and unpaired brackets are errors.`,
        ],
        ['list', `\`[a, b]\`, or one value alone. It has at most ${grouped(MAX_ENTRIES)} entries.`],
        [
          'a choice',
          'Any letter case. `P0` to `P3` stand for `critical`, `major`, `minor` and `nit`.',
        ],
        [
          'boolean, integer',
          '`true`, `false` or a number, without quotes. `yes` and `no` are errors.',
        ],
      ],
    ),
    `A key with nothing after it counts as left out, except in a merge rule or a scope, where it is an error. Unknown keys,
repeated keys and several documents in one file are errors too.`,
    '## Limits',
    `The file may have ${MAX_BYTES / 1024} KB, ${grouped(limits.MAX_LINES)} lines, ${grouped(limits.MAX_KEYS)} keys, ${limits.MAX_ALIASES} aliases, ${limits.MAX_DEPTH} levels of nesting, and ${grouped(limits.MAX_TOKENS)} keys, values and
punctuation marks together. With its aliases written out, it may have ${grouped(limits.MAX_VALUES)} values and ${limits.MAX_EXPANDED_KB} KB.`,
  )
}
