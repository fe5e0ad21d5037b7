import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { DEFAULT_POLICY, isPolicyPath, parentOf, parsePolicy } from '../../src/policy/index.ts'
import { TEMPLATES } from '../../src/policy/templates.ts'

function policy(text: string, parent?: string) {
  const result = parsePolicy(text, parent)
  if (!result.ok) throw new Error(result.problem)
  return result.policy
}

function problem(text: string, parent?: string) {
  const result = parsePolicy(text, parent)
  return result.ok ? 'no problem' : result.problem
}

test('the defaults are the documented ones', () => {
  expect(DEFAULT_POLICY).toStrictEqual({
    mode: 'observe',
    extends: null,
    scopes: [],
    title: { allow_unready: false, block: [], require: [] },
    ci: {
      must_run: [],
      required: [],
      if_present: [],
      ignore: [],
      retry: [],
      neutral_passes: true,
      allow_none: false,
      reporters: [],
      trust_draft_skips: false,
    },
    labels: {
      block: [
        'do-not-merge',
        'do-not-merge/*',
        'human-hold',
        'needs-human-review',
        'policy-violation',
      ],
    },
    body: { require_agent: false, require_sections: [], admissions: true },
    agents: {},
    review: {
      reviewers: null,
      approvals: 1,
      block_at: 'major',
      unlabelled: 'major',
      other_bots: 'warn',
      carry_over: 'own-updates',
      max_rounds: 3,
      outsiders_need_person: true,
    },
    bots: {},
    dependabot: { auto: [] },
    external_review: {
      lines: 300,
      paths: ['.github/**', '**/auth/**', '**/payments/**', '**/*secret*', '**/*credential*'],
    },
    guard: { enabled: true, paths: [], ignore: [] },
    second_read: { enabled: false, min_confidence: 0.9 },
    fixer: null,
    notify: { mention: [], stuck_minutes: 120 },
    authority: { owners: [], shared: [], allow_author: false, apps: [] },
    merge: {
      method: 'squash',
      settle_seconds: 10,
      audited_decisions: 0,
      update_branch: false,
      update_early: false,
      update_timeout_minutes: 60,
      pause_on_red: false,
      depends_on: false,
      long_lived: [
        'main',
        'master',
        'develop',
        'dev',
        'next',
        'staging',
        'production',
        'release/*',
      ],
      priority_labels: [],
      train: { enabled: false, batch: 8, parallel: 4, timeout_minutes: 60, checks: [] },
      rules: null,
    },
  })
})

test.each(['', '# soon\n', '---\n', '\ufeff', 'ci:\nbots:\nagents:\nreview:\n  reviewers:\n'])(
  '%j is all defaults',
  (text) => expect(policy(text)).toStrictEqual(DEFAULT_POLICY),
)

const CLEAN = 'mode: merge\nreview:\n  block_at: minor\n  reviewers: [rita]\n'
test.each(
  Object.entries({
    'a BOM': `\ufeff${CLEAN}`,
    CRLF: CLEAN.replaceAll('\n', '\r\n'),
    CR: `# ours\n${CLEAN}`.replaceAll('\n', '\r'),
    'one value for a list': CLEAN.replace('[rita]', 'rita'),
    'capitals in values': CLEAN.replace('minor', 'Minor').replace('merge', 'MERGE'),
    'a priority': CLEAN.replace('minor', 'P2'),
    'capitals in a login': CLEAN.replace('rita', 'Rita'),
  }),
)('%s reads like the clean file', (_, text) => expect(policy(text)).toStrictEqual(policy(CLEAN)))

test('accounts have one spelling', () => {
  const { review, agents } = policy(`
    agents: { Claude: Acme-Claude }
    review: { reviewers: ['@Acme/Core', acme/ops, 'Helper[Bot]'] }`)
  expect(review.reviewers).toEqual(['@acme/core', '@acme/ops', 'helper[bot]'])
  expect(agents).toEqual({ claude: 'acme-claude' })
})

test('Apps and reporters have one spelling too', () => {
  const { authority, ci } = policy('authority:\n  apps: Mergify[Bot]\nci: { reporters: Jenkins }')
  expect([authority.apps, ci.reporters]).toEqual([['mergify[bot]'], ['jenkins']])
})

test('a bot that is only named is awaited', () => {
  expect(policy('bots:\n  codex:').bots).toStrictEqual({
    codex: {
      role: 'blocks',
      timeout_seconds: 1800,
      on_push: true,
      request: false,
      resolve_fixed: false,
      on_unavailable: 'escalate',
    },
  })
})

