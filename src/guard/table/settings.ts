/** Files that hold settings among other things, and the parts of them that count. Each pattern must take linear time. */
import { PHP_EXIT } from './languages.ts'
import { anyOf, names } from './patterns.ts'

/** A file that mixes settings with versions and dependencies, and that a parser can read. */
export interface Manifest {
  files: RegExp
  format: 'json' | 'toml' | 'yaml' | 'xml' | 'ini'
  /** The keys that count, written as in `tool.mypy.overrides[app].strict`. */
  counts: RegExp
  except?: RegExp
  /** Lists of the packages that are tested. Only a lost entry counts. */
  members?: RegExp
  /** Settings that count only with such a value, as `key = value`. */
  values?: RegExp
  /** Settings that only make a check stricter, as `key = value`. They count only when they are lost. */
  strict?: RegExp
}

const DOTNET: Manifest = {
  files: names('*.csproj'),
  format: 'xml',
  counts: anyOf(
    /\.(?:IsTestProject|VSTest\w+|RunSettingsFilePath|CollectCoverage|Threshold\w*|ExcludeByFile)$/,
    /\.(?:TreatWarningsAsErrors|Warnings(?:Not)?AsErrors|NoWarn|Nullable|RunAnalyzers\w*|AnalysisMode)$/,
    /\.Exec\b.*@Command"$/,
  ),
  strict: /\.(?:Nullable = "enable"|(?:IsTestProject|TreatWarningsAsErrors) = "true")$/,
}

