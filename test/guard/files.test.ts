import { expect, test } from 'vitest'
import { guardedChanges, needs } from '../../src/guard/index.ts'
import { edit, judge, kinds } from './diffs.ts'

const listed = (path: string, more = {}) =>
  ({ path, status: 'modified', additions: 1, deletions: 1, ...more }) as const

const WHOLE = {
  instructions:
    'AGENTS.md api/agents.MD AGENTS.override.md CLAUDE.md REVIEW.md .claude/settings.json .codex/config.toml .coderabbit.yaml docs/CODEOWNERS web/.cursor/BUGBOT.md .gemini/styleguide.md .github/copilot-instructions.md .github/instructions/a.instructions.md greptile.json db/.greptile/rules.md test/fixtures/AGENTS.md .devin/hooks.json .cline/rules/a.md .roorules-code .roomodes .kiro/agents/a.json .aiignore best_practices.md',
  ci: '.github/workflows/ci.yml .github/actions/setup/run.sh tools/action.yml .circleci/config.yml .gitlab-ci.yml Jenkinsfile .buildkite/pipeline.yml azure-pipelines.yml .travis.yml buildkite.json buildkite/pipeline.yaml .cirrus.yaml .drone.star cloudbuild.json buildspec_debug.yml',
  settings:
    'jest.config.js .mocharc.yml web/tsconfig.build.json vitest.config.ts pytest.ini .coveragerc .golangci.yml .config/nextest.toml config/checkstyle.xml detekt.yml .rspec ci.runsettings phpunit.xml.dist Codecov.yml scripts/test.sh .mvn/maven.config',
}

test.each(
  Object.entries(WHOLE).flatMap(([kind, paths]) => paths.split(' ').map((path) => [path, kind])),
)('any change to %s is of the kind %s, and needs no reading', (path, kind) => {
  for (const status of ['added', 'modified', 'removed']) {
    expect(kinds(listed(path, { status }))).toEqual([kind])
    expect(needs(listed(path, { status }))).toBe('nothing')
  }
  expect(kinds(listed('old.txt', { status: 'renamed', previousPath: path }))).toEqual([kind])
})

test.each(
  'README.md src/agents.ts src/a.py main.go go.mod package-lock.json Gemfile .github/dependabot.yml .github/workflows/docs-requirements.txt test/fixtures/app/package.json test/fixtures/tsconfig.json testdata/a_test.go src/main/java/Test.java src/Shop/Cart.cs'.split(
    ' ',
  ),
)('%s judges nothing', (path) => {
  expect(needs(listed(path))).toBe('nothing')
  expect(kinds(listed(path))).toEqual([])
})

test.each([
  ['a.test.ts', 'modified', 'patch'],
  ['a.test.ts', 'added', 'patch'],
  ['vitest.config.test.ts', 'modified', 'patch'],
  ['test_a.py', 'removed', 'patch'],
  ['test_a.py', 'added', 'patch'],
  ['tests/cart.rs', 'added', 'nothing'],
  ['tests/helpers.py', 'added', 'nothing'],
  ['src/shop/Cart.kt', 'added', 'nothing'],
  ['a_test.go', 'added', 'patch'],
  ['src/lib.rs', 'modified', 'patch'],
  ['Makefile', 'modified', 'patch'],
  ['web/Package.json', 'added', 'texts'],
])('%s, %s, needs: %s', (path, status, expected) => {
  expect(needs(listed(path, { status }))).toBe(expected)
})

const plugin = (name: string, inside: string) =>
  `<plugin><artifactId>${name}</artifactId>${inside}</plugin>`
const POM = `<project><modules><module>a</module><module>b</module></modules><build><plugins>${plugin('maven-surefire-plugin', '<version>3.1</version>')}</plugins></build></project>`
const PACKAGE =
  '{"version":"1.0.0","scripts":{"test":"vitest","lint":"biome"},"jest":{"coverageThreshold":{"global":{"lines":90}}},"dependencies":{"jest":"^29"}}'
const PYPROJECT =
  '[project]\ndependencies = ["pytest>=7"]\n[tool.coverage.report]\nfail_under = 90\n'
const CARGO =
  '[workspace]\nmembers = ["a", "b"]\n[lib]\nname = "a"\n[dependencies]\nserde = "1.0"\n'
const CSPROJ =
  '<Project><PropertyGroup><IsTestProject>true</IsTestProject></PropertyGroup><ItemGroup><PackageReference Include="xunit" Version="2.4"/></ItemGroup></Project>'
const SETUP = '[metadata]\nversion = 1.0\n[tool:pytest]\naddopts =\n    --strict\n'
const HOOKS = 'repos:\n- repo: a\n  rev: v1\n  hooks:\n  - id: ruff\n'
const GRADLE =
  'dependencies {\n    testImplementation("junit:junit:4.12")\n}\n\ntasks.test {\n    useJUnit()\n}\n'
