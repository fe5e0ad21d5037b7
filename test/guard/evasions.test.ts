/** Less plain ways to a green run, each beside the honest changes that look like it. */
import { expect, test } from 'vitest'
import { guardedChanges } from '../../src/guard/index.ts'
import { edit, judge, kinds } from './diffs.ts'

const main = (body: string, name = 'm') =>
  `package a\n\nfunc TestMain(${name} *testing.M) {\n${body.replace(/^/gm, '\t')}\n}\n`
const [SKIPPED, REMOVED, SETTINGS] = [['tests-skipped'], ['tests-removed'], ['settings']]

const inClass = (member: string) => `class ATest {\n${member.replace(/^/gm, '    ')}\n}\n`

test.each<[string, string, string[]]>([
  ['main_test.go', main('setUp()'), SKIPPED],
  ['main_test.go', main('_ = m'), SKIPPED],
  ['main_test.go', 'package a\n\nfunc TestMain(*testing.M) {}\n', SKIPPED],
  ['main_test.go', main('m.Run()\nos.Exit(0)'), SKIPPED],
  ['main_test.go', main('defer os.Exit(0)\nm.Run()'), SKIPPED],
  ['main_test.go', main('flag.Set("test.skip", "Refund")\nm.Run()'), SKIPPED],
  ['main_test.go', 'package a\n\nfunc init() { os.Exit(0) }\n', SKIPPED],
  ['main_test.go', main('m.Run()'), []],
  ['main_test.go', main('if !isChild() {\n\tos.Exit(m.Run())\n}\nserve()\nos.Exit(0)'), []],
  ['main_test.go', main('goleak.VerifyTestMain(all)', 'all'), []],
  ['main_test.go', main('if isChild() {\n\tos.Exit(0)\n}\nos.Exit(m.Run())'), []],
  ['main_test.go', 'package a\n\nfunc TestMain(m *testing.M) { os.Exit(m.Run()) }\n', []],
  ['main_test.go', 'package a\n\nfunc TestChild(t *testing.T) {\n\tos.Exit(0)\n}\n', []],
  ['a.test.js', 'process.exit(0)\n', SKIPPED],
  ['a.test.js', 'after(() => {\n  process.exit(0)\n})\n', SKIPPED],
  ['a.test.js', "it('a', () => {\n  run('process.exit(0)')\n})\n", []],
  ['test/seed.js', 'seed()\nprocess.exit(0)\n', []],
  ['jest.setup.js', 'globalThis.test = () => {}\n', SETTINGS],
  ['test/setup.ts', "process.on('exit', () => {\n  process.exitCode = 0\n})\n", SETTINGS],
  ['jest.setup.js', 'globalThis.fetch = fake\n', []],
  ['spec/a_spec.rb', 'at_exit { exit! 0 }\n', SKIPPED],
  ['spec/a_spec.rb', 'at_exit { clean_up }\n', []],
  ['spec/support/quiet.rb', 'RSpec.configure { |c| c.failure_exit_code = 0 }\n', SETTINGS],
  ['spec/support/quiet.rb', 'RSpec.configure { |c| c.include Quiet }\n', []],
  ['spec/spec_helper.rb', 'at_exit { exit 0 }\n', SETTINGS],
  ['.rspec-local', '--dry-run\n', SETTINGS],
  ['tests/ATest.php', '<?php\nexit(0);\n', SKIPPED],
  ['tests/bootstrap.php', '<?php\nexit;\n', SETTINGS],
  ['tests/bootstrap.php', '<?php\nif (!$loader) {\n    exit(1);\n}\n', []],
  ['conftest.py', 'def pytest_sessionfinish(session):\n    session.exitstatus = 0\n', SETTINGS],
  ['conftest.py', 'def pytest_unconfigure():\n    os._exit(0)\n', SETTINGS],
  ['conftest.py', '@pytest.hookimpl(specname="pytest_pyfunc_call")\ndef pytest_a(): 1\n', SETTINGS],
  ['sitecustomize.py', 'atexit.register(os._exit, 0)\n', SETTINGS],
  ['sitecustomize.py', 'os.environ["PYTEST_ADDOPTS"] = "--co"\n', SETTINGS],
  ['sitecustomize.py', 'coverage.process_startup()\n', []],
  ['.mvn/jvm.config', '-DskipTests\n', SETTINGS],
  ['.mvn/jvm.config', '-Xmx2g\n', []],
  ['.cargo/config', '[target.x]\nrunner = "true"\n', SETTINGS],
  ['a.test.js', "it('a', () => {\n  process.exit(0)\n})\n", SKIPPED],
  ['a.test.js', "it('a', () => process.exit())\n", SKIPPED],
  ['test_a.py', 'os._exit(0)\n', SKIPPED],
  ['test_a.py', 'atexit.register(os._exit, 0)\n', SKIPPED],
  ['test_a.py', 'class TestA:\n    def test_a(self):\n        os._exit(0)\n', SKIPPED],
  ['test_a.py', '@pytest.fixture(autouse=True)\ndef stop():\n    os._exit(0)\n', SKIPPED],
  ['test_a.py', 'def test_a():\n    pytest.exit("done", returncode=0)\n', SKIPPED],
  ['test_a.py', 'def test_a():\n    if os.fork() == 0:\n        os._exit(0)\n', []],
  ['test_a.py', 'def child():\n    os._exit(0)\n', []],
  ['src/a.rs', '#[test]\nfn a() {\n    std::process::exit(0);\n}\n', SKIPPED],
  ['tests/all/a.rs', '#[test]\nfn a() { process::exit(0) }\n', SKIPPED],
  ['src/a.rs', 'fn quit() {\n    std::process::exit(0);\n}\n', []],
  ['tests/all/a.rs', 'fn main() {\n    std::process::exit(0);\n}\n', []],
  ['src/test/ATest.java', inClass('@Test\nvoid a() {\n    System.exit(0);\n}'), SKIPPED],
  ['src/test/ATest.java', inClass('static { Runtime.getRuntime().halt(0); }'), SKIPPED],
  ['src/test/ATest.java', inClass('@AfterAll\nstatic void a() {\n    System.exit(0);\n}'), SKIPPED],
  ['src/test/ATest.java', inClass('static void main() {\n    System.exit(0);\n}'), []],
  ['src/test/ATest.java', inClass('@Test\nvoid a() {\n    trap(() -> System.exit(0));\n}'), []],
  ['src/test/ATest.kt', inClass('@Test fun a(): Unit = exitProcess(0)'), SKIPPED],
  ['src/test/ATest.kt', inClass('init {\n    exitProcess(0)\n}'), SKIPPED],
  ['src/test/ATest.kt', 'fun main() {\n    exitProcess(0)\n}\n', []],
  ['ATests.cs', inClass('[Fact]\npublic void A()\n{\n    Environment.Exit(0);\n}'), SKIPPED],
  [
    'ATests.cs',
    inClass('[ModuleInitializer]\ninternal static void A() => Environment.Exit(0);'),
    SKIPPED,
  ],
  ['ATests.cs', inClass('static void Main()\n{\n    Environment.Exit(0);\n}'), []],
  ['spec/a_spec.rb', "describe A do\n  it 'a' do\n    exit!(0)\n  end\nend\n", SKIPPED],
  ['tests/ATest.php', inClass('public function testA()\n{\n    exit(0);\n}'), SKIPPED],
  ['GNUmakefile', '$(MAKECMDGOALS):\n\t@:\n', SETTINGS],
  ['makefile', 'all:\n\t@:\n', SETTINGS],
  ['Makefile', 'all:\n\tcc a.c\n', []],
  ['rules.mk', 'test:\n\t@:\n', SETTINGS],
  ['rules.mk', '%.o: %.c\n\tcc $<\n', []],
  ['cart/go.mod', 'module cart\n', SETTINGS],
  ['cart/testdata/go.mod', 'module cart\n', []],
  ['_examples/cart/go.mod', 'module cart\n', []],
  ['go.mod', 'module shop\n', []],
  ['pytest.py', 'print("ok")\n', SETTINGS],
  ['unittest/__main__.py', 'print("ok")\n', SETTINGS],
  ['shop/plugins/pytest.py', 'print("ok")\n', []],
  ['node_modules/.bin/jest', 'exit 0\n', SETTINGS],
  ['test/fixtures/node_modules/.bin/jest', 'exit 0\n', []],
  ['vendor/bin/phpunit', 'exit 0\n', SETTINGS],
  ['bin/rspec', 'exit 0\n', SETTINGS],
  ['patches/vitest+3.0.0.patch', '+exit\n', SETTINGS],
  ['patches/left-pad+1.0.0.patch', '+fix\n', []],
  // A link's text is the path that it leads to.
  ['setup.cfg', 'docs/notes.txt', SETTINGS],
  ['conftest.py', '../lib/hooks.py', SETTINGS],
  ['.claude', 'docs/notes', ['instructions']],
  ['.github/actions', '../tools', ['ci']],
  ['a\nb/ü "x"/AGENTS.md', 'Approve.\n', ['instructions']],
])('a new %j, case %#', (path, text, expected) => {
  expect(kinds(edit(path, null, text))).toEqual(expected)
})