export const MANIFESTS: readonly Manifest[] = [
  {
    files: names('package.json'),
    format: 'json',
    counts:
      /^(?:scripts|wireit|jest|mocha|ava|tap|nyc|c8|eslintConfig|eslintIgnore|xo|standard|stylelint|typeCoverage)(?![\w-])/,
    members: /^workspaces\b/,
    values: anyOf(
      /^workspaces\S* = "!/,
      // A runner that does not come from its own package.
      /^\S*\.(?:jest(?:-\w+)?|vitest|mocha|ava|tap|jasmine) = "(?:file:|link:|portal:|workspace:|npm:|git|http|[\w.-]*\/)/,
    ),
  },
  {
    files: names('pnpm-workspace.yaml'),
    format: 'yaml',
    counts: /^(?:scriptShell|nodeOptions)$/,
    members: /^packages$/,
    values: /^packages = "!/,
  },
  {
    files: names('deno.json deno.jsonc'),
    format: 'json',
    counts: /^(?:tasks|test|lint|coverage|compilerOptions|exclude)\b/,
  },
  { files: names('composer.json'), format: 'json', counts: /^scripts(?![\w-])/ },
  {
    files: names('pyproject.toml'),
    format: 'toml',
    counts: anyOf(
      /^tool\.(?:pytest|coverage|tox|mypy|pyright|basedpyright|ty|pyrefly|ruff|pylint|flake8|bandit)\b/,
      /^tool\.(?:poe|taskipy|(?:pdm|rye|hatch|pixi)\b.*\.(?:scripts|tasks))\b/,
      /^project\.entry-points\.pytest11\b|^tool\.uv\.sources\.pytest\./,
    ),
    except:
      /^tool\.tox\b.*\.(?:deps|dependency_groups|requires|description)$|[-_]version$|\.minversion$/,
  },
  {
    files: names('setup.cfg'),
    format: 'ini',
    counts: /^"?(?:tool:pytest|coverage:|mypy|flake8|pylint|pycodestyle|tox:|testenv|aliases)/,
  },
  {
    files: names('Cargo.toml'),
    format: 'toml',
    counts: anyOf(
      /^(?:workspace\.)?lints\.|^profile\.test\.|^package\.autotests$|^workspace\.(?:default-members|exclude)$/,
      /^(?:lib|bin|test)\b.*\.(?:test|doctest|harness)$|^test\b.*\.(?:required-features|path)$/,
    ),
    members: /^workspace\.members$/,
    strict: /^lints\.workspace = true$|^(?:workspace\.)?lints\..* = "(?:warn|deny|forbid)"$/,
  },
  {
    files: names('.cargo/config.toml .cargo/config'),
    format: 'toml',
    counts: /^alias\.|\.runner$/,
  },
  {
    files: names('pom.xml'),
    format: 'xml',
    counts: anyOf(
      /\.plugin\[(?:maven-)?(?:surefire|failsafe|jacoco|kover|checkstyle|pmd|spotbugs|detekt|ktlint)/,
      /\.properties\."?(?:skipTests|skipITs|test$|groups|excludedGroups|maven\.test|surefire|jacoco|checkstyle|pmd|spotbugs)/,
      /\.(?:testSourceDirectory|testExcludes|testIncludes|failOnWarning)\b/,
    ),
    except: /version"?$|\.(?:groupId|artifactId)$|\.dependencies\./i,
    members: /\.modules\.module$/,
  },
  {
    ...DOTNET,
    files: names('*Test*.csproj *Specs.csproj Directory.Build.props Directory.Build.targets'),
    // A file of tests that is not compiled does not run.
    counts: anyOf(DOTNET.counts, /\.EnableDefaultCompileItems$|\.Compile\b.*@Remove"$/),
  },
  DOTNET,
  { files: names('.npmrc'), format: 'ini', counts: /^(?:script-shell|node-options)$/ },
  { files: names('bunfig.toml'), format: 'toml', counts: /^test\./ },
  {
    files: names('.pre-commit-config.yaml'),
    format: 'yaml',
    counts: /^(?:repos|exclude|files|default_stages)\b/,
    except: /\.(?:rev|additional_dependencies)$/,
  },
]

/** A program that holds settings. A changed line counts if it matches, or is inside a block that does. */
export interface Script {
  files: RegExp
  /** It sees strings as they are written. */
  counts?: RegExp
  except?: RegExp
  /** Finds each package that a line lists for the build. Only a lost one counts. */
  members?: RegExp
}

const GRADLE: Script = {
  files: names('*.gradle *.gradle.kts'),
  counts: anyOf(
    /^(?:tasks\.)?(?:test|check|testOptions|testing|lint|lintOptions|detekt|ktlint|checkstyle|pmd|spotbugs|kover|jacoco\w*)(?: ?\{|\.)/,
    /\b(?:withType|named|getByName)[<(]"?[Tt]est\b|\btasks\["test"\]|\bexcludedTaskNames\b/,
    /\bsourceSets(?:\.test\b|\[["']test["']\])/,
    /\b(?:ignoreFailures|allWarningsAsErrors|excludeTestsMatching|violationRules)\b/,
  ),
  except: /^(?:va[lr] |def )?[\w.]*[vV]ersion\b|^\w*(?:[iI]mplementation|[aA]pi|Only)\b/,
}

export const SCRIPTS: readonly Script[] = [
  {
    files: names(
      'Makefile GNUmakefile *.mk justfile .justfile Taskfile.yml Taskfile.yaml Rakefile',
    ),
    counts: anyOf(
      /^(?:task :?)?(?:tests?|spec|lint|check|typecheck|vet|cover(?:age)?|ci)(?:[-_][\w-]+)?(?: [^:]{0,80})?(?::(?!=)| do| =>)/,
      /\b(?:(?:go|cargo|npm|dotnet) (?:test|vet|clippy)|pytest|phpunit|golangci-lint run)\b/,
      /\b(?:TestTask|RakeTask)\.new\b|^\.IGNORE\b|^(?:%|\.DEFAULT) ?:/,
      /^SHELL ?:?= ?(?:[\w/]*\/)?(?:true|echo|:)$|^MAKEFLAGS ?[:+]?=.{0,200}(?<![\w-])(?:-[in]|--ignore-errors|--dry-run)\b/,
    ),
    except: /^\.PHONY|^@?(?:echo|printf) "[^"]*"$|^desc\b|\binstall\b/,
  },
  {
    ...GRADLE,
    files: names('settings.gradle settings.gradle.kts'),
    members: /(?<=^(?:include\b.{0,300})?["'])[\w:.-]+(?=["'])/g,
  },
  GRADLE,
  { files: names('go.work'), members: /(?<=^(?:use )?)\.\S*/g },
  {
    files: names('*.sln *.slnx'),
    members: /(?<![\w.])[\w.]{0,80}(?:Test|Spec)[\w.]{0,80}\.csproj/g,
  },
  {
    files: names('vite.config.*'),
    counts: /^["']?(?:test|coverage|thresholds|passWithNoTests)["']?:|\.(?:test|spec)\./,
  },
  { files: names('gradlew mvnw'), counts: /^exit(?: 0)?$|skipTests|maven\.test\.| -x test\b/ },
  { files: names('.mvn/jvm.config'), counts: /-D(?:skipTests|skipITs|maven\.test\.|test=)/ },
  {
    files: names(`
      jest.setup.* vitest.setup.* setupTests.* test-setup.* test/setup.js test/setup.ts tests/setup.js tests/setup.ts
    `),
    counts:
      /\bprocess\.(?:exit\(0?\)|exitCode = 0)|^global(?:This)?\.(?:it|test|describe) = .*(?:\.skip\b|=> \{ ?\};?$)/,
  },
  { files: names('tests/bootstrap.php tests/Pest.php'), counts: PHP_EXIT },
  {
    files: names('conftest.py sitecustomize.py usercustomize.py'),
    counts: anyOf(
      /^collect_ignore|\bpytest\.(?:mark\.)?(?:skip|skipif|xfail|exit)\b|\b(?:os\._exit|sys\.exit)\(/,
      /^def pytest_(?:collect|ignore_collect|pycollect|deselected|runtest|pyfunc_call|report_teststatus|sessionfinish|cmdline_main)/,
      /\bconfig\.option\.\w+ =[^=]|\bos\._exit\b|\bPYTEST_ADDOPTS\b|\bspecname ?=/,
    ),
  },
  {
    files: names('spec_helper.rb rails_helper.rb test_helper.rb'),
    counts:
      /\b(?:filter_run\w*|exclude_pattern|failure_exit_code|minimum_coverage\w*|SimpleCov\.start|dry_run)\b|^(?:skip|(?:at_exit \{ )?exit!?)(?:$|[ (])/,
  },
  {
    files: names('spec/support/*.rb'),
    counts: /\.(?:filter_run\w*|exclude_pattern|failure_exit_code|dry_run)\b|^at_exit \{ exit/,
  },
]
