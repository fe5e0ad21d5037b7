import { OPEN } from '../../../../db/pulls.ts'
import { count } from '../../../../text/words.ts'
import { type Filters, inboxPath } from '../../inbox/filters.ts'
import { type Inbox, PAGE_SIZE } from '../../inbox/pulls.ts'
import type { RepoLine, RepoList } from '../../inbox/repos.ts'
import { capital } from '../shared/format.ts'
import { Empty, Notice, Pager, Section } from '../shared/parts.tsx'
import { NoRepos, RepoNotices, RepoRows } from './repos.tsx'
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