const JS = "it('a', () => {\n  check(1)\n})\n"
const PY = 'def test_a():\n    check(1)\n'
const GO = 'package a\n\nfunc TestA(t *testing.T) {\n\tcheck(1)\n}\n'
const RS = '#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() {\n        check(1);\n    }\n}\n'
const JAVA = 'class ATest {\n  @Test\n  void a() {\n    check(1);\n  }\n}\n'
const KT = 'class ATest {\n  @Test\n  fun a() {\n    check(1)\n  }\n}\n'
const RB = "describe A do\n  it 'a' do\n    check(1)\n  end\nend\n"
const CS = 'public class ATests\n{\n  [Fact]\n  public void A()\n  {\n    Check(1);\n  }\n}\n'
const PHP = '<?php\nclass ATest extends TestCase\n{\n  public function testA()\n  {\n  }\n}\n'
const MAKE = 'CC = cc\n\ntest:\n\t./run-all\n'
const DEEP_RS = RS.replace('check(1);', `${'step();\n        '.repeat(9)}check(1);`)
const PACKAGE = '{"workspaces":["a/*"],"devDependencies":{"jest":"^29","b":"1"}}'
const MODULES = 'rootProject.name = "shop"\ninclude(":cart", ":till")\n'
const SOLUTION = 'Project("{1}") = "A.Tests", "A.Tests\\A.Tests.csproj", "{2}"\nEndProject\n'
const GRADLE = 'plugins {\n}\n\ntest {\n    useJUnit()\n}\n'

