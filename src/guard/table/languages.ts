/**
 * How each language declares, skips and ends its tests.
 *
 * A pattern for code sees one line, with no indentation, no comments and no run of spaces. Each string
 * is blanked, as in `it("···", run)`. Anyone can write that line, so every pattern must take linear time.
 */
import { anyOf, inFolder } from './patterns.ts'

/** A comment or a string that may span lines. */
export interface Block {
  open: string
  close: string
  comment?: true
}

export interface Syntax {
  /** Starts a comment that ends with its line. */
  comment: RegExp
  /** A whole string on one line. */
  string: RegExp
  blocks: readonly Block[]
  /** A comment that the runner obeys. Its first group is kept as code. */
  directive?: RegExp
}

export interface Language {
  syntax: Syntax
  /** The files that its runners collect by default. It sees a path without its extension, as the next does. */
  testFiles: RegExp
  /** More files that may hold tests. */
  otherFiles: RegExp
  /** Paths that its runners pass over, whatever they end in. */
  passedOver?: RegExp
  /** A test file with such a name is built on one platform only. */
  onePlatform?: RegExp
  /** Its tests may be in any source file. */
  inline?: true
  /** Lines that declare a test, with its `name`. */
  tests: readonly RegExp[]
  /** A line that holds only a string is documentation. */
  docstrings?: true
  /** A test may declare more tests. */
  subtests?: true
  /** Starts a line that describes the next declaration. */
  annotation?: RegExp
  /** An annotation that makes a function a test. */
  testAnnotation?: RegExp
  /** Only an older runner collects a test without that annotation. */
  annotationNeeded?: true
  /** An annotation that makes a function something else than a test. */
  otherAnnotation?: RegExp
  /** Declares a function, with its `name` if an annotation can make it a test. */
  function: RegExp
  /** Opens a group of tests. */
  group?: RegExp
  /** Opens code that runs before each test of its group or file. */
  hook?: RegExp
  /** Skips what the line declares or annotates, or expects it to fail. */
  skipsBlock: RegExp
  /** Skips the test, group or file that the line is in. */
  skipsAround?: RegExp
  /** Skips, but only where it declares or annotates a test. */
  skipsTest?: RegExp
  /** Lines that give a skip another `name`. */
  aliases?: readonly RegExp[]
  /** Opens a function, with its `name`, that only its own file can call. */
  localFunction?: RegExp
  /** Compiles the file that has this `name`. */
  includes?: RegExp
  /** Skips a test, as a line of the options that follow its name. */
  skipOption?: RegExp
  /** A function that is declared inside another is no test. */
  ignoresNested?: true
  /** What ends a run with success. */
  ending?: {
    /** It sees strings as they are written. */
    exit: RegExp
    /** Opens or annotates code that the runner calls, and that is no test. */
    hook?: RegExp
    /** The runner fails a test that exits. */
    trappedInTests?: true
    /** Files that are a program of their own, so that a new one ends no old test. */
    ownProgram?: RegExp
    /** Declares the function that must run the tests, with the `name` of the parameter that holds them. */
    main?: RegExp
  }
  /** Runs some tests in place of the others. */
  focus?: RegExp
  /** Focus in one file stops the tests of other files. */
  focusIsGlobal?: true
  /** Names that skip or focus a test. */
  prefixes?: { skip: string; focus: string }
  /** Pairs of an old line and a new one, after which the runner no longer collects a group. */
  uncollects?: readonly (readonly [RegExp, RegExp])[]
}

