/** Checks a `gh api` call that may merge a pull request, give a command or remove a label. */
import { type Repo, resolveRepo } from '../../local/target.ts'
import type { Place } from '../../terminal/io.ts'
import { type Flags, parseFlags, unknowable } from '../flags.ts'
import { clonePlace, type Earlier, namedRepo } from '../place.ts'
import type { Call } from '../shell/calls.ts'
import { isKnown, UNKNOWN } from '../shell/words.ts'
import { checkBodies } from './comments.ts'

const FLAGS = `cache= field/F= header/H= help/h hostname= include/i input= jq/q= method/X= paginate
  preview/p= raw-field/f= silent slurp template/t= verbose`

const MERGE_PATH = /(?:^|\/)repos\/([^/]+)\/([^/]+)\/pulls\/(\d+)\/merge(?:-async)?$/i
const MERGE_MUTATION = /\b(mergePullRequest|enablePullRequestAutoMerge|enqueuePullRequest)\b/
const LABEL_PATH =
  /(?:^|\/)repos\/([^/]+)\/([^/]+)\/(?:issues\/([^/]+)|labels\/(.+?))(\/labels(?:\/(.+))?)?$/i
const LABEL_MUTATION = /\b((remove|clear)LabelsFromLabelable|deleteLabel)\b/

const isPlaceholder = (word: string) => /^[{:]/.test(word)

export async function checkApi(hook: Place, call: Call, earlier: Earlier): Promise<void> {
  const flags = parseFlags('gh api', call.words, FLAGS)
  const path = (flags.operands[0] ?? '').replace(/\/*([?#].*)?$/s, '')
  if (/\/issues\/.*comments|graphql$/.test(path) || !isKnown(path))
    checkBodies(textsSent(flags, call), call)
  if (/(^|\/)graphql$/.test(path)) return checkGraphql(flags, call)

  const method = flags.value('method') ?? 'GET'
  if (method.toUpperCase() !== 'GET') await checkLabels(hook, call, flags, path)
  if (isKnown(method) && method.toUpperCase() !== 'PUT') return
  const mayEndInMerge =
    path.endsWith(UNKNOWN) && (path.startsWith(UNKNOWN) || /\/pulls\//.test(path))
  if (!/\/merge(-async)?$/i.test(path) && !mayEndInMerge) return

  flags.assertUnderstood()
  const [, owner, repo, number] = MERGE_PATH.exec(path) ?? []
  if (!owner || !repo || flags.value('hostname')) {
    throw new Error('It cannot be told which pull request this merges. Use "gh pr merge".')
  }
  const pull = { ...(await filledIn(hook, call, { owner, repo })), number: Number(number) }
  await (await import('./gh-merge.ts')).assertCleared(hook, pull, earlier)
}

/** gh takes `{owner}` and `{repo}` from the clone. */
async function filledIn(hook: Place, call: Call, { owner, repo }: Repo): Promise<Repo> {
  if (!isKnown(owner + repo)) throw unknowable('The repository')
  if (!isPlaceholder(owner) && !isPlaceholder(repo)) return { owner, repo }
  const here = await resolveRepo(clonePlace(hook, call.scope), namedRepo(hook, call.scope))
  return {
    owner: isPlaceholder(owner) ? here.owner : owner,
    repo: isPlaceholder(repo) ? here.repo : repo,
  }
}

async function checkLabels(hook: Place, call: Call, flags: Flags, path: string): Promise<void> {
  const [, owner, name, number, ofRepo, ofIssue, one] = LABEL_PATH.exec(path) ?? []
  const method = flags.value('method')?.toUpperCase()
  if (!owner || !name || method === 'POST') return
  const sent = [...flags.values('raw-field'), ...flags.values('field')]
  const sets = (key: string) =>
    [...sent, ...flags.values('input').map(call.read)].some(
      (text) => text.startsWith(key) || text.includes(`"${key}"`),
    )
  const removes = ofRepo ? method === 'DELETE' || sets('new_name') : ofIssue || sets('labels')
  if (!removes) return

  const { checkRemoval, checkReplacement } = await import('./labels.ts')
  const repo = await filledIn(hook, call, { owner, repo: name })
  const label = ofRepo ?? one
  if (label) return checkRemoval(hook, repo, [decodeURIComponent(label)])
  if (!/^\d+$/.test(number ?? '')) throw unknowable('The pull request')
  await checkReplacement(hook, { ...repo, number: Number(number) }, textsSent(flags, call))
}

/** Every value that the call sends, and each string inside one that is JSON or GraphQL. */
function textsSent(flags: Flags, call: Call): string[] {
  const sent = (field: string) => field.slice(field.indexOf('=') + 1)
  const texts = [
    ...flags.values('raw-field').map(sent),
    ...flags
      .values('field')
      .map(sent)
      .map((value) => (value.startsWith('@') ? call.read(value.slice(1)) : value)),
    ...flags.values('input').map(call.read),
  ]
  const strings = (text: string) => text.split('"').map((part) => part.replaceAll('\\n', '\n'))
  return texts.flatMap((text) => (/^\s*(\{|mutation)/.test(text) ? strings(text) : text))
}

function checkGraphql(flags: Flags, call: Call): void {
  const queries = (name: string) =>
    flags.values(name).flatMap((field) => /^query=(.*)$/s.exec(field)?.[1] ?? [])
  const documents = [
    ...queries('raw-field'),
    ...queries('field').map((query) => (query.startsWith('@') ? call.read(query.slice(1)) : query)),
    ...flags.values('input').map(call.read),
  ]
  if (documents.some((text) => MERGE_MUTATION.test(text))) {
    throw new Error('A merge through GraphQL cannot be checked. Use "gh pr merge".')
  }
  if (documents.some((text) => LABEL_MUTATION.test(text))) {
    throw new Error('Removing a label through GraphQL cannot be checked. Use "gh pr edit".')
  }
  if (documents.some((text) => text.trimStart().startsWith(UNKNOWN))) {
    throw unknowable('The GraphQL query')
  }
}