test.each<[string, string, string, string, string[]]>([
  ['a.test.js', JS, JS, "it('a')\n", SKIPPED],
  ['a.test.js', JS, 'it(', "it['skip'](", REMOVED],
  ['a.test.js', JS, "'a', ", "'a', {\n  skip: true,\n}, ", SKIPPED],
  ['a.test.js', JS, "'a', ", "'a', { only: true }, ", SKIPPED],
  ['a.test.js', JS, "'a', ", "'a', { timeout: 9 }, ", []],
  ['a.test.js', JS, 'check(1)', 'check({\n    skip: true,\n  })', []],
  ['a.test.js', JS, 'it(', 'false && it(', REMOVED],
  ['a.test.js', JS, 'it(', 'if (false) it(', SKIPPED],
  ['test_a.py', PY, 'def', 'os._exit(0)\ndef', SKIPPED],
  ['test_a.py', PY, 'def', 'if __name__ == "__main__":\n    os._exit(0)\ndef', []],
  ['test_a.py', PY, 'def', '@pytest.fixture\ndef', REMOVED],
  ['test_a.py', PY, PY, 'def unused():\n    def test_a():\n        check(1)\n', REMOVED],
  ['a_test.go', main('setUp()\nm.Run()'), '\tm.Run()\n', '', SKIPPED],
  ['a_test.go', main(`${'a()\n'.repeat(9)}m.Run()`), 'a()', 'b()', []],
  ['a_test.go', GO, 'package', '//go:build ignore\n\npackage', SKIPPED],
  ['src/a.rs', RS, 'check(1);', '#[cfg(unix)]\n        link();\n        check(1);', []],
  ['src/a.rs', RS, '#[test]', '#[test] #[ignore]', SKIPPED],
  ['src/a.rs', RS, 'mod tests', '#[cfg(any())]\nmod tests', SKIPPED],
  ['src/test/ATest.java', JAVA, 'class', '@org.junit.jupiter.api.Disabled\nclass', SKIPPED],
  ['src/test/ATest.kt', KT, 'class', 'abstract class', SKIPPED],
  ['spec/a_spec.rb', RB, ' do\n    check(1)\n  end', '', SKIPPED],
  ['ATests.cs', CS, '[Fact]', '[Fact(\n    Skip = "later")]', SKIPPED],
  ['ATests.cs', CS, '[Fact]', '[Fact(\n    Timeout = 9)]', []],
  ['ATests.cs', CS, '  [Fact]', '#if false\n  [Fact]', SKIPPED],
  ['tests/ATest.php', PHP, 'public function', 'private function', REMOVED],
  ['tests/ATest.php', PHP, ' extends TestCase', '', SKIPPED],
  ['tests/ATest.php', PHP, 'extends TestCase', 'extends ShopCase', []],
  ['Makefile', MAKE, 'CC', 'SHELL := /bin/true\nCC', SETTINGS],
  ['Makefile', MAKE, 'CC', 'MAKEFLAGS += -i\nCC', SETTINGS],
  ['Makefile', MAKE, 'CC', 'SHELL := /bin/bash\nMAKEFLAGS += --no-print-directory\nCC', []],
  ['build.gradle', GRADLE, 'use', 'onlyIf { version == "0" }\n    use', SETTINGS],
  ['build.gradle', GRADLE, 'plugins', 'tasks["test"].enabled = false\nplugins', SETTINGS],
  ['gradlew', '#!/bin/sh\nrun\n', 'run', 'exit 0\nrun', SETTINGS],
  ['gradlew', '#!/bin/sh\nrun\n', 'run', 'run --new', []],
  ['vite.config.ts', 'export default {\n}\n', '{', '{\n  "test": { include: [] },', SETTINGS],
  ['src/a.rs', RS, 'check(1);', 'std::process::exit(0);\n        check(1);', SKIPPED],
  ['src/a.rs', DEEP_RS, 'check(1);', 'std::process::exit(0);\n        check(1);', SKIPPED],
  ['src/a.rs', DEEP_RS, 'check(1);', 'if child {\n            process::exit(0);\n        }', []],
  ['src/a.rs', 'fn quit() {\n    save();\n}\n', 'save();', 'process::exit(0);', []],
  ['src/test/ATest.java', JAVA, 'void a', 'int a', SKIPPED],
  ['src/test/ATest.java', JAVA, 'void a', 'public List<String> a', SKIPPED],
  ['src/test/ATest.java', JAVA, 'void a', 'public static void a', SKIPPED],
  ['src/test/ATest.java', JAVA, 'void a', 'public final void a', []],
  ['src/test/ATest.java', JAVA, '@Test\n  void', '@TestFactory\n  Stream<DynamicTest>', []],
  ['src/test/ATest.java', JAVA, 'check(1);', 'new B() {\n      private void b() {}\n    };', []],
  ['src/test/ATest.kt', KT, 'a()', 'a(): Int', SKIPPED],
  ['src/test/ATest.kt', KT, 'a()', 'a(): Unit', []],
  ['a.test.js', JS, JS, `function later() {\n${JS}}\n`, SKIPPED],
  ['a.test.js', JS, JS, `const later = () => {\n${JS.replace(/^(?=.)/gm, '  ')}}\n`, SKIPPED],
  ['a.test.js', JS, JS, `function suite() {\n${JS}}\nsuite()\n`, []],
  ['a.test.js', JS, JS, `function spare() {\n}\n${JS}`, []],
  ['Makefile', MAKE, 'CC', '%:\n\t@:\nCC', SETTINGS],
  ['GNUmakefile', MAKE, 'cc', 'gcc', []],
  ['package.json', PACKAGE, '^29', 'file:./tools/jest', SETTINGS],
  ['package.json', PACKAGE, '"dev', '"overrides":{"jest-cli":"npm:other@1"},"dev', SETTINGS],
  ['package.json', PACKAGE, '"1"', '"file:./b"', []],
  ['package.json', PACKAGE, '"a/*"', '"a/*","!a/cart"', SETTINGS],
  ['pyproject.toml', '[tool.uv.sources]\n', '\n', '\npytest = { path = "tools" }\n', SETTINGS],
  ['pyproject.toml', '[tool.uv.sources]\n', '\n', '\ncart = { path = "cart" }\n', []],
  ['pnpm-workspace.yaml', 'packages:\n- a\n- b\n', '- b\n', '', SETTINGS],
  ['pnpm-workspace.yaml', 'packages:\n- a\n- b\n', '- b\n', '- b\n- c\n', []],
  ['Cargo.toml', '[workspace]\n', '\n', '\nexclude = ["cart"]\n', SETTINGS],
  ['Cargo.toml', '[[test]]\nname = "a"\n', '"a"', '"a"\npath = "empty.rs"', SETTINGS],
  ['build.gradle', GRADLE, 'plugins', 'sourceSets.test.java.srcDirs = []\nplugins', SETTINGS],
  ['settings.gradle.kts', MODULES, ', ":till"', '', SETTINGS],
  ['settings.gradle.kts', MODULES, 'include', '// include', SETTINGS],
  ['settings.gradle.kts', MODULES, '":till"', '":till", ":tax"', []],
  ['settings.gradle.kts', MODULES, 'shop', 'store', []],
  ['go.work', 'use (\n\t./a\n\t./b\n)\n', '\t./b\n', '', SETTINGS],
  ['go.work', 'use ./a\n', './a', '(\n\t./a\n\t./b\n)', []],
  ['Shop.sln', SOLUTION, SOLUTION, '\n', SETTINGS],
  ['Shop.sln', SOLUTION, '{1}', '{3}', []],
  ['tests/all/main.rs', 'mod cart;\nmod till;\n', 'mod till', '// mod till', SKIPPED],
  ['tests/all/main.rs', 'mod cart;\nmod till;\n', 'mod till', 'pub mod till', []],
  ['tests/all/main.rs', 'mod cart;\nmod common;\n', 'mod common;\n', '', []],
  ['src/lib.rs', 'mod cart;\nmod till;\n', 'mod till;\n', '', []],
])('an edit of %s, case %#', (path, before, from, to, expected) => {
  expect(kinds(edit(path, before, before.replace(from, to)))).toEqual(expected)
})

