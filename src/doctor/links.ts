/** The places on GitHub where a repository's setup is changed. */
import { POLICY_PATHS } from '../policy/index.ts'
import type { Setup } from './setup.ts'

/** A link is missing if the doctor could not read what its address is made from. */
export type Links = Partial<Record<Place | 'ownFile', string>>

/** `policy` is the parent's file while that is the broken one, and else `ownFile`. */
type Place = 'installation' | 'app' | 'permissions' | 'settings' | 'rules' | 'policy'

const FIRST_POLICY = 'mode: observe\n'

const PLACES: Record<Place, string[]> = {
  installation: ['suspended', 'unreadable'],
  app: ['webhook', 'webhook-secret'],
  permissions: [
    'permissions',
    'events',
    'merge-method-unknown',
    'retry-permission',
    'train-permissions',
    'train-workflows-permission',
  ],
  settings: ['merge-method', 'plan'],
  rules: [
    'check-not-required',
    'check-not-pinned',
    'check-other-app',
    'check-never-reported',
    'direct-pushes',
    'direct-pushes-unknown',
    'train-queue',
    'train-strict',
    'train-branch-rules',
  ],
  policy: [
    'policy',
    'teams',
    'people',
    'solo',
    'approvals',
    'unreviewed',
    'other-apps',
    'flakes',
    'allow-author',
    'actions-trusted',
  ],
}

export function linksOf(setup: Setup): Links {
  const { html_url: repo, default_branch = '' } = setup.repository.value ?? {}
  const { html_url: installation, app_slug, target_type, account } = setup.installation.value ?? {}
  const file = setup.policyFile?.value
  const branch = encodePath(default_branch)
  const create = new URLSearchParams({ filename: POLICY_PATHS[0], value: FIRST_POLICY })
  // The App that setup creates is private, so it belongs to the account that it is installed on.
  const owner = target_type === 'Organization' ? `/organizations/${account?.login}` : ''
  const app = installation && `${new URL(installation).origin}${owner}/settings/apps/${app_slug}`
  const ownFile =
    repo &&
    (file === null
      ? `${repo}/new/${branch}?${create}`
      : editUrl(setup, file?.path ?? POLICY_PATHS[0]))
  const { parent, brokenInParent } = setup.activePolicy.value ?? {}
  // The parent's default branch is not known. GitHub reads HEAD as that branch only where it shows a file.
  const inParent =
    repo && brokenInParent && `${new URL(repo).origin}/${parent}/blob/HEAD/${brokenInParent}`
  return {
    installation,
    app,
    permissions: app && `${app}/permissions`,
    settings: repo && `${repo}/settings`,
    rules: repo && `${repo}/settings/rules`,
    policy: inParent || ownFile,
    ownFile,
  }
}

/** Where a file of the default branch is edited. */
export function editUrl({ repository }: Setup, path: string): string | undefined {
  const { html_url: repo, default_branch } = repository.value ?? {}
  return repo && `${repo}/edit/${encodePath(`${default_branch}/${path}`)}`
}

function encodePath(path: string): string {
  return path.split('/').map(encodeURIComponent).join('/')
}

/** Where the problem with this id is fixed. */
export function linkFor(id: string, links: Links): string | undefined {
  const place = (Object.keys(PLACES) as Place[]).find((key) => PLACES[key].includes(id))
  return place && links[place]
}
