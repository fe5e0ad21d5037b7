/** Less plain ways to a green run, each beside the honest changes that look like it. */
import { expect, test } from 'vitest'
import { guardedChanges } from '../../src/guard/index.ts'
import { edit, judge, kinds } from './diffs.ts'

const main = (body: string, name = 'm') =>
  `package a\n\nfunc TestMain(${name} *testing.M) {\n${body.replace(/^/gm, '\t')}\n}\n`
const [SKIPPED, REMOVED, SETTINGS] = [['tests-skipped'], ['tests-removed'], ['settings']]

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
