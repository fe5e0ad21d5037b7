import { OPEN } from '../../../../store/pulls.ts'
import { count } from '../../../../text/words.ts'
import { type Filters, type Inbox, inboxPath, PAGE_SIZE } from '../../inbox/pulls.ts'
import { type Condition, MAX_REPOS, type RepoLine, type RepoList } from '../../inbox/repos.ts'
import { capital, repoPath } from '../shared/format.ts'
import { Badge, Empty, type Look, Notice, Out, Pager, Section } from '../shared/parts.tsx'
import { TurnGroups, TurnTabs } from './rows.tsx'

interface Props {
  inbox: Inbox
  filters: Filters
  /** Why a filter in the address was not applied. */
  ignored: string[]
  repos: RepoLine[]
  list: RepoList
  cut: boolean
  now: number
}

const MAX_CHOICES = 200

export function InboxView({ inbox, filters, ignored, repos, list, cut, now }: Props) {
  const { owner } = inbox.counts
  const narrowed = !!(filters.q || filters.state || filters.repo)
  const any = Object.values(inbox.counts).some((n) => n > 0)
  return (
    <>
      <header class="masthead">
        <h1>Inbox</h1>
        {repos.some(({ active }) => active) && (
          <p class="muted">
            {narrowed && 'In this search: '}
            {owner > 0
              ? `${count(owner, 'pull request')} ${owner === 1 ? 'waits' : 'wait'} for an owner.`
              : 'No pull request is waiting for an owner.'}
          </p>
        )}
      </header>
      <RepoNotices list={list} cut={cut} />
      {ignored.map((why) => (
        <Notice look={['warn', 'alert']}>{why}</Notice>
      ))}
      {repos.length === 0 && !filters.repo ? (
        <NoRepos list={list} />
      ) : (
        <div class="columns">
          <div>
            {(any || narrowed) && (
              <section>
                <TurnTabs counts={inbox.counts} filters={filters} />
                <Search filters={filters} repos={repos} />
              </section>
            )}
            <TurnGroups inbox={inbox} now={now} />
            {inbox.total === 0 && (
              <Section title="Pull requests">
                {narrowed || filters.actor ? (
                  <Empty>
                    No open pull request matches. <a href="/">Show all</a>
                  </Empty>
                ) : (
                  <Empty>
                    Nothing to list. Each new pull request appears here, with whose turn it is.
                  </Empty>
                )}
              </Section>
            )}
            <Pager
              page={inbox.page}
              size={PAGE_SIZE}
              total={inbox.total}
              pathOf={(page) => inboxPath({ ...filters, page })}
            />
          </div>
          <Section title="Repositories" note={<a href="/repos">See all</a>}>
            <RepoRows list={list} />
          </Section>
        </div>
      )}
    </>
  )
}

function Search({ filters, repos }: Pick<Props, 'filters' | 'repos'>) {
  const { actor, q, repo, state, sort } = filters
  const names = repos.flatMap(({ owner, name, open }) => (open > 0 ? `${owner}/${name}` : []))
  const choices = new Set([...names.slice(0, MAX_CHOICES).sort(), ...(repo ? [repo] : [])])
  return (
    <form class="search" method="get" action="/">
      {actor && <input type="hidden" name="actor" value={actor} />}
      <input
        type="search"
        name="q"
        value={q}
        aria-label="Search"
        placeholder="Title, @author or #number"
        maxlength={200}
      />
      <select name="repo" aria-label="Repository">
        <option value="">Any repository</option>
        {[...choices].map((name) => (
          <option selected={name === repo}>{name}</option>
        ))}
      </select>
      <select name="state" aria-label="State">
        <option value="">Any state</option>
        {OPEN.map((one) => (
          <option value={one} selected={one === state}>
            {capital(one)}
          </option>
        ))}
      </select>
      <select name="sort" aria-label="Order">
        <option value="">Longest wait</option>
        <option value="newest" selected={!!sort}>
          Shortest wait
        </option>
      </select>
      <button type="submit">Search</button>
    </form>
  )
}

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

function RepoRows({ list: { lines, installUrl } }: { list: RepoList }) {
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

function RepoNotices({ list, cut }: { list: RepoList; cut: boolean }) {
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
function NoRepos({ list: { installUrl } }: { list: RepoList }) {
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

interface ReposProps {
  list: RepoList
  account: string | undefined
  total: number
  page: number
  cut: boolean
}

export function ReposView({ list, account, total, page, cut }: ReposProps) {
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