const MAKEFILE = 'build:\n\tcc -O1 a.c\n\ntest: build\n\t./run-all\n'
const CONFTEST = 'import pytest\n\n\n@pytest.fixture\ndef cart():\n    return 1\n'

/** The last column is what the change says, or null if it needs nobody. */
test.each<[string, string, string, string, string | null]>([
  ['package.json', PACKAGE, '"vitest"', '"vitest || true"', 'Changes "scripts.test".'],
  ['package.json', PACKAGE, '"lint"', '"postinstall":"x","lint"', 'Changes "scripts.postinstall".'],
  ['package.json', PACKAGE, '90', '10', 'Changes "jest.coverageThreshold.global.lines".'],
  [
    'package.json',
    PACKAGE,
    '"dependencies"',
    '"\\u0073cripts":{"lint":"biome"},"dependencies"',
    'Changes "scripts.test".',
  ],
  [
    'package.json',
    PACKAGE,
    '"scripts":{"test":"vitest",',
    '"scripts.test":"vitest","scripts":{',
    'Changes "scripts.test".',
  ],
  ['package.json', PACKAGE, '^29', '^30', null],
  ['package.json', PACKAGE, '1.0.0', '1.1.0', null],
  [
    'package.json',
    PACKAGE,
    '"test":"vitest","lint":"biome"',
    '\r\n"lint": "biome",\r\n"test": "vitest"',
    null,
  ],
  ['package.json', PACKAGE, '{', '\ufeff{', null],
  ['deno.jsonc', '{ // a\n"tasks": {"test": "a"},}', '"a"', '"b"', 'Changes "tasks.test".'],
  [
    'composer.json',
    '{"scripts":{"test":["phpunit"]},"require":{"a":"1"}}',
    '"phpunit"',
    '',
    'Changes "scripts.test".',
  ],
  ['composer.json', '{"scripts":{"test":["phpunit"]},"require":{"a":"1"}}', '"1"', '"2"', null],
  ['pyproject.toml', PYPROJECT, '90', '9', 'Changes "tool.coverage.report.fail_under".'],
  [
    'pyproject.toml',
    PYPROJECT,
    '[project]',
    'tool.pytest.addopts = "-k no"\n[project]',
    'Changes "tool.pytest.addopts".',
  ],
  ['pyproject.toml', PYPROJECT, '>=7', '>=8', null],
  ['setup.cfg', SETUP, '--strict', '--strict\n    --co', 'Changes "tool:pytest.--co".'],
  ['setup.cfg', SETUP, '1.0', '1.1', null],
  ['Cargo.toml', CARGO, '[lib]', '[lib]\ntest = false', 'Changes "lib.test".'],
  ['Cargo.toml', CARGO, ', "b"', '', 'Changes "workspace.members".'],
  ['Cargo.toml', CARGO, '"b"', '"b", "c"', null],
  ['Cargo.toml', CARGO, '1.0', '1.1', null],
  [
    'pom.xml',
    POM,
    '</version>',
    '</version><configuration><skip>true</skip></configuration>',
    'Changes "plugin[maven-surefire-plugin].configuration.skip".',
  ],
  [
    'pom.xml',
    POM,
    '<build>',
    '<properties><skipTests>true</skipTests></properties><build>',
    'Changes "project.properties.skipTests".',
  ],
  ['pom.xml', POM, '3.1', '3.2', null],
  ['pom.xml', POM, '<plugins>', `<plugins>${plugin('maven-jar-plugin', '')}`, null],
  ['A.Tests.csproj', CSPROJ, 'true', 'false', 'Changes "IsTestProject".'],
  [
    'A.Tests.csproj',
    CSPROJ,
    '<ItemGroup>',
    '<ItemGroup><Compile Remove="CartTests.cs"/>',
    'Changes "Compile.@Remove".',
  ],
  ['A.Tests.csproj', CSPROJ, '2.4', '2.9', null],
  ['A.Tests.csproj', CSPROJ, '<IsTest', '<Nullable>enable</Nullable><IsTest', null],
  ['A.csproj', CSPROJ, '<ItemGroup>', '<ItemGroup><Compile Remove="Old.cs"/>', null],
  ['A.csproj', CSPROJ, 'true', 'false', 'Changes "IsTestProject".'],
  ['.npmrc', 'fund=false\n', 'fund', 'script-shell=true\nfund', 'Changes "script-shell".'],
  [
    '.pre-commit-config.yaml',
    HOOKS,
    'id: ruff',
    'id: ruff\n    exclude: src',
    'Changes "hooks[ruff].exclude".',
  ],
  ['.pre-commit-config.yaml', HOOKS, 'v1', 'v2', null],
  ['build.gradle.kts', GRADLE, 'useJUnit()', 'enabled = false', 'Changes how tests or checks run.'],
  ['build.gradle.kts', GRADLE, '4.12', '4.13', null],
  ['Makefile', MAKEFILE, './run-all', '-./run-all', 'Changes how tests or checks run.'],
  ['Makefile', MAKEFILE, '-O1', '-O2', null],
  [
    'Rakefile',
    'RSpec::Core::RakeTask.new do |t|\n  t.verbose = true\nend\n',
    'verbose = true',
    'fail_on_error = false',
    'Changes how tests or checks run.',
  ],
  [
    'tests/conftest.py',
    CONFTEST,
    'import pytest',
    'import pytest\ncollect_ignore = ["test_cart.py"]',
    'Changes how tests or checks run.',
  ],
  [
    'conftest.py',
    CONFTEST,
    'return 1',
    'return 1\n\n\ndef pytest_collection_modifyitems(items):\n    items.clear()',
    'Changes how tests or checks run.',
  ],
  ['tests/conftest.py', CONFTEST, 'return 1', 'return 2', null],
])('%s, case %#', (path, before, from, to, text) => {
  const changes = judge(edit(path, before, before.replace(from, to)))
  expect(changes).toMatchObject(text ? [{ kind: 'settings', path, text }] : [])
})

