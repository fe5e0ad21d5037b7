/**
 * The hook checks a coding agent's shell command before it runs. This file finds the calls that
 * need a check, such as `gh pr merge` and `git push`. Each check is loaded on demand, and throws to
 * refuse the command.
 */
import type { Place } from '../terminal/io.ts'
import { createdBy } from './checks/git-push.ts'
import { unknowable } from './flags.ts'
import type { Earlier } from './place.ts'
import { type Call, callsIn } from './shell/calls.ts'
import { assign, enter, forget, STEERING, variable } from './shell/scope.ts'
import { isKnown, MORE, UNKNOWN } from './shell/words.ts'
import { programOf } from './shell/wrappers.ts'

export async function guard(source: string, hook: Place): Promise<void> {
  const scope = new Map([
    ...STEERING.map((name) => [name, hook.env[name] ?? ''] as const),
    ['HOME', hook.env.HOME ?? UNKNOWN],
    ['PWD', hook.cwd],
  ])
  const earlier: Earlier = { pushed: false, moves: [], gitWords: new Set() }
  for (const call of callsIn(source, scope)) {
    const [name = '', ...args] = call.words
    const program = programOf(name)
    if (program === 'gh') await guardGh(hook, { ...call, words: args }, earlier)
    else if (program === 'git') await guardGit(hook, { ...call, words: args }, earlier)
    else if (
      !isKnown(program) &&
      /^(pr (merge|create)|stack merge|push)\b/.test(withoutMore(args).join(' '))
    ) {
      throw unknowable('The program')
    }
  }
}

const withoutMore = (words: string[]) => words.filter((word) => word !== MORE)

/** Takes out the first word that is neither an option nor an option's value. */
function takeSubcommand(words: string[], takesValue: (option: string) => boolean) {
  let index = 0
  for (let word = words[0]; word === MORE || word?.startsWith('-'); word = words[index]) {
    index += word !== MORE && takesValue(word) ? 2 : 1
  }
  return { name: words[index], before: words.slice(0, index), after: words.slice(index + 1) }
}

// Until gh has found its subcommand, it takes every option but help to have a value.
const ghTakesValue = (option: string) => /^(--[^=]+|-[^-])$/.test(option) && option !== '--help'

async function guardGh(hook: Place, call: Call, earlier: Earlier): Promise<void> {
  const group = takeSubcommand(call.words, ghTakesValue)
  if (group.name === undefined) return
  const rest = [...group.before, ...group.after]
  if (!isKnown(group.name)) throw unknowable('The gh command')
  if (group.name === 'co') return void earlier.moves.push(null)
  if (group.name === 'api') {
    return (await import('./checks/gh-api.ts')).checkApi(hook, { ...call, words: rest }, earlier)
  }

  const verb = takeSubcommand(rest, ghTakesValue)
  const inner = { ...call, words: [...verb.before, ...verb.after] }
  if (['pr', 'stack'].includes(group.name) && !isKnown(verb.name ?? ''))
    throw unknowable(`The gh ${group.name} command`)
  if (group.name === 'stack') return guardStack(verb.name, inner.words, earlier)
  switch (`${group.name} ${verb.name}`) {
    case 'pr merge':
      return (await import('./checks/gh-merge.ts')).checkMerge(hook, inner, earlier)
    case 'pr create':
    case 'pr new':
      return (await import('./checks/gh-create.ts')).checkCreate(hook, inner)
    case 'pr comment':
    case 'pr close':
    case 'pr reopen':
    case 'issue comment':
    case 'issue close':
    case 'issue reopen':
      return (await import('./checks/comments.ts')).checkGhComment(inner)
    case 'pr edit':
    case 'issue edit':
    case 'label edit':
    case 'label delete': {
      const { checkGhLabels } = await import('./checks/labels.ts')
      return checkGhLabels(hook, inner, `${group.name} ${verb.name}`)
    }
    case 'pr update-branch':
      earlier.pushed = true
      return
    case 'pr checkout':
    case 'pr co':
    case 'repo set-default':
      earlier.moves.push(null)
  }
}

function guardStack(verb: string | undefined, words: string[], earlier: Earlier): void {
  if (verb === 'merge' && !/^(--help|-h)$/.test(words.join(' '))) {
    throw new Error(
      'It cannot be told which pull requests "gh stack merge" merges. Let Clearhead merge them, or merge each with "gh pr merge", from the bottom up.',
    )
  }
  if (!verb || verb === 'view') return
  // Most of the others check out another branch of the stack.
  earlier.moves.push(null)
  earlier.pushed ||= ['push', 'submit', 'sync', 'link'].includes(verb)
}

const gitTakesValue = (option: string) =>
  /^(-[Cc]|--(git-dir|work-tree|namespace|config-env|attr-source))$/.test(option)

async function guardGit(hook: Place, call: Call, earlier: Earlier): Promise<void> {
  const { name = '', before, after } = takeSubcommand(call.words, gitTakesValue)
  if (!isKnown(name) || (name === 'push' && before.includes(MORE))) {
    throw unknowable('The git command')
  }

  let { scope } = call
  for (const [index, word] of before.entries()) {
    if (before[index - 1] === '-C') scope = enter(scope, word)
    else if (word.startsWith('--git-dir')) scope = forget(scope, ['GIT_DIR'])
    else if (/^(--config-env=)?(push|remote|branch|include)\./i.test(word) || !isKnown(word)) {
      scope = assign(scope, [['GIT_CONFIG_COUNT', UNKNOWN]])
    }
  }

  if (name === 'push') {
    await (await import('./checks/git-push.ts')).checkPush(
      hook,
      { ...call, words: after, scope },
      earlier,
    )
    earlier.pushed = true
  } else if (movesClone(name, after)) {
    const created = createdBy(name, after)
    const cwd = variable(scope, 'GIT_DIR') === '' ? variable(scope, 'PWD') : UNKNOWN
    const mentioned = !!created && earlier.gitWords.has(created.name)
    earlier.moves.push(created ? { ...created, mentioned, cwd, command: call.command } : null)
  }
  for (const word of after) earlier.gitWords.add(word)
}

function movesClone(subcommand: string, args: string[]): boolean {
  const has = (pattern: RegExp) => args.some((arg) => pattern.test(arg))
  if (subcommand === 'checkout') return !args.includes('--')
  if (subcommand === 'branch') return has(/^(-[mMu]|--move|--set-upstream)/)
  if (subcommand === 'config') return has(/^(push|remote|branch)\./i)
  if (subcommand === 'remote') return has(/^(add|rename|set-url|set-head)$/)
  // `git rebase BASE BRANCH` checks the branch out.
  if (subcommand === 'rebase') return args.filter((arg) => !arg.startsWith('-')).length > 1
  return subcommand === 'switch' || subcommand === 'symbolic-ref'
}