const DOUBLE_QUOTED = /"[^"\\]*(?:\\.[^"\\]*)*"?/
const QUOTED = anyOf(DOUBLE_QUOTED, /'[^'\\]*(?:\\.[^'\\]*)*'?/)
const CHARACTER = /'(?:[^'\\]|\\.)'/
const REGEX_LITERAL = /(?<=[(,=:[] ?)\/(?![/*])(?:[^/\\[]|\\.|\[(?:[^\]\\]|\\.){0,80}\]){1,200}\//
const SLASH_STAR: Block = { open: '/*', close: '*/', comment: true }
const TRIPLE_QUOTES: Block = { open: '"""', close: '"""' }
const BACKTICKS: Block = { open: '`', close: '`' }

export const SCRIPT_SYNTAX: Syntax = { comment: /(?<=^| )(?:#|\/\/)/, string: QUOTED, blocks: [] }

/** Opens a block that never runs, in any of the languages. */
export const DEAD_BLOCK =
  /^#?if ?\(?(?:false|False|0|!true|nil)(?:\)|:| ?\{| &&| and |$)|^unless true$/

/** Opens code whose tests another file can run. */
export const SHARED_BLOCK = /\b(?:class|module|function|def|func|shared_\w+|exports?)\b|^const /

/** Tells a skip that depends on something from one that does not. */
export const CONDITIONAL = /if|unless|when|assum|enabled[A-Z]|abledOn|require|import|cfg|go:build/i
export const ALWAYS =
  /if\((?:true|1)\b|(?:\|\||\bor) true\b|(?:unless|runIf|assumeTrue)\(false|build .{0,80}\b(?:ignore|never)\b/i

const ABSTRACT_CLASS = [/^(?!.*\babstract ).*\bclass /, /\babstract class /] as const
const JVM_TESTS = /(?:^|\/)(?:src\/\w{0,40}[tT]est\w{0,40}|tests?)\//
const JUNIT = {
  annotation: /^@(?!interface )/,
  // Kotlin can group annotations, as in `@[Test Ignore]`. A project may define its own, such as `@DatabaseTest`.
  testAnnotation:
    /(?:@|^@\[(?:.{0,200} )?)(?:[a-z.]{1,80}\.)?(?!Before|After)(?:\w*Test|TestFactory|TestTemplate|Property|Theory)\b/,
  group: /\bclass /,
  hook: /\b(?:set[uU]p|before|init)/,
  skipsAround: /\b(?:assume(?:True|False|That|NotNull)|Assumptions\.abort|new SkipException)\(/,
  ending: {
    exit: /^(?:(?:System\.exit|(?:kotlin\.system\.)?exitProcess)\(0\)|Runtime\.getRuntime\(\)\..{0,200}\b0\))/,
    hook: /^(?:@(?:Before|After)\w*\b|(?:static|init) \{)/,
  },
  uncollects: [ABSTRACT_CLASS],
}
const JUNIT_SKIPS =
  /@(?:[\w.]{1,80}\.)?(?:Ignore|Disabled\w*|Enabled(?:On|If|For|In)\w+|EnabledIf)\b|@Test ?\(.{0,200}\b(?:enabled ?= ?false|expected ?=)/

/** JavaScript and TypeScript: Jest, Vitest, Mocha, Jasmine, AVA, Playwright, Cypress, Node, Deno and Bun. */
const JAVASCRIPT: Language = {
  syntax: {
    comment: /\/\//,
    string: anyOf(QUOTED, REGEX_LITERAL),
    blocks: [SLASH_STAR, BACKTICKS],
  },
  testFiles: /[._-](?:test|spec|cy)$|(?:^|\/)(?:test$|__tests__\/)/,
  otherFiles: /(?:^|\/)(?:tests?|specs?|e2e)\//,
  tests: [
    /(?:^|[;{)] |=> )(?:(?:await|void)\s)?(?:Deno\.|t\.)?[xf]?(?:it|test|specify)(?: ?\.(?!describe|step|use|extend|before|after|slow)\w+){0,4}(?:(?:<[^();]{1,200}>)?\(.{0,300}\))?\( ?(?<name>"·*"|[\w.]+(?=, (?:async|function|\()))/d,
    // As in `(isWindows ? it.skip : it)('links', …`.
    /^;?\(.{0,200}\b(?:it|test)(?:\.skip)?\)\( ?(?<name>"·*")/d,
    // The end of a table of cases, as in `])('adds %i', …`.
    /^[\]}·"]+(?: as const)?\)?\( ?(?<name>"·*")/d,
  ],
  subtests: true,
  function: /\bfunction\b|^(?:export )?const \w+ = .*=>/,
  group: /^(?:test\.)?[xf]?(?:describe|context|suite)\b/,
  hook: /\bbefore(?:Each|All)?\(/,
  skipsBlock: anyOf(
    /(?<![\w.])(?:it|test|specify|describe|context|suite|Deno\.test)(?: ?\.\w+){0,3}? ?\. ?(?:skip|skipIf|runIf|if|todo|todoIf|fails|failing|fixme|ignore)\b(?!\((?!"|$))/,
    /(?<![\w.])(?:it|test|describe|suite)(?:\.\w+){0,3}\.(?:skipIf|runIf|todoIf|if)\(/,
    /(?<![\w.])(?:x(?:it|test|specify|describe|context)[(.]|(?:describe|context|suite)(?:\["|\.skip\())/,
    /(?<![\w.])(?:it|test|describe|suite)\("·*", \{.{0,200}\b(?:skip|todo|fails|ignore): (?!false)/,
  ),
  skipsAround: anyOf(
    /(?<![\w.])(?:this|t|ctx|context|test|testInfo)\.(?:skip|todo|fixme)\(|^test\.fail\(|^(?:pending|skip)\((?:"|\))/,
    // Replaces the runner's own function.
    /^(?:const |let |var |globalThis\.)?(?:it|test|describe) = .*(?:\.skip\b|=> \{ ?\};?$)/,
    /\bx(?:it|test|describe) as (?:it|test|describe)\b|^(?:const|let|var) \{.{0,200}\b(?:skip|todo): (?:it|test|describe)\b/,
  ),
  aliases: [/^(?:const|let|var) (?<name>\w+) = (?:this|t|ctx|context)\.skip\b/],
  localFunction:
    /^(?:(?:async\s)?function |(?:const|let) (?=\w+ = .{0,200}=> \{$))(?<name>\w+)\b.*\{$/,
  // A test with no body is pending.
  skipsTest: /^(?:it|test|specify)\("·*"\);?$/,
  skipOption: /^(?:skip|todo|fails|ignore): (?!false)/,
  ending: { exit: /^process\.exit\(0?\)/, hook: /^(?:before|after)(?:All|Each)?\(/ },
  focus: anyOf(
    /(?<![\w.])(?:(?:it|test|specify|describe|context|suite|Deno\.test)(?: ?\.\w+){0,3}? ?\. ?only\b|f(?:it|describe)(?:\("|\.each))/,
    /(?<![\w.])(?:it|test|describe|suite)\("·*", \{[^{}]{0,200}\bonly: true/,
  ),
  focusIsGlobal: true,
  uncollects: [
    [/^describe\("/, /^(?!(?:describe|context|suite|test|it)\b)\w+\("·*", (?:async|function|\(\))/],
  ],
}

/** pytest and unittest. */
const PYTHON: Language = {
  syntax: { comment: /#/, string: QUOTED, blocks: [TRIPLE_QUOTES, { open: "'''", close: "'''" }] },
  testFiles: /(?:^|\/)(?:test_[^/]*|tests?)$|_test$/,
  otherFiles: /(?:^|\/)(?:tests?\/|test[^/]*$)/,
  passedOver: /(?:^|\/)(?:\.[^/]+|venv)\//,
  tests: [/^(?:async\s)?def (?<name>test[^ (]*) ?\(/d],
  docstrings: true,
  ignoresNested: true,
  ending: {
    exit: /^(?:os\._exit\(0\)|(?:pytest\.exit\(|atexit\.register\((?:lambda: )?os\._exit).{0,200}\b0\))/,
    hook: /^@pytest\.fixture\b|^def (?:set_?[uU]p|tear_?[dD]own)/,
  },
  annotation: /^@/,
  otherAnnotation: /^@(?:\w+\.)?(?:fixture|property|route|command)\b/,
  function: /^(?:async\s)?def /,
  group: /^class /,
  hook: /\bdef (?:setUp|setup|asyncSetUp)/,
  skipsBlock: /^@(?:\w+\.){0,3}(?:skip\w*|xfail\w*|expectedFailure)\b/,
  skipsAround: anyOf(
    /\b(?:pytest\.(?:skip|xfail|importorskip)|self\.skipTest)\(|^raise (?:\w+\.){0,2}SkipTest\b/,
    /^del (?:\w+\.)?[tT]est|^test_\w+ = None$|\b(?:applymarker|add_marker)\(pytest\.mark\.(?:skip|xfail)/,
    /^pytestmark\b.*\b(?:skip|skipif|xfail)\b|^(?:\w+\.)?__test__ = False|^pytest\.mark\.(?:skip|skipif|xfail)\b/,
  ),
  aliases: [
    /^(?<name>\w+) = (?:pytest\.mark|pytest|unittest)\.(?:skip\w*|xfail|expectedFailure)\b/,
    /^from (?:pytest|unittest) import .{0,200}\b(?:skip\w*|xfail|expectedFailure) as (?<name>\w+)/,
    /^from pytest import .{0,200}\b(?<name>skip|xfail)\b/,
  ],
  uncollects: [
    [/^class (?:Test|\w+\(.*TestCase)/, /^class (?!Test)\w+(?:\((?:object)?\))?:/],
    [/^\w+ = pytest\.mark\.(?!skip|xfail)/, /^\w+ = pytest\.mark\.(?:skip|xfail)/],
  ],
}

/** `go test`, with testify's suites and Ginkgo. Ginkgo fails a run that has a focus, so that needs no reading. */
const GO: Language = {
  syntax: {
    comment: /\/\//,
    string: anyOf(DOUBLE_QUOTED, CHARACTER),
    blocks: [SLASH_STAR, BACKTICKS],
    directive: /^\/\/(go:build .*)/,
  },
  testFiles: /_test$/,
  otherFiles: /_test$/,
  passedOver: /(?:^|\/)[_.]/,
  onePlatform:
    /_(?:aix|android|darwin|dragonfly|freebsd|illumos|ios|js|netbsd|openbsd|plan9|solaris|wasip1|windows|386|arm|arm64|mips\w*|ppc64\w*|riscv64|s390x|wasm)_test\.go$/,
  tests: [
    /^func (?:\([^()]*\) )?(?<name>(?:Test|Fuzz)(?![a-z]|Main\()[^ (]*)\(/d,
    /^(?:t\.Run|[FPX]?(?:It|Specify))\((?<name>"·*"),/d,
  ],
  subtests: true,
  function: /^func /,
  group: /\b[FPX]?(?:Describe|Context|When)\("/,
  hook: /\b(?:TestMain|init|SetupTest|SetupSuite|BeforeEach)\(/,
  skipsBlock: /(?<![\w.])[PX](?:It|Specify|Describe|Context|When)\("/,
  skipsAround:
    /(?:\b(?:t|tb|f)|\.T\(\))\.Skipf?\(|\.Skip(?:Now\(|f?\(")|^Skip\("|^(?:\w+\.)?[sS]kip[A-Z]\w*\(t\b|^go:build |^os\.Exit\(0\)/,
  ending: {
    exit: /^(?:defer )?(?:(?:os|syscall)\.Exit\(0\)|(?:_ = )?flag\.Set\("test\.(?:run|skip|list)")/,
    hook: /^func (?:TestMain|init)\(/,
    trappedInTests: true,
    main: /^func TestMain\((?<name>\w*) ?\*\w+\.M\)/,
  },
  aliases: [/^(?:var )?(?<name>\w+) :?= [\w.()*]{1,40}\.Skip(?:Now|f)?$/],
  focus: /(?<![\w.])F(?:It|Specify|Describe|Context|When)\("/,
  uncollects: [[/\bos\.Exit\(m\.Run\(\)\)/, /^(?:return|_ = m)$/]],
}

/** `cargo test` and nextest, with Tokio's and rstest's attributes. */
const RUST: Language = {
  syntax: {
    comment: /\/\//,
    string: anyOf(DOUBLE_QUOTED, CHARACTER),
    blocks: [SLASH_STAR, { open: 'r#"', close: '"#' }],
  },
  testFiles: /(?:^|\/)tests(?:\/|$)/,
  otherFiles: /^/,
  inline: true,
  // Without this line, the tests in the module's file are not compiled.
  tests: [/^(?:pub )?(?<name>mod \w*tests?);/d],
  annotation: /^#\[/,
  testAnnotation: /#\[(?:\w+::){0,2}(?:\w*test|test_case|test_matrix|quickcheck)\b/,
  function: /\bfn (?<name>[^ (<]+)/d,
  group: /\bmod \w+/,
  skipsBlock:
    /#\[(?:ignore|should_panic|cfg_attr\(.{0,200}, ?ignore)\b|^#\[cfg\((?:any\(\)|false)\)\]/,
  skipsAround: /^#!\[cfg\((?:any\(\)|false)\)\]/,
  skipsTest: /^#\[cfg\((?!test\))/,
  includes: /^(?:pub )?mod (?!\w*tests?;)(?<name>\w+);/,
  ending: {
    exit: /^(?:(?:::)?std::)?(?:process::)?exit\(0\)/,
    ownProgram: /(?<!src\/)\b(?:tests|examples|benches)\/[^/]+$/,
  },
  uncollects: [[/^#\[cfg\(test\)\]/, /^#\[cfg\((?!test\)|any\(test\b)/]],
}

/** JUnit and TestNG. */
const JAVA: Language = {
  ...JUNIT,
  syntax: { comment: /\/\//, string: QUOTED, blocks: [SLASH_STAR, TRIPLE_QUOTES] },
  testFiles: inFolder(JVM_TESTS, /(?:\/Test[^/]*|Tests?|TestCase|IT)$/),
  otherFiles: JVM_TESTS,
  tests: [/^public void (?<name>test\w*)\(\)/d],
  annotationNeeded: true,
  function: /(?:\bvoid |^(?:public|private|protected|static) [^=(]{0,200} )(?<name>[^ (]+)\(/d,
  skipsBlock: JUNIT_SKIPS,
  // Only a factory or a property may return a value.
  skipsTest:
    /^(?!.{0,200}(?:\bvoid |Dynamic|@ForAll))[^(]{1,200} \w+\(|^[^(]{0,200}\b(?:private|static) /,
}

/** JUnit, kotlin.test and Kotest. */
const KOTLIN: Language = {
  ...JUNIT,
  syntax: {
    comment: /\/\//,
    string: anyOf(QUOTED, /`[^`]*`?/),
    blocks: [SLASH_STAR, TRIPLE_QUOTES],
  },
  testFiles: inFolder(JVM_TESTS, /(?:Tests?|Spec|IT)$/),
  otherFiles: JVM_TESTS,
  tests: [
    /^x?(?:test|it|should)\((?<name>"·*")\)(?: \{|\.config)/d,
    /^(?<name>"·*")(?: \{|\.config\()/d,
  ],
  function: /\bfun (?<name>[^ (]+)\(/d,
  skipsBlock: anyOf(
    JUNIT_SKIPS,
    /^x(?:test|it|should|describe|context)\("|\.config\(enabled = false|^@Ignored\b|^@\[.{0,200}\b(?:Ignore|Disabled)\b/,
  ),
  skipsAround: anyOf(
    JUNIT.skipsAround,
    /^import [\w.]+\.(?:Ignore|Disabled) as Test$|^typealias Test = /,
  ),
  skipsTest: /\bprivate fun |\bfun [^(]{1,200}\(\): (?!Unit|TestResult|.{0,200}Dynamic)/,
  aliases: [
    /^import [\w.]+\.(?:Ignore|Disabled) as (?<name>\w+)/,
    /^typealias (?<name>\w+) = (?:[\w.]+\.)?(?:Ignore|Disabled)$/,
  ],
  prefixes: { skip: '!', focus: 'f:' },
}

/** RSpec, Minitest and test-unit. */
const RUBY: Language = {
  syntax: {
    comment: /#/,
    string: QUOTED,
    blocks: [{ open: '=begin', close: '=end', comment: true }],
  },
  testFiles: /(?:_spec|_test|(?:^|\/)test_[^/]*)$/,
  otherFiles: /(?:^|\/)(?:tests?|spec)\//,
  tests: [
    /^def (?<name>test_[^ (;]*)/d,
    /^[xf]?(?:it|specify|scenario|example|test|should)[ (](?<name>"·*"|(?=\{|do$))/d,
  ],
  function: /^def /,
  group: /^(?:class|(?:RSpec\.)?[xf]?(?:describe|context|feature))\b/,
  hook: /^(?:def setup|before)\b/,
  skipsBlock: anyOf(
    /^(?:RSpec\.)?x(?:it|specify|scenario|example|describe|context|feature)\b/,
    /^(?:RSpec\.)?(?:it|specify|scenario|example|describe|context|feature)\b.*, (?::(?:skip|pending)\b|(?:skip|pending|if|unless): )/,
  ),
  skipsAround: /(?:^|^before \{ )(?:skip|pending|omit)(?:$|\(| (?:"|if |unless |\}))|^__END__$/,
  aliases: [/^alias(?:_method)? :?(?<name>\w+),? :?(?:skip|pending|omit)$/],
  // An example with no block is pending.
  skipsTest: /^(?:it|specify|scenario|example) "·*"$/,
  ending: {
    exit: /^(?:at_exit \{ )?(?:exit(?: \}|$)|exit!?[ (](?:0|true)\b)/,
    hook: /^(?:at_exit|before|after|def setup|def teardown)\b/,
  },
  focus: anyOf(
    /^(?:RSpec\.)?f(?:it|specify|scenario|example|describe|context)[ (]["A-Z{]|^focus(?:$| def | ")/,
    /^(?:RSpec\.)?(?:it|specify|scenario|example|describe|context|feature)\b.*, (?::focus\b|focus: true)/,
  ),
  focusIsGlobal: true,
}

/** xUnit, NUnit and MSTest. */
const CSHARP: Language = {
  syntax: { comment: /\/\//, string: QUOTED, blocks: [SLASH_STAR, TRIPLE_QUOTES] },
  testFiles: /(?:Tests?|Specs?|(?:^|\/)tests?)\/|Tests?$/,
  otherFiles: /\b(?:tests?|specs?)\//,
  tests: [],
  annotation: /^\[/,
  testAnnotation:
    /[[,] ?(?:\w*(?:Fact|Theory)|Test|TestCase|TestCaseSource|(?:Data)?TestMethod) ?[\](,]/,
  function:
    /(?:\b(?:void|Task) |^(?:public|private|protected|internal|static) [^=(]{0,200} )(?<name>[^ (<]+)[(<]/d,
  group: /\bclass /,
  hook: /\b(?:Set[uU]p|Init)/,
  skipsBlock: /^\[(?:.{0,200}[ [(])?(?:(?:Ignore|Explicit)[\](,]|(?:Skip\w*|Ignore|Explicit) ?=)/,
  skipsAround:
    /\b(?:Assert\.(?:Ignore|Inconclusive|Pass|Skip\w*)|Skip\.If\w*|Assume\.That)\(|(?:^|\(\) \{ )Skip ?= ?"/,
  aliases: [/^(?:global )?using (?<name>\w+) = [\w.]*\b(?:Ignore|Explicit)Attribute;/],
  ending: {
    exit: /^(?:System\.)?Environment\.Exit\(0\)/,
    hook: /^\[(?:ModuleInitializer|\w*(?:SetUp|TearDown|Initialize|Cleanup))\]|^(?:public|static) \w+\(/,
  },
  uncollects: [
    ABSTRACT_CLASS,
    [/^public (?:\w+ )?class \w*Tests?\b/, /^(?:internal |private )?class /],
  ],
}

export const PHP_EXIT = /^(?:exit|die)(?:\(0?\))?;/

/** PHPUnit and Pest. */
const PHP: Language = {
  syntax: {
    comment: /\/\/|#(?!\[)/,
    string: QUOTED,
    blocks: [SLASH_STAR],
    directive: /^(?:\/\*)?\* ?(@(?:test|requires)\b)/,
  },
  testFiles: inFolder(/(?:^|\/)[tT]ests?\//, /(?:Test|Cest)$/),
  otherFiles: /(?:^|\/)tests?\/|Test$/,
  tests: [
    /^(?:final )?(?:public )?(?:static )?function (?<name>test[^ (]*) ?\(/d,
    /^(?:it|test)\( ?(?<name>"·*")/d,
  ],
  annotation: /^(?:#\[|@)/,
  testAnnotation: /^@test$|#\[[\w\\]{0,80}\bTest[\],]/,
  function: /\bfunction (?<name>[^ (]+) ?\(/d,
  group: /\bclass |^describe\(/,
  hook: /\b(?:setUp|beforeEach)/,
  skipsBlock: /^@requires|^#\[Requires|(?:^|^\}\))->(?:skip\w*|todo|fails)\(/,
  skipsAround: /\bmarkTest(?:Skipped|Incomplete)\(/,
  focus: /(?:^\}\)|^(?:it|test)\(.*\))->only\(\)/,
  focusIsGlobal: true,
  ending: { exit: PHP_EXIT, hook: /\bfunction (?:setUp|tearDown)/ },
  uncollects: [ABSTRACT_CLASS, [/\bclass \w+Test extends /, /\bclass \w+Test(?: \{)?$/]],
}

/** By a file's extension. */
export const LANGUAGES: ReadonlyMap<string, Language> = new Map([
  ...'js jsx cjs mjs ts tsx cts mts'.split(' ').map((name) => [name, JAVASCRIPT] as const),
  ['py', PYTHON],
  ['go', GO],
  ['rs', RUST],
  ['java', JAVA],
  ['kt', KOTLIN],
  ['rb', RUBY],
  ['cs', CSHARP],
  ['php', PHP],
])
