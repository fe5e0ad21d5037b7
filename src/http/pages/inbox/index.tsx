import { Hono } from 'hono'
import type { AppEnv, PageContext } from '../../context.ts'
import { viewerOf } from '../auth/session.ts'
import { signedIn } from '../auth/visit.ts'
import { show, welcome } from '../frame.tsx'
import { InboxView, ReposView } from '../views/inbox/inbox.tsx'
import { PAGE_SIZE, pageNumber, readFilters, readInbox } from './pulls.ts'
import { describeRepos, readableRepos } from './repos.ts'

const BESIDE_INBOX = 12

async function listRepos(c: PageContext): Promise<Response> {
  const { services } = c.var
  const [viewer, account] = [await signedIn(c), c.req.param('owner')]
  const { repos, cut } = await readableRepos(services, viewer, account)
  const last = Math.max(1, Math.ceil(repos.length / PAGE_SIZE))
  const page = Math.min(pageNumber(c.req.query('page')), last)
  const shown = repos.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)
  const list = await describeRepos(services, viewer, repos, shown)
  return show(
    c,
    'Repositories',
    <ReposView list={list} account={account} total={repos.length} page={page} cut={cut} />,
  )
}

export const inbox = new Hono<AppEnv>()
  .get('/', async (c) => {
    const { services } = c.var
    if (!services.settings.GITHUB_APP_ID) return c.redirect('/setup')
    if (!viewerOf(c)) return welcome(c, 200)
    const viewer = await signedIn(c)
    const { filters, ignored } = readFilters(c.req.query())
    const [account, name] = filters.repo?.toLowerCase().split('/') ?? []
    const { repos, cut } = await readableRepos(services, viewer, account)
    const chosen = repos.filter(
      (repo) => repo.active && (!name || repo.name.toLowerCase() === name),
    )
    const [found, list] = await Promise.all([
      readInbox(
        services.db,
        chosen.map(({ id }) => id),
        filters,
      ),
      describeRepos(services, viewer, repos, repos.slice(0, BESIDE_INBOX)),
    ])
    const props = { inbox: found, filters, ignored, repos, list, cut, now: services.now() }
    return show(c, 'Inbox', <InboxView {...props} />)
  })
  .get('/repos', listRepos)
  .get('/repos/:owner', listRepos)
