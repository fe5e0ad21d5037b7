// Changes to a repository's labels. GitHub sends no `pull_request` webhook for them.
import { canWrite, Refusal } from '../state/hub.ts'
import { catalogueOf, deletedLabels, labelNamed } from '../state/labels.ts'
import type { Account, RepoState } from '../state/types.ts'

/**
 * GitHub does not document what a deleted label's timeline events become: they may be left out,
 * stay as they were, or have `label: null`.
 */
export type DeletedHistory = 'dropped' | 'kept' | 'null'

const same = (name: string) => (other?: string) => other?.toLowerCase() === name.toLowerCase()

function takeLabel(repo: RepoState, name: string, by: Account) {
  if (by.type !== 'Bot' && !canWrite(repo, by)) {
    throw new Refusal(403, 'Managing labels needs write access.')
  }
  if (!catalogueOf(repo).ids.has(name.toLowerCase())) throw new Refusal(404, 'Not Found')
  const label = labelNamed(repo, name)
  catalogueOf(repo).ids.delete(name.toLowerCase())
  return label
}

const eventsOf = (repo: RepoState, name: string) =>
  repo.pulls
    .flatMap(({ timeline }) => timeline)
    .filter((event) => same(name)(event.label) && !deletedLabels.has(event))

/** The label keeps its id, and its earlier events show the new name. */
export function renameLabel(repo: RepoState, from: string, to: string, by: Account) {
  const { ids } = catalogueOf(repo)
  if (!same(from)(to) && ids.has(to.toLowerCase())) throw new Refusal(422, 'Validation Failed')
  ids.set(to.toLowerCase(), takeLabel(repo, from, by).id)
  for (const event of eventsOf(repo, from)) event.label = to
  for (const issue of [...repo.pulls, ...repo.issues]) {
    issue.labels = issue.labels.map((name) => (same(from)(name) ? to : name))
  }
}

/** The label leaves every pull request with no event. A new label of that name gets a new id. */
export function deleteLabel(repo: RepoState, name: string, by: Account, history: DeletedHistory) {
  const label = takeLabel(repo, name, by)
  const events = eventsOf(repo, name)
  for (const event of events) deletedLabels.set(event, history === 'null' ? null : label)
  for (const issue of [...repo.pulls, ...repo.issues]) {
    issue.labels = issue.labels.filter((other) => !same(name)(other))
  }
  if (history !== 'dropped') return
  for (const pull of repo.pulls) {
    pull.timeline = pull.timeline.filter((event) => !events.includes(event))
  }
}