test('rules get names, and no rules differs from an empty list', () => {
  expect(policy('merge: { rules: [{ name: a }, { labels: go }] }').merge.rules).toStrictEqual([
    { name: 'a' },
    { name: 'rule 2', labels: ['go'] },
  ])
  expect(policy('merge: { rules: [] }').merge.rules).toEqual([])
})

test('a comma inside one check name or glob is not a list', () => {
  expect(policy('ci:\n  required: test (linux, 20)').ci.required).toEqual(['test (linux, 20)'])
  expect(policy('external_review:\n  paths: a/{b,c}').external_review.paths).toEqual(['a/{b,c}'])
})

const BOMB = `a: &a [${'x,'.repeat(9)}]\nb: &b [${'*a,'.repeat(9)}]\nc: &c [${'*b,'.repeat(9)}]\nd: [${'*c,'.repeat(9)}]`

test.each([
  [
    'review:\n  aprovals: 2',
    'Line 2: review has the unknown key "aprovals". Did you mean "approvals"?',
  ],
  ['mode: check\nlables:', 'Line 2: the file has the unknown key "lables". Did you mean "labels"?'],
  ['bots:\n  codx: {}', 'Line 2: bots has the unknown key "codx". Did you mean "codex"?'],
  ['merge:\n  rules:\n    - name: a\n    - label: b', 'Line 4: merge.rules has the unknown key'],
  ['merge:\n  rules:\n    - labels:', 'Line 3: merge.rules.labels must be text'],
  ['merge: { rules: { authors: [] } }', 'is an empty list'],
  ['train: { enabled: true }', 'unknown key "train". It belongs directly under "merge".'],
  ['merge: { freeze: true }', 'A freeze needs no key'],
  ['mode: marge', 'Line 1: mode cannot be "marge". Did you mean "merge"?'],
  ['review: { block_at: high }', 'Valid here: critical, major, minor, nit.'],
  ['review: { reviewers: [] }', 'review.reviewers is an empty list'],
  ['review: { approvals: -1 }', 'must be a whole number, 0 or more, but is -1'],
  ['bots: { codex: { timeout_seconds: 0 } }', '1 or more'],
  ['second_read: { min_confidence: 90 }', 'from 0 to 1'],
  ['ci: { allow_none: no }', 'must be true or false, but is "no"'],
  ['review: { approvals: "2" }', 'Drop the quotes'],
  ['```yaml\nmode: check\n```', 'Markdown fence'],
  ['mode:\u00a0check\nci: {}', 'no-break'],
  ['ci: true', 'ci must be a map of keys'],
  ['- mode', 'the file must be a map of keys, but is a list'],
  ['labels:\n  block: wip, hold', 'Write a list as [a, b]'],
  ['labels:\n  block:\n    -wip\n    -hold', 'Write a list as [a, b]'],
  ['agents: { a: x, A: y }', 'the same name twice'],
  ['agents: { a: acme/team }', 'must be one login'],
  ['agents:\n  __proto__: x', 'Line 2: "__proto__" is an unknown key'],
  ['constructor: 1', 'unknown key "constructor"'],
  ['mode: check\nmode: merge', 'Line 2: a key is set twice'],
  ['mode: check\n---\nmode: merge', 'Line 2: a second YAML document'],
  ['ci:\n\trequired: a', 'Line 2: a tab'],
  ['authority:\n  owners: [@acme/core]', 'Put quotes around'],
  ['external_review:\n  paths:\n    - **/db/**', 'Line 3: YAML reads "**/db/**" as an alias'],
  ['external_review:\n  paths:\n    - !docs/**', 'Put quotes around'],
  ['external_review: { paths: "!docs/**" }', 'cannot exclude'],
  ['external_review: { paths: /src/** }', 'drop the leading "/"'],
  ['external_review: { paths: src/ }', 'end it with "/**"'],
  ["external_review: { paths: 'src\\auth' }", 'backslash'],
  ['external_review: { paths: "a{b" }', 'brackets'],
  ['extends: https://example.test/a/b', 'must be owner/repo'],
  [
    'authority: { apps: [mergify] }',
    "authority.apps must be an App's login, such as 'renovate[bot]', but is \"mergify\"",
  ],
  ["authority: { apps: ['@acme/bots'] }", "must be an App's login"],
  ["authority: { apps: ['*[bot]'] }", "must be an App's login"],
  ['authority: { apps: [mergify[bot]] }', 'Put quotes around'],
  ["ci: { reporters: ['@acme/ci'] }", 'ci.reporters must be one login'],
  ['ci: { trust_draft_skips: yes }', 'must be true or false'],
  ['review: { outsiders_need_person: "false" }', 'Drop the quotes'],
  ['review: { outsider_needs_person: false }', 'Did you mean "outsiders_need_person"?'],
  ['m\0o\0', 'UTF-8'],
  [BOMB, 'too many aliases'],
])('%j is refused', (text, words) => expect(problem(text)).toContain(words))

