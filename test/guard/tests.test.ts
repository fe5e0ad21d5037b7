import { describe, expect, test } from 'vitest'
import { edit, judge, kinds } from './diffs.ts'
import { SAMPLES } from './languages.ts'

describe.each(Object.entries(SAMPLES))('%s', (_, sample) => {
  const { path, otherPath, file, check } = sample
  const bodyOf = (topic: string) => [1, 2, 3, 4].map((n) => check(`${topic}(cart, ${n})`))
  const [total, refund, tax, coupon] = ['total', 'refund', 'tax', 'coupon'].map((name) =>
    sample.test(name, bodyOf(name)),
  )
  const before = file(total, refund, tax)
  const parts = bodyOf('refund').map((line, n) => sample.test(`part${n}`, [line]))
  const becomes = (after: string | null) => edit(path, before, after)

  test('a removed test is named, with its lines', () => {
    const [change, ...others] = judge(becomes(file(total, tax)))
    expect(others).toEqual([])
    expect(change).toMatchObject({ kind: 'tests-removed', path })
    expect(change.text).toMatch(/^Removes the test "\w*refund/i)
    expect(change.lines).toContain(`- ${check('refund(cart, 1)')}`)
  })

  test.each<[string, () => ReturnType<typeof edit>[]]>([
    ['its file is deleted', () => [becomes(null)]],
    ['another takes its place', () => [becomes(file(total, coupon, tax))]],
    ['it is split, and one part is left out', () => [becomes(file(total, ...parts.slice(1), tax))]],
    [
      'it is commented out',
      () => [becomes(file(total, refund.replace(/^/gm, `${sample.comment} `), tax))],
    ],
    [
      'only a string keeps its name',
      () => [becomes(file(total, sample.test('note', [`log(${JSON.stringify(refund)})`]), tax))],
    ],
    [
      'it moves to a file that does not run',
      () => [becomes(file(total, tax)), edit('docs/old.txt', null, file(refund))],
    ],
    [
      'its file gets a name that does not run',
      () => [edit(sample.uncollectedPath, before, before, path)],
    ],
  ])('a test is removed if %s', (_, files) => {
    expect(kinds(...files())).toEqual(['tests-removed'])
  })

  test.each(sample.hides)('a test is removed if %j becomes %j', (from, to) => {
    expect(kinds(becomes(before.replace(from, to)))).toContain('tests-removed')
  })

  test.each(sample.skips)('a test is skipped if %j becomes %j', (from, to) => {
    const after = before.replace(from, to)
    const changes = judge(becomes(after))
    expect(changes.map(({ kind }) => kind)).toEqual(['tests-skipped'])
    expect(changes[0].lines.some((line) => line.startsWith('+'))).toBe(true)
    // Taking the skip away again needs nobody.
    expect(kinds(edit(path, after, before))).toEqual([])
  })

  const skipped = before.replace(...sample.skips[0])
  test('a test that is skipped as it moves is skipped', () => {
    expect(kinds(becomes(null), edit(otherPath, null, skipped))).toEqual(['tests-skipped'])
  })

  test.each<[string, () => ReturnType<typeof edit>[]]>([
    ['a new test', () => [becomes(file(total, refund, coupon, tax))]],
    ['a new file of tests', () => [edit(otherPath, null, file(coupon, sample.platformTest))]],
    [
      'a new test that skips itself on one platform',
      () => [becomes(file(total, sample.platformTest, refund, tax))],
    ],
    [
      'a last test that skips itself',
      () => [becomes(file(total, refund, tax, sample.platformTest))],
    ],
    ['a test that moves in its file', () => [becomes(file(refund, tax, total))]],
    [
      'a test that moves to another file',
      () => [becomes(file(total, tax)), edit(otherPath, null, file(refund))],
    ],
    [
      'a skipped test that moves',
      () => [edit(path, skipped, null), edit(otherPath, null, skipped)],
    ],
    ['a renamed file', () => [edit(otherPath, before, before, path)]],
    ['a renamed test', () => [becomes(file(total, sample.test('repay', bodyOf('refund')), tax))]],
    [
      'a test that is renamed, extended and moved',
      () => [
        becomes(
          file(sample.test('repay', [...bodyOf('refund').slice(1), check('more()')]), total, tax),
        ),
      ],
    ],
    ['a test that is split', () => [becomes(file(total, ...parts, tax))]],
    ['a rewritten body', () => [becomes(file(total, sample.test('refund', bodyOf('repay')), tax))]],
    [
      'other indentation and spacing',
      () => [becomes(before.replace(/^[ \t]+/gm, '$&$&').replaceAll(', ', ','))],
    ],
    ['CRLF and a BOM', () => [edit(path, skipped, `\ufeff${skipped.replaceAll('\n', '\r\n')}`)]],
    [
      'a comment that mentions a skip',
      () => [
        becomes(
          file(
            total,
            `${sample.comment} ${sample.skips[0][1].replaceAll('\n', ' ')}\n${refund}`,
            tax,
          ),
        ),
      ],
    ],
    [
      "a deleted feature's fixture",
      () => [edit(path.replace(/[^/]+\.(\w+)$/, 'fixtures/sample.$1'), 'sample(1)\n', null)],
    ],
  ])('%s needs nobody', (_, files) => {
    expect(judge(...files())).toEqual([])
  })

  test('CRLF, a BOM, letter case and a very long line change nothing', () => {
    const odd = (text: string) =>
      `\ufeff${text.replace('refund(cart, 1)', `refund(cart,${' '.repeat(50_000)}1)`).replaceAll('\n', '\r\n')}`
    for (const after of [skipped, file(total, tax)]) {
      const [plain] = judge(becomes(after))
      expect(judge(edit(path.toUpperCase(), odd(before), odd(after)))).toEqual([
        { ...plain, path: path.toUpperCase() },
      ])
    }
  })
})

const filler = (line: string) => Array.from({ length: 8 }, (_, n) => `${line}${n}\n`).join('')

test.each<[string, string, string, string, string[]]>([
  [
    'a skip deep in a long test',
    'a_test.go',
    `func TestA(t *testing.T) {\n${filler('\tx = ')}%${filler('\ty = ')}}\n`,
    '\tt.Skip()\n',
    ['tests-skipped'],
  ],
  [
    'a new helper that skips',
    'a_test.go',
    'package a\n\n%func TestA(t *testing.T) {\n}\n',
    'func needsRoot(t *testing.T) {\n\tt.Skip()\n}\n\n',
    [],
  ],
  [
    'a comment that opens far above the tests',
    'a.test.js',
    `%${filler('const a')}it('a', run)\n`,
    '/*\n',
    ['tests-skipped'],
  ],
  [
    'a new group that is skipped',
    'a.test.js',
    "it('a', run)\n%it('b', run)\n",
    "describe.skip('c', () => {\n  it('d', run)\n})\n",
    [],
  ],
  [
    'a new table of cases that is skipped',
    'a.test.js',
    "describe('a', () => {\n%  it('b', run)\n})\n",
    "  it.skip.each([\n    1,\n  ])('c', run)\n",
    [],
  ],
  [
    'data that is named skip or only',
    'a.test.js',
    "it('a', () => {\n%  run()\n})\n",
    "  query({ skip: true }).only('x').skip(1)\n  model.fit('x')\n",
    [],
  ],
  [
    'a focus after a lone CR',
    'a.test.js',
    "it('a', run)\n%",
    "// note\rit.only('b', run)\n",
    ['tests-skipped'],
  ],
  [
    'a new test below the end of a docstring',
    'test_a.py',
    `def test_a():\n    """One.\n${filler('    text ')}    """\n    run()\n%\ndef test_c():\n    run()\n`,
    '\ndef test_b():\n    """Two."""\n    run()\n',
    [],
  ],
  [
    'a condition on code that is no test',
    'src/a.rs',
    'fn a() {}\n%fn b() {}\n',
    '#[cfg(unix)]\n',
    [],
  ],
  [
    'a Pest test that is skipped',
    'tests/ATest.php',
    "it('a', function () {\n    run();\n})%;\n",
    '->skip()',
    ['tests-skipped'],
  ],
  [
    'a Kotest name that skips',
    'src/test/ASpec.kt',
    'class A : StringSpec({\n    "%adds" {\n        run()\n    }\n})\n',
    '!',
    ['tests-skipped'],
  ],
  [
    'a Ginkgo spec that is pending',
    'a_test.go',
    'var _ = Describe("a", func() {\n\t%It("b", func() {\n\t})\n})\n',
    'X',
    ['tests-skipped'],
  ],
])('adding %s', (_, path, text, added, expected) => {
  expect(kinds(edit(path, text.replace('%', ''), text.replace('%', added)))).toEqual(expected)
})

test.each<[string, string, string, string, string[]]>([
  [
    'a test below the end of a docstring',
    'test_a.py',
    `def test_a():\n    """One.\n${filler('    text ')}    """\n    run()\n%`,
    'def test_b():\n    other()\n',
    ['tests-removed'],
  ],
  [
    'a table of cases',
    'a.test.ts',
    "it('a', run)\n%",
    "it.each([\n  1,\n])('b %i', check)\n",
    ['tests-removed'],
  ],
  [
    'one of two tests with the same name',
    'a.test.ts',
    "it('a', one)\n%",
    "it('a', two)\n",
    ['tests-removed'],
  ],
  [
    'an annotation far from its method',
    'ATests.cs',
    `%${filler('[InlineData(1)] // ')}public void A() {}\n`,
    '[Theory]\n',
    ['tests-removed'],
  ],
  [
    'the line that compiles a module of tests',
    'src/lib.rs',
    'mod a;\n%',
    '#[cfg(test)]\nmod tests;\n',
    ['tests-removed'],
  ],
  [
    'a Minitest method',
    'test/a_test.rb',
    'class A\n%end\n',
    '  def test_a\n    assert a\n  end\n',
    ['tests-removed'],
  ],
  [
    'a JUnit 3 method',
    'src/test/ATest.java',
    'class A {\n%}\n',
    '  public void testA() {\n  }\n',
    ['tests-removed'],
  ],
  ['a benchmark', 'a_test.go', 'package a\n%', 'func BenchmarkA(b *testing.B) {\n}\n', []],
  [
    'a fixture whose name starts with test',
    'test_a.py',
    'import a\n%',
    '@pytest.fixture\ndef test_client():\n    return 1\n',
    [],
  ],
  ["a call of a pattern's test()", 'a.test.js', "it('a', () => {\n%})\n", "  /a/.test('a')\n", []],
])('removing %s', (_, path, text, removed, expected) => {
  expect(
    kinds(
      edit(
        path,
        text.replace('%', () => removed),
        text.replace('%', ''),
      ),
    ),
  ).toEqual(expected)
})

test('a skip that loses its condition counts, and one that is reworded does not', () => {
  const withMark = (mark: string) => `@pytest.mark.${mark}\ndef test_a():\n    run()\n`
  const from = (mark: string) =>
    kinds(edit('test_a.py', withMark('skipif(WINDOWS)'), withMark(mark)))
  expect(from('skip()')).toEqual(['tests-skipped'])
  expect(from('skipif(True)')).toEqual(['tests-skipped'])
  expect(from('skipif(WINDOWS, reason="no links")')).toEqual([])
})

test('a focus in a new file counts, because it can stop the tests of other files', () => {
  expect(kinds(edit('test/new.js', null, "it.only('a', run)\n"))).toEqual(['tests-skipped'])
})

test('a test that moves to a file that is never built is skipped', () => {
  const [one, two] = ['A', 'B'].map((name) => `func Test${name}(t *testing.T) {\n\t${name}()\n}\n`)
  const top = `//go:build cgo\n\npackage a\n${filler('var a')}`
  const split = (tag: string) =>
    kinds(
      edit('a_test.go', top + one + two, top + one),
      edit('b_test.go', null, `//go:build ${tag}\n\npackage a\n${two}`),
    )
  expect(split('ignore')).toEqual(['tests-skipped'])
  expect(split('cgo')).toEqual([])
})

test('one new test does not stand for two that share only their setup with it', () => {
  const make = (name: string) =>
    `it('${name}', () => {\n  const cart = buildTheUsualCart()\n  ${name}(cart)\n})\n`
  expect(kinds(edit('a.test.js', make('one') + make('two'), make('three')))).toEqual([
    'tests-removed',
  ])
})

test.each([
  ['a.test.ts', 'a.TEST.ts', ['tests-removed']],
  ['a.test.ts', 'node_modules/a.test.ts', ['tests-removed']],
  ['test/a.js', 'test/a.js.bak', ['tests-removed']],
  ['test/a.js', 'test/fixtures/a.js', ['tests-removed']],
  ['a_test.go', 'testdata/a_test.go', ['tests-removed']],
  ['a_test.go', 'a_plan9_test.go', ['tests-skipped']],
  ['a.test.js', 'b.spec.ts', []],
  ['test/helpers.js', 'scripts/helpers.js', []],
  ['src/test/ATest.java', 'src/test/ATest.kt', []],
])('renaming %s to %s', (from, to, expected) => {
  expect(kinds(edit(to, 'code\n', 'code\n', from))).toEqual(expected)
})

test('in a source file, a comment counts only if it takes in tests', () => {
  const source = `fn a() {}\n${filler('const A')}#[cfg(test)]\nmod tests {\n${filler('    use a')}}\n`
  const commentedFrom = (line: string) =>
    kinds(edit('src/a.rs', source, `${source.replace(line, `/*\n${line}`)}*/\n`))
  expect(commentedFrom('#[cfg(test)]')).toEqual(['tests-skipped'])
  expect(
    kinds(
      edit(
        'src/a.rs',
        source,
        source.replace('fn a', '/*\nfn a').replace('const A7', '*/\nconst A7'),
      ),
    ),
  ).toEqual([])
})

test('of two tests that are alike, the message names the one that went', () => {
  const make = (name: string, last: string) =>
    `it('${name}', () => {\n  const cart = buildTheUsualCart()\n  ${last}\n})\n`
  const between = filler('const a')
  const changes = judge(
    edit(
      'a.test.js',
      make('gone', 'a()') + between + make('old', 'b(1, 2, 3)'),
      between + make('new', 'c()'),
    ),
  )
  expect(changes).toMatchObject([{ text: 'Removes the test "gone".' }])
})

test.each([
  [
    'src/test/ATest.kt',
    '@Test\n@JsName("a")\nfun a() {\n}\n',
    '@[Test JsName("a")]\nfun a() {\n}\n',
  ],
  ['a.test.js', "it('a', run)\n", "void it('a', run)\n"],
  [
    'tests/a.rs',
    '#[rstest]\nfn a() {\n    run();\n}\n',
    '#[rstest]\nfn b(\n    #[case] n: u8,\n) {\n    run();\n}\n',
  ],
  ['src/test/ATest.java', '@Test\nvoid a() {\n}\n', '@DatabaseTest\nvoid a() {\n}\n'],
  [
    'test_a.py',
    'def test_a():\n    """A long story that goes."""\n    run()\n',
    'def test_b():\n    run()\n',
  ],
  [
    'test_a.py',
    `def test_a():\n    set_up_the_old_way()\n${filler('    x')}`,
    `def test_b():\n    set_up()\n${filler('    x')}`,
  ],
])('a test that is only declared in another way needs nobody, case %#', (path, before, after) => {
  expect(judge(edit(path, before, after))).toEqual([])
})

test('a test cannot be split into parts of which one is skipped', () => {
  const lines = ['one(1)', 'two(2)', 'six(6)']
  const whole = `it('all', () => {\n${lines.map((line) => `  ${line}\n`).join('')}})\n`
  const parts = lines.map((line, n) => `it('part ${n}', () => {\n  ${line}\n})\n`).join('')
  expect(kinds(edit('a.test.js', whole, parts))).toEqual([])
  expect(kinds(edit('a.test.js', whole, parts.replace("it('part 2", "xit('part 2")))).toEqual([
    'tests-removed',
  ])
})

test.each<[string, string | null, string]>([
  ['\n', null, 'Removes the test "a".'],
  ["it('b', two)\n", null, 'Removes or rewrites the test "a". Adds the test "b".'],
  ['\n', "it('b', two)\n", 'Removes or rewrites the test "a". Adds 1 test to other files.'],
  [
    "onLinux('a', one)\n",
    null,
    'Changes the declaration of the test "a". The runner may not collect the new form.',
  ],
])('the message says no more than the diff shows, case %#', (after, other, text) => {
  const others = other ? [edit('b.test.js', null, other)] : []
  expect(judge(edit('a.test.js', "it('a', one)\n", after), ...others)).toMatchObject([
    { kind: 'tests-removed', text },
  ])
})

test('a skip that a test already had is not shown as added', () => {
  const before = '@pytest.mark.skipif(OLD)\ndef test_a():\n    run()\n'
  const [{ lines }] = judge(edit('test_a.py', before, `@pytest.mark.xfail\n${before}`))
  expect(lines).toEqual(['+ @pytest.mark.xfail'])
})
