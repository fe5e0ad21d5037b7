import { PAGE_SIZE } from '../../inbox/pulls.ts'
import { type Condition, MAX_REPOS, type RepoList } from '../../inbox/repos.ts'
import { repoPath } from '../shared/format.ts'
import { Badge, Empty, type Look, Notice, Out, Pager } from '../shared/parts.tsx'

const CONDITIONS: Record<Condition, [Look, string]> = {
  observe: [['plain', 'eye'], 'Observe'],
  'no-policy': [['plain', 'eye'], 'Observe'],
  check: [['info', 'check'], 'Check'],
  merge: [['info', 'merge'], 'Merge'],
  broken: [['bad', 'cross'], 'Broken policy'],
  unknown: [['warn', 'question'], 'Mode unknown'],
  suspended: [['bad', 'slash'], 'Suspended'],
  removed: [['plain', 'slash'], 'No access'],
}

export function RepoRows({ list: { lines, installUrl } }: { list: RepoList }) {
  return (
    <>
      {lines.length > 0 && (
        <ul class="card rows">
          {lines.map((repo) => {
            const [look, word] = CONDITIONS[repo.condition]
            return (
              <li>
                <div class="line">
                  <a href={repoPath(repo)}>
                    {repo.owner}/{repo.name}
                  </a>
                  <Badge look={look}>{word}</Badge>
                </div>
                {repo.active && (
                  <p class="muted small">
                    {repo.open} open{repo.forOwner > 0 && `, ${repo.forOwner} for an owner`}
                    {repo.condition === 'no-policy' && ', no policy file'}
                  </p>
                )}
              </li>
            )
          })}
        </ul>
      )}
      {installUrl && (
        <p class="footnote">
          <Out url={installUrl}>Install the App on more repositories</Out>
        </p>
      )}
    </>
  )
}

export function RepoNotices({ list, cut }: { list: RepoList; cut: boolean }) {
  return (
    <>
      {list.suspended.map(({ account, url }) => (
        <Notice look={['bad', 'alert']}>
          The App is suspended on {account}, so Clearhead decides nothing there.{' '}
          <Out url={url}>Unsuspend it on GitHub</Out>
        </Notice>
      ))}
      {cut && (
        <Notice look={['warn', 'alert']}>
          This page covers the {MAX_REPOS} busiest repositories. Reach any other at
          /repos/OWNER/NAME.
        </Notice>
      )}
    </>
  )
}

/** GitHub hides a private repository from a sign-in through an App that is suspended on it. */
export function NoRepos({ list: { installUrl } }: { list: RepoList }) {
  return (
    <Empty>
      Clearhead sees no repository that you can read. If you have installed the App already, check
      that it has not been suspended.
      {installUrl && (
        <a class="button primary" href={installUrl}>
          Install the App on GitHub
        </a>
      )}
    </Empty>
  )
}

interface Props {
  list: RepoList
  account: string | undefined
  total: number
  page: number
  cut: boolean
}

export function ReposView({ list, account, total, page, cut }: Props) {
  return (
    <div class="narrow">
      <header class="masthead">
        <p class="muted">
          <a href="/">Inbox</a> / Repositories
        </p>
        <h1>{account ? `Repositories of ${account}` : 'Repositories'}</h1>
      </header>
      <RepoNotices list={list} cut={cut} />
      <section>{total === 0 ? <NoRepos list={list} /> : <RepoRows list={list} />}</section>
      <Pager page={page} size={PAGE_SIZE} total={total} pathOf={(n) => `?page=${n}`} />
    </div>
  )
}
