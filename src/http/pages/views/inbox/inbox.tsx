import { OPEN } from '../../../../store/pulls.ts'
import { excerpt } from '../../../../text/quote.ts'
import { count } from '../../../../text/words.ts'
import { type Filters, type Inbox, inboxPath, isOwn, PAGE_SIZE } from '../../inbox/pulls.ts'
import { type Condition, MAX_REPOS, type RepoLine, type RepoList } from '../../inbox/repos.ts'
import { capital, plainProblem, repoPath } from '../shared/format.ts'
import { Badge, Empty, type Look, Notice, Out, Pager } from '../shared/parts.tsx'
import { Groups, type ShownRow, TurnTabs } from './rows.tsx'

interface Props {
  inbox: Inbox
  rows: ShownRow[]
  filters: Filters
  /** Why a filter in the address was not applied. */
  ignored: string[]
  repos: RepoLine[]
  /** By repository id. */
  troubles: Map<number, string>
  cut: boolean
  now: number
}

const MAX_CHOICES = 200

const waiting = (n: number, whom: string): string =>
  n > 0
    ? `${count(n, 'pull request')} ${n === 1 ? 'waits' : 'wait'} for ${whom}.`
    : `No pull request is waiting for ${whom}.`

export function InboxView({ inbox, rows, filters, ignored, repos, troubles, cut, now }: Props) {
  const narrowed = !!(filters.q || filters.state || filters.repo)
  const stopped = repos.filter(({ active }) => !active).length
  return (
    <>
      <header class="masthead">
        <h1>Inbox</h1>
        <p class="meta">
          <span class="muted">
            {narrowed && 'In this search: '}
            {inbox.more && 'Over '}
            {inbox.counts ? waiting(inbox.counts.owner, 'an owner') : waiting(inbox.total, 'you')}
          </span>
          <a href="/repos">Repositories</a>
        </p>
      </header>
      {repos
        .filter(({ id }) => troubles.has(id))
        .map((repo) => (
          <Notice look={['bad', 'alert']}>
            <a href={repoPath(repo)}>
              {repo.owner}/{repo.name}
            </a>
            : {sayTrouble(troubles.get(repo.id) ?? '')}
          </Notice>
        ))}
      {stopped > 0 && (
        <Notice look={['warn', 'alert']}>
          The App is suspended or removed on {stopped} of <a href="/repos">your repositories</a>.
        </Notice>
      )}
      <Cut cut={cut} />
      {ignored.map((why) => (
        <Notice look={['warn', 'alert']}>{why}</Notice>
      ))}
      <section>
        <TurnTabs inbox={inbox} filters={filters} />
        <Search filters={filters} repos={repos} />
      </section>
      <Groups rows={rows} counts={inbox.counts} now={now} />
      {inbox.total === 0 && (
        <section>
          <Empty>
            {isOwn(filters) ? 'Nothing waits for you.' : 'No open pull request matches.'}{' '}
            <a href={inboxPath({ actor: 'all' })}>Show all</a>
          </Empty>
        </section>
      )}
      <Pager
        page={inbox.page}
        size={PAGE_SIZE}
        total={inbox.total}
        more={inbox.more}
        pathOf={(page) => inboxPath({ ...filters, page })}
      />
    </>
  )
}

const sayTrouble = (text: string): string => excerpt(plainProblem(text), 240)

export function NoReposView({ list }: { list: RepoList }) {
  return (
    <>
      <header class="masthead">
        <h1>Inbox</h1>
      </header>
      <RepoNotices list={list} cut={false} />
      <section>
        <NoRepos list={list} />
      </section>
    </>
  )
}

function Search({ filters, repos }: Pick<Props, 'filters' | 'repos'>) {
  const { actor, q, repo, state, sort } = filters
  const names = repos.flatMap(({ owner, name, active }) => (active ? `${owner}/${name}` : []))
  const choices = new Set([...names.slice(0, MAX_CHOICES).sort(), ...(repo ? [repo] : [])])
  return (
    <form class="search" method="get" action="/">
      <input type="hidden" name="actor" value={actor ?? 'all'} />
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

const HELD: [Look, string] = [['bad', 'alert'], 'Held up']

function isUnwell({ condition, trouble }: RepoList['lines'][number]): boolean {
  return !!trouble || CONDITIONS[condition][0][0] === 'bad'
}

function RepoRows({ list: { lines, installUrl } }: { list: RepoList }) {
  return (
    <>
      {lines.length > 0 && (
        <ul class="card rows">
          {lines
            .toSorted((a, b) => Number(isUnwell(b)) - Number(isUnwell(a)))
            .map((repo) => {
              const held = repo.trouble && repo.condition !== 'broken'
              const [look, word] = held ? HELD : CONDITIONS[repo.condition]
              return (
                <li>
                  <div class="line">
                    <a href={repoPath(repo)}>
                      {repo.owner}/{repo.name}
                    </a>
                    <Badge look={look}>{word}</Badge>
                  </div>
                  {repo.trouble && <p>{sayTrouble(repo.trouble)}</p>}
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
      <Cut cut={cut} />
    </>
  )
}

function Cut({ cut }: { cut: boolean }) {
  if (!cut) return null
  return (
    <Notice look={['warn', 'alert']}>
      This page covers {MAX_REPOS} repositories, and first those in which a person is awaited. Reach
      any other at /repos/OWNER/NAME.
    </Notice>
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
