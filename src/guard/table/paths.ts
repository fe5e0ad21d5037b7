/** Files that the guard knows by their path alone. */
import { anyOf, names } from './patterns.ts'

export const INSTRUCTIONS = names(`
  AGENTS.md AGENT.md AGENTS.override.md .agents/ .codex/ .mcp.json CODEOWNERS
  CLAUDE.md CLAUDE.local.md REVIEW.md .claude/
  .cursor/ .cursorrules .cursorignore BUGBOT.md
  GEMINI.md .gemini/ .geminiignore .aiexclude
  copilot-instructions.md .github/copilot/ .github/instructions/ .github/prompts/ .github/agents/
  .github/skills/ .github/hooks/ .github/chatmodes/ .vscode/mcp.json
  .coderabbit.yaml .coderabbit.yml .coderabbit.config.* .rules/
  greptile.json .greptile/
  .windsurfrules .windsurf/ .devin/ .clinerules/ .cline/ .clineignore .roo/ .roorules .roorules-* .roomodes
  .kiro/steering/ .kiro/hooks/ .kiro/agents/ .kiro/skills/ .kiro/settings/ .amazonq/ AmazonQ.md
  .junie/ .aiassistant/ .aiignore .aider.conf.yml .aiderignore opencode.json opencode.jsonc .opencode/
  .pr_agent.toml best_practices.md
`)

export const CI = names(`
  .github/workflows/ .github/actions/ .github/scripts/ action.yml action.yaml .ci/
  .circleci/ .travis.yml .gitlab-ci.yml .gitlab/ci/ Jenkinsfile Jenkinsfile.*
  .buildkite/ buildkite.yml buildkite.yaml buildkite.json buildkite/pipeline.*
  azure-pipelines*.yml azure-pipelines*.yaml .azure-pipelines/ bitbucket-pipelines.yml
  appveyor.yml .appveyor.yml .drone.yml .drone.star .drone.jsonnet .woodpecker.yml .woodpecker.yaml .woodpecker/
  .cirrus.yml .cirrus.yaml .cirrus.star .semaphore/ .teamcity/ cloudbuild.yaml cloudbuild.yml cloudbuild.json
  buildspec*.yml bitrise.yml codemagic.yaml
`)

/** Dependencies and notes that lie among CI's files, and define nothing. */
export const BESIDE_CI = names('*requirements*.txt package-lock.json README.md')

/** Files that hold nothing but test, lint, type-check or coverage settings. */
export const SETTINGS = names(`
  codecov.yml codecov.yaml .codecov.yml .codecov.yaml .coveralls.yml sonar-project.properties
  .sonarcloud.properties .semgrepignore .shellcheckrc
  test.sh tests.sh run-tests.sh run_tests.sh runtests.sh runtests.py lint.sh check.sh ci.sh
  scripts/test scripts/lint scripts/check scripts/coverage script/test script/cibuild bin/test bin/ci

  jest.config.* vitest.config.* vitest.*.config.* vitest.workspace.* playwright.config.*
  cypress.config.* karma.conf.* ava.config.* jasmine.json jasmine.mjs .mocharc .mocharc.* .taprc
  .nycrc .nycrc.* nyc.config.* .c8rc .c8rc.json tsconfig.json tsconfig.*.json jsconfig.json .flowconfig
  eslint.config.* .eslintrc .eslintrc.* .eslintignore eslint-suppressions.json biome.json biome.jsonc
  .oxlintrc.json xo.config.* .stylelintrc .stylelintrc.* stylelint.config.*

  pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini tox.toml noxfile.py .coveragerc
  mypy.ini .mypy.ini pyrightconfig.json ty.toml ruff.toml .ruff.toml .flake8 pylintrc .pylintrc

  .golangci.* staticcheck.conf revive.toml .testcoverage.yml
  clippy.toml .clippy.toml nextest.toml tarpaulin.toml .tarpaulin.toml

  checkstyle*.xml spotbugs*.xml pmd*.xml testng.xml junit-platform.properties .mvn/maven.config
  detekt*.yml detekt*.xml lint.xml lint-baseline.xml

  .rspec .rspec-local .rubocop*.yml .standard.yml .simplecov Steepfile sorbet/config
  *.runsettings *.ruleset .globalconfig xunit.runner.json stylecop.json

  phpunit*.xml phpunit*.xml.dist phpstan*.neon phpstan*.neon.dist psalm*.xml psalm*.xml.dist
  phpcs.xml phpcs.xml.dist .phpcs.xml .phpcs.xml.dist codeception.yml behat.yml infection.json*
`)

/** Files that a tool obeys in place of another file, or of the real runner. Their letter case matters to it. */
export const OVERRIDES: readonly { files: RegExp; what: string; onlyNew?: true }[] = [
  {
    files: anyOf(
      /^(?:pytest|unittest)(?:\.py|\/__(?:init|main)__\.py)?$/,
      /^(?:node_modules(?:$|\/(?:\.bin|jest|vitest|mocha)(?:\/|$))|vendor\/bin\/|bin\/rspec$)/,
      /^(?:\.yarn\/)?patches\/(?:jest|vitest|mocha)[-+@.]/,
    ),
    what: 'a file that can take the place of the test runner',
  },
  {
    files: /(?:^|\/)(?:GNUm|m)akefile$/,
    what: 'a makefile that make prefers to one named Makefile',
    onlyNew: true,
  },
  {
    files: /^(?![_.]|.*\/[_.]).*\/go\.mod$/s,
    what: 'a Go module, whose tests do not run with those of the folders above it',
    onlyNew: true,
  },
]

/** Settings that list the errors which a linter excuses. One that only loses lines got stricter. */
export const BASELINES = names(`
  eslint-suppressions.json .rubocop_todo.yml phpstan-baseline*.neon psalm-baseline.xml
  detekt-baseline.xml lint-baseline.xml
`)

/** No runner looks for tests or settings in these folders. */
export const UNUSED_FOLDERS = names('node_modules/ vendor/ testdata/ __fixtures__/')

/** These hold what tests read. A file there is a test only if its own name says so. */
export const FIXTURE_FOLDERS = names('fixtures/ fixture/ __snapshots__/ __mocks__/')

/** Code that tests share. Moving it out of the tests' folder stops no test. */
export const TEST_HELPERS =
  /helper|util|support|mock|fake|stub|setup|common|shared|conftest|__init__/i