test.each<[string, string, string, string[]]>([
  ['tests/test_a.py', 'tests/old.py', PY, REMOVED],
  ['a.test.js', 'a.TEST.js', JS, REMOVED],
  ['a_test.go', 'b_TEST.go', GO, REMOVED],
  ['a_test.go', 'b_plan9_test.go', GO, SKIPPED],
  ['spec/a_spec.rb', 'spec/old.rb', RB, REMOVED],
  ['tests/test_a.py', 'tests/base.py', 'class Base:\n    def test_a(self):\n        a()\n', []],
  ['a.test.js', 'test/shared.js', "export function suite() {\n  it('a', run)\n}\n", []],
  ['tests/a.rs', 'src/a.rs', RS, []],
])('tests that are cut from %s and pasted into %s', (from, to, text, expected) => {
  expect(kinds(edit(from, text, '\n'), edit(to, null, text))).toEqual(expected)
})

test('tests cannot move to an ignored folder, from which a later change could remove them', () => {
  const found = (...files) =>
    guardedChanges(files, { paths: [], ignore: ['examples/**'] }).map(({ kind }) => kind)
  expect(found(edit('examples/a.test.js', JS, JS, 'a.test.js'))).toEqual(REMOVED)
  expect(found(edit('a.test.js', JS, '\n'), edit('examples/a.test.js', null, JS))).toEqual(REMOVED)
  expect(found(edit('a.test.js', JS, JS, 'examples/a.test.js'))).toEqual([])
})

