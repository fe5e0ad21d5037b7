/** The longer texts of `--help`, which the reference shows too. */
import type { Command } from 'commander'
import { EXIT } from './terminal/io.ts'

const CUT_SHORT =
  'A pull request that cannot be read is named on standard error, and the run goes on. The command waits for a rate limit that ends within five minutes, up to five times for one request. At a longer limit, or on Ctrl-C, it prints what it has. In all three cases it exits 1, and the JSON lists what is missing under "unreadable" and "stopped". Otherwise it exits 0, whatever it found.'

/** By command, the paragraphs and list items that follow its one-line description. */
const DETAILS: Record<string, string[]> = {
  init: [
    'It shows each change and asks before it writes. It commits nothing, works without a network, and a second run changes nothing.',
    '',
    '- .github/clearhead.yml is written if there is none: from the latest merges if GitHub can be read, and otherwise from a template.',
    '- AGENTS.md, CLAUDE.md and GEMINI.md get the instructions. A new CLAUDE.md or GEMINI.md only imports AGENTS.md.',
    "- An agent's settings get the hook, if its files or commits are in the clone or --agent names it.",
    "- Workflows that test pull requests also run on the train's branches. One that reads the pull request, or may deploy on any push, is named and left alone.",
    '',
    'If one person wrote the last 200 commits, and people seldom approve the merges, the policy is for one developer: merge mode, a bot that must clear every pull request, ci.retry for every check, and the train if a workflow runs on it. Any other policy starts in check mode.',
    '',
    'Edited files keep their comments, layout, byte order mark and line endings. The command writes nothing, and names the file, if one does not parse, is not UTF-8, is a link out of the clone, or is larger than 1 MB (64 KB for YAML).',
  ],
  explain: [
    'It decides with the same code as the Worker, and needs only a GitHub token that can read the repository. It prints the gates, the open findings, and each head with its reviews and reactions. It exits 0 whatever the state is, so use wait, never explain, to decide whether to merge.',
    '',
    'It lacks the facts that the Worker has stored, so it makes assumptions. It lists them last, or in "assumptions" with --json, and puts a ? beside each gate that they affect:',
    '',
    '- A review is for the commit that GitHub shows now, and no finding was deleted or edited away by its source.',
    '- No other pull request, freeze, red base, line or train holds it.',
    '- No command applies. It lists those that it finds in the comments.',
    '- The second read waits, unless you give --second-read.',
    '- The time to settle counts from the last push, label or check.',
    '- Under review.carry_over: same-files, each push changed the files, so earlier reviews look stale.',
    '- Any needs-external-review label asks for the external lane.',
    "- If your token cannot push, it takes GitHub's word on each review for whether the reviewer can. Other commenters can push, and nobody is an admin.",
    '- With a fine-grained token, the ci gate waits. If the token cannot list a team, the policy gate fails.',
    '- If GitHub does not say when the head was pushed, it was pushed just now, so every review looks stale.',
  ],
  backtest: [
    'It judges each merge on what existed when it merged. In the JSON, "held" is false if every gate passed, true if those in "gates" would have held it, and null if those in "unknown" depend on something that GitHub no longer shows.',
    '',
    CUT_SHORT,
  ],
  triage: [
    'It makes the same assumptions as explain. If MODEL_URL and MODEL_NAME are set, it also asks that model about each pull request, and lists first those on which the rules and the model disagree. The answer changes a "state" only under second_read.enabled. After three failures in a row it stops asking, and exits 1. The lines of --receipts are a plain log, and not the receipts that the Worker keeps.',
    '',
    CUT_SHORT,
  ],
  status: ["With --json it prints the API's Status."],
  wait: [
    "It first has the Worker read GitHub again, and keeps retrying during an outage. On the current branch, it also waits until GitHub shows the commit that you pushed. The exit code gives the state, and --json prints the API's Status. A draft is an example of a waiting pull request whose turn is the author's.",
  ],
  brief: ["It prints Markdown, or the API's brief with --json."],
  resolve: ['With --json it prints one line of { thread_id, resolved } for each thread.'],
  inbox: ['With --json it prints { pulls }, each a Status with its repo.'],
  claim: ["It exits 3 if someone else holds the claim. With --json it prints the API's answer."],
  guard: [
    'It needs no network, and exits 3 if it finds any change. With --json it prints { changes }, each as { kind, path, text }.',
  ],
  hook: [
    'It reads the tool call from standard input. To refuse, it exits 2 and gives the reason on standard error, and for Cursor and Copilot also as JSON.',
  ],
  doctor: [
    'It gives a fix for each problem, and checks only the default branch. It exits 1 for an error or a failed test notification, and 0 for warnings alone. With --json it prints the API\'s Diagnosis, and "notification" after --notify.',
    '',
    "If the policy has a train, it also reads the workflows, up to 64 KB of one and 256 KB in all. It matches checks to jobs by name, and evaluates no expressions. It cannot see a ruleset's bypass list, or classic protection on the train's branches.",
  ],
  digest: ["With --json it prints the API's Digest."],
  audit: ["With --json it prints the API's Audit."],
  metrics: ["With --json it prints the API's Metrics."],
  'new': [
    'It writes wrangler.toml and a one-line worker.js, and refuses to run if either exists. It adds to package.json and .gitignore, and keeps what they hold. If the project has a deploy script, the new one is named deploy:clearhead. Then run npm install and npm run deploy there.',
    '',
    "Without --from, it uses the project's clearhead dependency, or else the source of the running command. A global install does not record its source. From Git, npm builds the package with its prepare script, so use a tarball if your setup forbids install scripts.",
    '',
    'To upgrade the project, run npm update clearhead, or npm install the new tarball, and then deploy. The migrations are read from node_modules, and your wrangler.toml is left alone.',
  ],
  d1: [
    "It supplies the database's id, which wrangler.toml lacks. Run it in the folder that you deploy from.",
  ],
  'receipts verify': [
    'It checks the hash chain, and prints an anchor: the number and hash of the newest receipt. Keep the anchor outside Clearhead, and pass it to a later run. Without one, it cannot tell that the newest receipts were removed or that the whole chain was rewritten. It works offline on a file, and otherwise needs read access. With --json it prints { ok, receipts, anchor, problems }.',
  ],
  'receipts replay': [
    "It fails if a status or a code differs, or if a receipt that has not expired cannot be replayed. It ignores changes of wording. Receipts made under older rules do not make it fail: it says how many there are, and how many today's rules would decide differently. It works offline on a file, and otherwise needs write access. With --json it prints { ok, same, expired, older_rules, problems }.",
  ],
  'policy check': [
    'It exits 1 if the policy is broken. Warnings do not change the exit code. With --json it prints { ok, policy, warnings } with every default filled in, or { ok, problem }.',
  ],
  'policy simulate': [
    "It needs write access. With --json it prints { checked, changed, lacking }, as in the API's Simulation.",
  ],
}

