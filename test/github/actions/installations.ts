import { userJson } from '../shapes/accounts.ts'
import { repoSummaryJson } from '../shapes/repos.ts'
import { addInstallation, covers, fullName, installationOf } from '../state/hub.ts'
import type { Account, Hub, Installation, RepoState } from '../state/types.ts'
import { emit, emitInstallation } from '../webhooks.ts'

export const reposOf = (hub: Hub, installation: Installation) =>
  hub.repos.filter((repo) => covers(installation, repo))

function tell(hub: Hub, installation: Installation, action: string) {
  const repositories = reposOf(hub, installation).map(repoSummaryJson)
  emitInstallation(hub, installation, 'installation', { action, repositories })
}

function tellSelection(hub: Hub, installation: Installation, repo: RepoState, added: boolean) {
  emitInstallation(hub, installation, 'installation_repositories', {
    action: added ? 'added' : 'removed',
    repository_selection: 'selected',
    repositories_added: added ? [repoSummaryJson(repo)] : [],
    repositories_removed: added ? [] : [repoSummaryJson(repo)],
    requester: null,
  })
}

/** Installs the App for the repository's owner, or adds the repository to that installation. */
export function install(hub: Hub, repo: RepoState) {
  const known = installationOf(hub, repo.owner.login)
  repo.installation = known ?? addInstallation(hub, repo.owner)
  repo.deselected = false
  if (known) tellSelection(hub, known, repo, true)
  else tell(hub, repo.installation, 'created')
}

export function deselect(hub: Hub, installation: Installation, repo: RepoState) {
  repo.deselected = true
  tellSelection(hub, installation, repo, false)
}

export function uninstall(hub: Hub, installation: Installation) {
  tell(hub, installation, 'deleted')
  installation.removed = true
}

export function setSuspended(hub: Hub, installation: Installation, suspended: boolean) {
  installation.suspendedAt = suspended ? hub.host.now() : undefined
  tell(hub, installation, suspended ? 'suspend' : 'unsuspend')
}

export function rename(hub: Hub, repo: RepoState, name: string, by: Account) {
  const changes = { repository: { name: { from: repo.name } } }
  repo.name = name
  hub.repoNames.set(fullName(repo).toLowerCase(), repo)
  emit(hub, repo, 'repository', by, { action: 'renamed', changes })
}

/** To an owner who has the App too. Only the new installation hears `transferred`. */
export function transfer(hub: Hub, repo: RepoState, owner: Account, by: Account) {
  const changes = { owner: { from: { user: userJson(repo.owner) } } }
  if (repo.installation) deselect(hub, repo.installation, repo)
  repo.owner = owner
  hub.repoNames.set(fullName(repo).toLowerCase(), repo)
  install(hub, repo)
  emit(hub, repo, 'repository', by, { action: 'transferred', changes })
}