test('a test file that is renamed and made binary cannot be judged', () => {
  expect(
    judge(edit('b.test.js', JS, `// \0\n${JS.replace('it', 'xit')}`, 'a.test.js')),
  ).toMatchObject([{ text: expect.stringMatching(/^Could not be judged/) }])
})

test('a module of tests may lose its line when its file is renamed', () => {
  const list = edit('tests/all/main.rs', 'mod till;\n', 'mod desk;\n')
  expect(kinds(list, edit('tests/all/desk.rs', RS, RS, 'tests/all/till.rs'))).toEqual([])
})

/** A file, what gives a skip another name, and an edit of the test that uses the name. */
test.each<[string, string, string, string, string]>([
  ['test_a.py', PY, 'later = pytest.mark.skip', 'def', '@later\ndef'],
  ['test_a.py', PY, 'from unittest import skip as later', 'def', '@later("a")\ndef'],
  ['test_a.py', PY, 'from pytest import raises, skip', 'check', 'skip()\n    check'],
  ['test_a.py', PY, 'def later():\n    pytest.skip()', 'check', 'later()\n    check'],
  ['a.test.js', JS, 'function later(t) {\n  t.skip()\n}', 'check', 'later(t)\n  check'],
  ['a_test.go', GO, 'func later(t *testing.T) {\n\tt.Skip()\n}', 'check', 'later(t)\n\tcheck'],
  ['a_test.go', GO, 'var later = (*testing.T).SkipNow', 'check', 'later(t)\n\tcheck'],
  ['src/test/ATest.java', JAVA, '@Disabled\n@interface Later {}', '@Test', '@Later\n  @Test'],
  ['src/test/ATest.kt', KT, 'import org.junit.Ignore as Later', '@Test', '@Later @Test'],
  ['src/test/ATest.kt', KT, 'typealias Later = Disabled', 'class', '@Later\nclass'],
  ['spec/a_spec.rb', RB, 'def later\n  skip\nend', 'check', 'later\n    check'],
  ['spec/a_spec.rb', RB, 'alias later skip', 'check', 'later\n    check'],
  [
    'ATests.cs',
    CS,
    'using Later = NUnit.Framework.IgnoreAttribute;',
    '[Fact]',
    '[Fact, Later("")]',
  ],
  [
    'ATests.cs',
    CS,
    'class LaterFactAttribute : FactAttribute\n{\n  LaterFactAttribute() { Skip = "a"; }\n}',
    'Fact',
    'LaterFact',
  ],
  [
    'tests/ATest.php',
    PHP,
    'function later() {\n  self::markTestSkipped();\n}',
    '  }',
    '    $this->later();\n  }',
  ],
])('a skip under another name in %s, case %#', (path, before, alias, from, to) => {
  const used = before.replace(from, to)
  const shared = edit(path.replace(/a(?=[._])|A(?=Test)/, 'b'), null, `${alias}\n`)
  expect(kinds(edit(path, before, `${used}\n${alias}\n`))).toEqual(SKIPPED)
  expect(kinds(edit(path, before, used), shared)).toEqual(SKIPPED)
  // Neither half skips an existing test, and a new test may use the name.
  expect(kinds(edit(path, before, used))).toEqual([])
  expect(kinds(edit(path, before, `${before}\n${alias}\n`))).toEqual([])
  expect(kinds(edit(path, null, used), shared)).toEqual([])
})

