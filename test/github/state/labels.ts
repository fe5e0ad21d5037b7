// A repository's labels. Pull requests and their timelines hold names, and the id is looked up here.
import { Refusal } from './hub.ts'
import type { RepoState, TimelineEvent } from './types.ts'

export interface Label {
  id: number
  name: string
}

interface Catalogue {
  made: number
  /** By lower-case name. */
  ids: Map<string, number>
}

const catalogues = new WeakMap<RepoState, Catalogue>()

/** What an event shows once its label has been deleted from the repository. */
export const deletedLabels = new WeakMap<TimelineEvent, Label | null>()

export function catalogueOf(repo: RepoState) {
  const catalogue = catalogues.get(repo) ?? { made: 0, ids: new Map() }
  catalogues.set(repo, catalogue)
  return catalogue
}

/** The first use of a name creates the label. */
export function labelNamed(repo: RepoState, name: string): Label {
  const catalogue = catalogueOf(repo)
  const id = catalogue.ids.get(name.toLowerCase()) ?? repo.id * 1000 + ++catalogue.made
  catalogue.ids.set(name.toLowerCase(), id)
  return { id, name }
}

export function labelOfEvent(repo: RepoState, event: TimelineEvent) {
  const deleted = deletedLabels.get(event)
  return deleted === undefined ? labelNamed(repo, event.label ?? '') : deleted
}

export const labelNodeId = ({ id }: Label) => `LA_${id}`

export function labelNode(label: Label | null) {
  // The schema forbids a null here, so the whole event becomes null and the reply carries an error.
  if (!label) throw new Refusal(500, 'Cannot return null for non-nullable field LabeledEvent.label')
  return { id: labelNodeId(label), name: label.name }
}