export const ENVIRONMENT = {
  CLEARHEAD_URL: "Your Worker's address: https://, or http:// on localhost.",
  CLEARHEAD_TOKEN: "The Worker's API_TOKEN. Without it, your GitHub token is sent.",
  CLEARHEAD_HOLDER: 'The default for claim --holder.',
  GH_REPO: "The default for --repo. Without it, the clone's remotes decide.",
  'GH_TOKEN, GITHUB_TOKEN': 'The token for GitHub. Default: gh auth token.',
  'GH_ENTERPRISE_TOKEN, GITHUB_ENTERPRISE_TOKEN':
    'The token for a GitHub Enterprise Server. Default: gh auth token for that host, and then GH_TOKEN.',
  GITHUB_API_URL: 'Default: https://api.github.com.',
  'MODEL_URL, MODEL_NAME, MODEL_API_KEY, MODEL_OPTIONS':
    "The model for a second read on this machine, as in the Worker's settings.",
  NO_COLOR: 'Turns off colour, which appears only on a terminal.',
}

export const EXIT_CODES = {
  [EXIT.ok]: 'Done. For wait, cleared or merged.',
  [EXIT.error]:
    'An error; a failed doctor, receipts or policy check; or no reliable answer before the timeout.',
  [EXIT.usage]: 'Bad usage. For hook, denied.',
  [EXIT.blocked]:
    "Blocked, or with --my-turn the author's turn. For claim, someone else holds it. For guard, a change needs a person.",
  [EXIT.escalated]: 'Escalated: an owner must decide.',
  [EXIT.waiting]: 'Still waiting.',
  [EXIT.closed]: 'Closed without a merge.',
}

function section(title: string, rows: Record<string, string>, between: string): string {
  const lines = Object.entries(rows).map(([name, text]) => `  ${name}${between}${text}`)
  return [`\n${title}:`, ...lines].join('\n')
}

/** The list of commands keeps each one-line description. A command's own help adds the details. */
export function addHelp(program: Command): void {
  const addDetails = (parent: Command, prefix: string): void => {
    for (const command of parent.commands) {
      const [name, summary] = [prefix + command.name(), command.description()]
      const details = DETAILS[name]
      if (details) command.summary(summary).description([summary, '', ...details].join('\n'))
      addDetails(command, `${name} `)
    }
  }
  addDetails(program, '')
  program.addHelpText('after', section('Environment', ENVIRONMENT, '\n      '))
  program.addHelpText('afterAll', section('Exit codes', EXIT_CODES, '  '))
}