test('the size limit counts bytes', () => {
  expect(problem(`# ${'é'.repeat(33_000)}`)).toBe('The file is larger than 64 KB.')
})

test('deep nesting and cycles are problems, not crashes', () => {
  expect(parsePolicy('['.repeat(5000)).ok).toBe(false)
  expect(parsePolicy('ci: &a\n  required: *a').ok).toBe(false)
})

test('any text gets an answer', () => {
  const piece = fc.constantFrom(
    ...'ci: |mode: |agents: |- |\n|  |[|]|{|}|&a |*a|? |,|x|"|!!'.split('|'),
  )
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      expect(problem(pieces.join(''))).toMatch(/^(no problem|Line \d+: |The file )/)
    }),
    { seed: 1, numRuns: 500 },
  )
})

describe('extends', () => {
  const CHILD = 'extends: acme/.github\n'

  test('maps merge and other lists are replaced', () => {
    const merged = policy(
      `${CHILD}ci: { required: b }\nbots: { codex: { request: true } }\nagents: { Codex: c2 }`,
      'mode: merge\nci: { required: a, allow_none: true }\nbots: { codex: { role: clears } }\nagents: { codex: c1, claude: d }',
    )
    expect(merged).toMatchObject({
      mode: 'merge',
      extends: 'acme/.github',
      ci: { required: ['b'], allow_none: true },
      bots: { codex: { role: 'clears', request: true } },
      agents: { codex: 'c2', claude: 'd' },
    })
  })

  test("a child cannot remove its parent's paths or labels, defaults included", () => {
    const merged = policy(
      `${CHILD}labels: { block: [] }\nexternal_review: { paths: db/** }`,
      'labels: { block: wip }',
    )
    expect(merged.labels.block).toEqual(['wip'])
    expect(merged.external_review.paths).toEqual([...DEFAULT_POLICY.external_review.paths, 'db/**'])
  })

  test('a child inherits whom its parent trusts, and can take that trust back', () => {
    const parent = `
      authority: { apps: ['mergify[bot]'] }
      ci: { reporters: [jenkins], trust_draft_skips: true }
      review: { outsiders_need_person: false }`
    const trust = ({ authority, ci, review }) => [
      authority.apps,
      ci.reporters,
      ci.trust_draft_skips,
      review.outsiders_need_person,
    ]
    const siblings = `${CHILD}authority: { owners: owen }\nci: { required: a }\nreview: { approvals: 2 }`
    expect(trust(policy(siblings, parent))).toEqual([['mergify[bot]'], ['jenkins'], true, false])
    const strict = `${CHILD}authority: { apps: [] }\nci: { reporters: [], trust_draft_skips: false }\nreview: { outsiders_need_person: true }`
    expect(trust(policy(strict, parent))).toEqual([[], [], false, true])
  })

  test("a blank key keeps the parent's value", () => {
    const merged = policy(
      `${CHILD}merge:\n  rules:\nreview:`,
      'merge: { rules: [] }\nreview: { approvals: 2 }',
    )
    expect([merged.merge.rules, merged.review.approvals]).toEqual([[], 2])
  })

  test('a parent that is missing, broken or a child itself fails closed', () => {
    expect(problem(CHILD)).toBe(
      'Line 1: the parent policy in acme/.github is missing or cannot be read.',
    )
    expect(problem(CHILD, '\nmood: 1')).toContain('acme/.github is broken. Line 2')
    expect(problem(CHILD, 'extends: a/b')).toContain('Only one level')
  })

  test('parentOf names the parent of a valid file only', () => {
    expect([CHILD, '', `${CHILD}x: 1`].map(parentOf)).toEqual(['acme/.github', null, null])
  })
})

test.each(Object.entries(TEMPLATES))('the %s template is valid and only observes', (_, text) => {
  expect(policy(text).mode).toBe('observe')
})

test.each(Object.entries(TEMPLATES))("the %s template obeys no author's comment", (_, text) => {
  expect(policy(text).authority.allow_author).toBe(false)
})

test('the policy path matches in any letter case', () => {
  const paths = ['.GitHub/Clearhead.YAML', '.github/clearhead.yml', 'a/.github/clearhead.yml']
  expect(paths.map(isPolicyPath)).toEqual([true, true, false])
})
