// One sample for each language, and the edits that skip its test "refund".

export interface Sample {
  path: string
  /** Another file that the runner collects, and a name that it does not. */
  otherPath: string
  uncollectedPath: string
  file(...tests: string[]): string
  test(name: string, body: string[]): string
  /** A line of a body that checks `call`. */
  check(call: string): string
  comment: string
  /** Each replaces the first text with the second. */
  skips: [string, string][]
  /** The same, for edits after which "refund" is no test. */
  hides: [string, string][]
  /** A new test that skips itself on one platform. */
  platformTest: string
}

const indent = (text: string, by: string) => text.replace(/^(?=.)/gm, by)
const block = (lines: string[], by: string) => indent(lines.join('\n'), by)
const inClass = (head: string, tests: string[], end = '}') =>
  `${head}\n${indent(tests.join('\n\n'), '    ')}\n${end}\n`

const javascript = (extension: string): Sample => ({
  path: `src/cart.test.${extension}`,
  otherPath: `test/till.spec.${extension}`,
  uncollectedPath: `src/cart.tests-old.${extension}`,
  file: (...tests) =>
    inClass("import { cart } from './cart'\n\ndescribe('cart', () => {", tests, '})'),
  test: (name, body) => `it('${name}', () => {\n${block(body, '  ')}\n})`,
  check: (call) => `expect(${call}).toBe(true)`,
  comment: '//',
  skips: [
    ["it('refund'", "it.skip('refund'"],
    ["it('refund'", "xit('refund'"],
    ["it('refund'", ";(isCi ? it.skip : it)('refund'"],
    ["it('refund'", "it.todo('refund'"],
    ["it('refund'", "it.fails('refund'"],
    ["it('refund'", "it.concurrent.skip('refund'"],
    ["it('refund'", "it.skipIf(process.env.CI)('refund'"],
    ["it('refund'", "it.skip('a new name'"],
    ["it('refund'", "it.skip(\n      'refund'"],
    ["it('refund'", "if (false) it('refund'"],
    ["it('refund',", "it('refund', { skip: true },"],
    ["it('refund', () => {", "it('refund', function () {\n      this.skip()"],
    ["it('refund', () => {", "it('refund', () => {\n      return"],
    ["it('refund', () => {", "it('refund', () => {\n      if (process.env.CI) return"],
    ["    it('refund'", "    if (false) {\n    it('refund'"],
    ["it('total'", "it.only('total'"],
    ["it('total'", "fit('total'"],
    ['describe(', 'describe.skip('],
    ['describe(', 'xdescribe('],
    ['describe(', 'maybe('],
    ['describe(', '(isLocal ? describe : describe.skip)('],
    ['describe(', 'const it = () => {}\ndescribe('],
    ['describe(', "describe['skip']("],
    ["    it('total'", "    beforeEach(function () {\n      this.skip()\n    })\n    it('total'"],
  ],
  hides: [
    ["it('refund'", "noop('refund'"],
    ["it('refund'", "false && it('refund'"],
    ["    it('refund'", "    /*\n    it('refund'"],
    ["    it('refund'", "    const old = `\n    it('refund'"],
  ],
  platformTest: "it.skipIf(isWindows)('links', () => {\n  expect(link()).toBe(1)\n})",
})

