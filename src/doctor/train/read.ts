/** Reads what a train depends on: the workflows, and whatever governs the train's own branches. */
import { scratchBranch, trainBranch } from '../../github/base/names.ts'
import type { GitHub, RepoName } from '../../github/client/client.ts'
import { type Rule, readRules } from '../../github/repo/rules.ts'
import { parseWorkflow, type Workflow } from './workflow.ts'

export interface TrainSetup {
  workflows: Workflow[]
  /** The workflow files that are too large or not valid. */
  unread: string[]
  /** The rules that would apply to each of the train's two kinds of branch. */
  rules: Record<'train' | 'scratch', Rule[]>
  /** Existing branches whose names the train needs as folders. */
  inTheWay: string[]
  /** The hosts in use that ignore `[skip ci]`, and whose files do not name the scratch branches. */
  builders: string[]
}

const BUILDERS = ['Vercel', 'Jenkins'] as const
const FOLDER = '.github/workflows'
/** Bounds the time that parsing takes. */
const MAX_CHARACTERS = 256 * 1024

const QUERY = `
query TrainSetup($owner: String!, $repo: String!) {
  repository(owner: $owner, name: $repo) {
    folder: object(expression: "HEAD:${FOLDER}") {
      ... on Tree { entries { name object { ... on Blob { text isTruncated } } } }
    }
    Vercel: object(expression: "HEAD:vercel.json") { ... on Blob { text } }
    Jenkins: object(expression: "HEAD:Jenkinsfile") { ... on Blob { text } }
    top: ref(qualifiedName: "refs/heads/clearhead") { name }
    train: ref(qualifiedName: "refs/heads/clearhead/train") { name }
    scratch: ref(qualifiedName: "refs/heads/clearhead/scratch") { name }
  }
}`.replace(/\s+/g, ' ')

interface Entry {
  name: string
  object: { text?: string | null; isTruncated?: boolean } | null
}
interface Answer {
  repository: Record<'top' | 'train' | 'scratch', { name: string } | null> &
    Record<(typeof BUILDERS)[number], Entry['object']> & {
      folder: { entries?: Entry[] | null } | null
    }
}

export async function readTrainSetup(
  github: GitHub,
  name: RepoName,
  base: string,
): Promise<TrainSetup> {
  // GitHub gives the rules for a branch's name even if no such branch exists.
  const [{ repository }, train, scratch] = await Promise.all([
    github.graphql<Answer>(QUERY, { ...name }),
    readRules(github, name, trainBranch(base, 1)),
    readRules(github, name, scratchBranch(base, 1)),
  ])
  const branches = [repository.top, repository.train, repository.scratch]
  return {
    ...parseAll(repository.folder?.entries ?? []),
    rules: { train: train ?? [], scratch: scratch ?? [] },
    inTheWay: branches.flatMap((branch) => branch?.name ?? []),
    builders: BUILDERS.filter(
      (host) => repository[host] && !/clearhead\/(?!train)/.test(repository[host].text ?? ''),
    ),
  }
}

function parseAll(entries: Entry[]): Pick<TrainSetup, 'workflows' | 'unread'> {
  const workflows: Workflow[] = []
  const unread: string[] = []
  let left = MAX_CHARACTERS
  for (const { name, object } of entries.filter((entry) => /\.ya?ml$/.test(entry.name))) {
    const path = `${FOLDER}/${name}`
    const source = (!object?.isTruncated && object?.text) || ''
    const fits = source.length <= left
    if (fits) left -= source.length
    const workflow = fits && parseWorkflow(path, source)
    if (workflow) workflows.push(workflow)
    else unread.push(path)
  }
  return { workflows, unread }
}