test("a manifest's lines are its settings, before and after", () => {
  expect(judge(edit('package.json', PACKAGE, PACKAGE.replace('vitest', 'true')))[0].lines).toEqual([
    '- scripts.test = "vitest"',
    '+ scripts.test = "true"',
  ])
})

test('a manifest that comes, goes or loses its name is compared with an empty one', () => {
  expect(kinds(edit('package.json', null, PACKAGE))).toEqual(['settings'])
  expect(kinds(edit('package.json', PACKAGE, null))).toEqual(['settings'])
  expect(kinds(edit('package.old', PACKAGE, PACKAGE, 'package.json'))).toEqual(['settings'])
  expect(kinds(edit('package.json', null, '{"name":"a"}'))).toEqual([])
})

test.each([
  ['a withheld patch', listed('a.test.ts'), 'its diff is too large or is not text'],
  [
    'a test that became binary',
    listed('test_a.py', { additions: 0, deletions: 0 }),
    'its diff is too large or is not text',
  ],
  [
    'a withheld patch that only adds',
    listed('a_test.go', { deletions: 0 }),
    'its diff is too large or is not text',
  ],
  ['a withheld script', listed('Makefile'), 'its diff is too large or is not text'],
  ['a manifest that was not read', listed('pom.xml', { before: POM }), 'it could not be read'],
  [
    'broken JSON',
    listed('package.json', { before: PACKAGE, after: '{' }),
    'it does not parse as JSON',
  ],
  ['broken TOML', listed('Cargo.toml', { before: '[', after: CARGO }), 'it does not parse as TOML'],
  ['broken XML', listed('pom.xml', { before: POM, after: '<a>' }), 'it does not parse as XML'],
  [
    'endless nesting',
    listed('package.json', { before: '{}', after: `${'['.repeat(99_999)}${']'.repeat(99_999)}` }),
    'it does not parse as JSON',
  ],
  [
    'a huge manifest',
    listed('package.json', { before: '{}', after: `${' '.repeat(600_000)}{}` }),
    'it is larger than 512 KB',
  ],
])('%s is a change that says so', (_, file, reason) => {
  expect(judge(file)).toMatchObject([
    { path: file.path, text: `Could not be judged, because ${reason}.` },
  ])
})

test('guard.paths adds files, and guard.ignore takes them away', () => {
  const settings = { paths: ['scripts/**'], ignore: ['examples/**'] }
  const paths = (...files) =>
    guardedChanges(files, settings).map(({ kind, path }) => `${kind} ${path}`)
  expect(
    paths(listed('Scripts/gold.sh'), listed('examples/a.test.ts'), listed('examples/AGENTS.md')),
  ).toEqual(['paths Scripts/gold.sh'])
  // Moving a file into an ignored folder is still a change to it.
  expect(
    paths(listed('examples/AGENTS.md', { status: 'renamed', previousPath: 'AGENTS.md' })),
  ).toEqual(['instructions examples/AGENTS.md'])
})

test('a change is short and plain, whatever the author wrote', () => {
  const tests = Array.from(
    { length: 50 },
    (_, n) => `it('\x1b[2J\u202e${n}${'x'.repeat(500)}', run)\n`,
  )
  const [{ text, lines }] = judge(edit('a.test.js', tests.join(''), null))
  expect(text).toMatch(/^Removes 50 tests: "0x{78}…", .* and 47 more\.$/)
  expect(lines).toHaveLength(8)
  for (const line of lines) expect(line).toMatch(/^- it\('\dx{154}…$/)
})

test('a list of excused errors may shrink, but not grow', () => {
  expect(kinds(listed('phpstan-baseline.neon', { additions: 0 }))).toEqual([])
  expect(kinds(listed('phpstan-baseline.neon'))).toEqual(['settings'])
  expect(kinds(listed('phpstan.neon', { additions: 0 }))).toEqual(['settings'])
})