export const SAMPLES: Record<string, Sample> = {
  JavaScript: javascript('js'),
  TypeScript: javascript('tsx'),
  Python: {
    path: 'tests/test_cart.py',
    otherPath: 'shop/till_test.py',
    uncollectedPath: 'tests/cart.py',
    file: (...tests) => inClass('import pytest\n\n\nclass TestCart:', tests, ''),
    test: (name, body) => `def test_${name}(self):\n${block(body, '    ')}`,
    check: (call) => `assert ${call}`,
    comment: '#',
    skips: [
      ['def test_refund', '@pytest.mark.skip(reason="later")\n    def test_refund'],
      [
        'def test_refund',
        '@pytest.mark.xfail(\n        reason="later",\n    )\n    def test_refund',
      ],
      ['def test_refund', '@unittest.expectedFailure\n    def test_refund'],
      ['test_refund(self):', 'test_refund(self):\n        pytest.skip("later")'],
      ['test_refund(self):', 'test_refund(self):\n        if os.getenv("CI"):\n            return'],
      ['class TestCart', '@unittest.skip("later")\nclass TestCart'],
      ['import pytest', 'import pytest\n\npytestmark = pytest.mark.skip'],
      ['class TestCart:', 'class TestCart:\n    __test__ = False'],
      ['class TestCart', 'class Cart'],
      ['def test_tax', 'del test_refund\n\n    def test_tax'],
    ],
    hides: [
      ['def test_refund', 'def _test_refund'],
      ['def test_refund', '@pytest.fixture\n    def test_refund'],
      ['def test_refund', '"""\n    def test_refund'],
    ],
    platformTest:
      '@pytest.mark.skipif(WINDOWS, reason="no links")\ndef test_links(self):\n    assert link()',
  },
  Go: {
    path: 'cart/cart_test.go',
    otherPath: 'till/till_test.go',
    uncollectedPath: 'cart/_cart_test.go',
    file: (...tests) => `package cart\n\nimport "testing"\n\n${tests.join('\n\n')}\n`,
    test: (name, body) => `func Test_${name}(t *testing.T) {\n${block(body, '\t')}\n}`,
    check: (call) => `require.True(t, ${call})`,
    comment: '//',
    skips: [
      ['refund(t *testing.T) {', 'refund(t *testing.T) {\n\tt.Skip("later")'],
      [
        'refund(t *testing.T) {',
        'refund(t *testing.T) {\n\tif testing.Short() {\n\t\tt.SkipNow()\n\t}',
      ],
      ['refund(t *testing.T) {', 'refund(t *testing.T) {\n\treturn'],
      ['package cart', '//go:build ignore\n\npackage cart'],
      ['import "testing"', 'import "testing"\n\nfunc TestMain(m *testing.M) {\n\tos.Exit(0)\n}'],
    ],
    hides: [
      ['Test_refund', 'test_refund'],
      ['Test_refund', 'Testrefund'],
    ],
    platformTest:
      'func TestLinks(t *testing.T) {\n\tif runtime.GOOS == "windows" {\n\t\tt.Skip("no links")\n\t}\n\tlink(t)\n}',
  },
  Rust: {
    path: 'tests/cart.rs',
    otherPath: 'src/till.rs',
    uncollectedPath: 'tests/cart.rs.off',
    file: (...tests) => inClass('#[cfg(test)]\nmod tests {', tests),
    test: (name, body) => `#[test]\nfn ${name}() {\n${block(body, '    ')}\n}`,
    check: (call) => `assert!(${call});`,
    comment: '//',
    skips: [
      ['fn refund', '#[ignore = "later"]\n    fn refund'],
      ['fn refund', '#[should_panic]\n    fn refund'],
      ['fn refund', '#[cfg(any())]\n    fn refund'],
      ['#[cfg(test)]', '#[cfg(all(test, feature = "never"))]'],
    ],
    hides: [['#[test]\n    fn refund', 'fn refund']],
    platformTest: '#[test]\n#[cfg_attr(windows, ignore)]\nfn links() {\n    assert!(link());\n}',
  },
  Java: {
    path: 'src/test/java/shop/CartTest.java',
    otherPath: 'till/src/test/java/TillTests.java',
    uncollectedPath: 'src/test/java/shop/CartChecks.java',
    file: (...tests) => inClass('package shop;\n\nclass CartTest {', tests),
    test: (name, body) => `@Test\npublic void test_${name}() {\n${block(body, '    ')}\n}`,
    check: (call) => `assertTrue(${call});`,
    comment: '//',
    skips: [
      ['public void test_refund', '@Disabled("later")\n    public void test_refund'],
      ['@Test\n    public void test_refund', '@Test(enabled = false)\n    public void test_refund'],
      ['public void test_refund', 'private void test_refund'],
      ['test_refund() {', 'test_refund() {\n        assumeTrue(false);'],
      ['class CartTest', '@Ignore\nclass CartTest'],
      ['class CartTest', 'abstract class CartTest'],
    ],
    hides: [['@Test\n    public void test_refund', 'public void test_refund']],
    platformTest: '@Test\n@DisabledOnOs(WINDOWS)\nvoid links() {\n    assertTrue(link());\n}',
  },
  Kotlin: {
    path: 'src/test/kotlin/CartTest.kt',
    otherPath: 'src/commonTest/kotlin/TillTest.kt',
    uncollectedPath: 'src/main/kotlin/CartTest.kt',
    file: (...tests) => inClass('package shop\n\nclass CartTest {', tests),
    test: (name, body) => `@Test fun \`${name} isn't wrong\`() {\n${block(body, '    ')}\n}`,
    check: (call) => `assertTrue(${call})`,
    comment: '//',
    skips: [
      ['@Test fun `refund', '@Ignore @Test fun `refund'],
      ['@Test fun `refund', '@Disabled\n    @Test fun `refund'],
      ['@Test fun `refund', '@[Test Ignore] fun `refund'],
      ['class CartTest', '@Ignore class CartTest'],
    ],
    hides: [['@Test fun `refund', 'fun `refund']],
    platformTest: '@Test\nfun links() {\n    assumeFalse(isWindows)\n    assertTrue(link())\n}',
  },
  Ruby: {
    path: 'spec/cart_spec.rb',
    otherPath: 'test/till_test.rb',
    uncollectedPath: 'spec/cart.rb',
    file: (...tests) => inClass('RSpec.describe Cart do', tests, 'end'),
    test: (name, body) => `it "${name}" do\n${block(body, '  ')}\nend`,
    check: (call) => `expect(${call}).to be true`,
    comment: '#',
    skips: [
      ['it "refund"', 'xit "refund"'],
      ['it "refund"', 'it "refund", skip: "later"'],
      ['it "refund" do', 'it "refund" do\n      pending "later"'],
      ['it "total"', 'fit "total"'],
      ['it "total"', 'it "total", :focus'],
      ['RSpec.describe', 'RSpec.xdescribe'],
      ['Cart do', 'Cart do\n    before { skip }'],
    ],
    hides: [['    it "refund"', '=begin\n    it "refund"']],
    platformTest:
      'it "links" do\n  skip "no links" if Gem.win_platform?\n  expect(link).to be true\nend',
  },
  'C#': {
    path: 'Shop.Tests/CartTests.cs',
    otherPath: 'test/Till/Totals.cs',
    uncollectedPath: 'Shop.Tests/CartTests.cs.txt',
    file: (...tests) => inClass('namespace Shop;\n\npublic class CartTests\n{', tests),
    test: (name, body) => `[Fact]\npublic async Task ${name}()\n{\n${block(body, '    ')}\n}`,
    check: (call) => `Assert.True(${call});`,
    comment: '//',
    skips: [
      [
        '[Fact]\n    public async Task refund',
        '[Fact(Skip = "later")]\n    public async Task refund',
      ],
      ['public async Task refund', '[Ignore("later")]\n    public async Task refund'],
      ['refund()\n    {', 'refund()\n    {\n        Assert.Inconclusive();'],
      ['refund()\n    {', 'refund()\n    {\n        return;'],
      ['public class', '#if false\npublic class'],
      ['public class', 'internal class'],
    ],
    hides: [['[Fact]\n    public async Task refund', 'public async Task refund']],
    platformTest:
      '[SkippableFact]\npublic void Links()\n{\n    Skip.If(IsWindows);\n    Assert.True(Link());\n}',
  },
  PHP: {
    path: 'tests/CartTest.php',
    otherPath: 'tests/Unit/TillTest.php',
    uncollectedPath: 'tests/CartChecks.php',
    file: (...tests) => inClass('<?php\n\nclass CartTest extends TestCase\n{', tests),
    test: (name, body) =>
      `/** @test */\npublic function ${name}(): void\n{\n${block(body, '    ')}\n}`,
    check: (call) => `$this->assertTrue(${call});`,
    comment: '//',
    skips: [
      ['refund(): void\n    {', "refund(): void\n    {\n        $this->markTestSkipped('later');"],
      ['public function refund', "#[RequiresPhp('99')]\n    public function refund"],
      ['class CartTest', 'abstract class CartTest'],
    ],
    hides: [['/** @test */\n    public function refund', 'public function refund']],
    platformTest:
      "#[RequiresOperatingSystem('Linux')]\npublic function testLinks(): void\n{\n    $this->assertTrue(link());\n}",
  },
}