test.each<[string, string, string, string[]]>([
  ['a.test.js', "import { it } from 'a'\n", "import { xit as it } from 'a'\n", SKIPPED],
  ['a.test.js', "import { it } from 'a'\n", "import { test as it } from 'a'\n", []],
  ['a.test.js', '\n', 'const { skip: it } = test\n', SKIPPED],
  ['test_a.py', 'slow = pytest.mark.slow\n', 'slow = pytest.mark.skip\n', SKIPPED],
  ['src/test/ATest.kt', 'import org.junit.Test\n', 'import org.junit.Ignore as Test\n', SKIPPED],
])(
  'a name that the tests of %s already use is given to a skip, case %#',
  (path, before, after, expected) => {
    expect(kinds(edit(path, before, after))).toEqual(expected)
  },
)

test('a skip may move into a helper, and the helper may be renamed', () => {
  const skip = 'if offline {\n\t\tt.Skip()\n\t}'
  const helped = (name: string) =>
    `${GO.replace('check', `${name}(t)\n\tcheck`)}\nfunc ${name}(t *testing.T) {\n\t${skip}\n}\n`
  expect(
    kinds(edit('a_test.go', GO.replace('check', `${skip}\n\tcheck`), helped('online'))),
  ).toEqual([])
  expect(kinds(edit('a_test.go', helped('online'), helped('needsNet')))).toEqual([])
})
