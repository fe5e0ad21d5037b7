import { Hono } from 'hono'
import type { AppEnv, PageContext } from '../../context.ts'
import { standingsOf } from '../../waiting.ts'
import { viewerOf } from '../auth/session.ts'
import { signedIn } from '../auth/visit.ts'
import { show, welcome } from '../frame.tsx'
import { InboxView, NoReposView, ReposView } from '../views/inbox/inbox.tsx'
import { isOwn, PAGE_SIZE, pageNumber, readFilters, readInbox, readOwnInbox } from './pulls.ts'
import { describeRepos, readableRepos, readTroubles } from './repos.ts'

const TROUBLES_IN_INBOX = 5

async function listRepos(c: PageContext): Promise<Response> {
  const { services } = c.var
  const [viewer, account] = [await signedIn(c), c.req.param('owner')]
  const { repos: all, cut } = await readableRepos(services, viewer, account)
  const repos = all.filter(({ owner }) => !account || owner.toLowerCase() === account.toLowerCase())
  const troubles = await readTroubles(services, repos, PAGE_SIZE)
  const last = Math.max(1, Math.ceil(repos.length / PAGE_SIZE))
  const page = Math.min(pageNumber(c.req.query('page')), last)
  const shown = repos
    .toSorted((a, b) => Number(troubles.has(b.id)) - Number(troubles.has(a.id)))
    .slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)
  const list = await describeRepos(services, viewer, repos, shown, troubles)
  return show(
    c,
    'Repositories',
    <ReposView list={list} account={account} total={repos.length} page={page} cut={cut} />,
  )
}

/** The inbox asks GitHub only which repositories the viewer can read. */
async function showInbox(c: PageContext): Promise<Response> {
  const { services } = c.var
  const { db } = services
  const viewer = await signedIn(c)
  const { filters, ignored } = readFilters(c.req.query())
  const [account, name] = filters.repo?.toLowerCase().split('/') ?? []
  const { repos, cut } = await readableRepos(services, viewer, account)
  if (!repos.some(({ active }) => active) && !filters.repo) {
    const list = await describeRepos(services, viewer, repos, [], new Map())
    return show(c, 'Inbox', <NoReposView list={list} />)
  }
  const chosen = repos.filter(
    (repo) =>
      repo.active &&
      (!account || repo.owner.toLowerCase() === account) &&
      (!name || repo.name.toLowerCase() === name),
  )
  const ids = chosen.map(({ id }) => id)
  const [found, troubles] = await Promise.all([
    isOwn(filters)
      ? readOwnInbox(db, { login: viewer.login, repos: chosen }, filters.page)
      : readInbox(db, ids, filters),
    readTroubles(services, chosen, TROUBLES_IN_INBOX),
  ])
  const listed = chosen.filter(({ id }) => found.rows.some(({ repoId }) => repoId === id))
  const places = await standingsOf(db, { login: viewer.login, repos: listed })
  const rows = found.rows.flatMap((row) => {
    const place = places.get(row.repoId)
    return place ? { ...row, standing: place.standing } : []
  })
  const props = { filters, ignored, repos, troubles, cut, now: services.now() }
  return show(c, 'Inbox', <InboxView inbox={found} rows={rows} {...props} />)
}

export const inbox = new Hono<AppEnv>()
  .get('/', (c) => {
    if (!c.var.services.settings.GITHUB_APP_ID) return c.redirect('/setup')
    return viewerOf(c) ? showInbox(c) : welcome(c, 200)
  })
  .get('/repos', listRepos)
  .get('/repos/:owner', listRepos)
