import { Hono } from 'hono'
import { asCaller } from '../access.ts'
import type { AppEnv } from '../context.ts'
import { readableAmong } from './auth/readable.ts'
import { viewerOf } from './auth/session.ts'
import { show, welcome } from './frame.tsx'
import { listOpen, listRepos, MAX_REPOS } from './open-pulls.ts'
import { NeedsYou } from './views/needs-you.tsx'

export const needsYou = new Hono<AppEnv>().get('/', async (c) => {
  const { services } = c.var
  if (!services.settings.GITHUB_APP_ID) return c.redirect('/setup')
  const viewer = viewerOf(c)
  if (!viewer) return welcome(c, 200)

  const known = await listRepos(services.db)
  const repos = await readableAmong(asCaller(services, viewer.token), known.slice(0, MAX_REPOS))
  const groups = await listOpen(
    services.db,
    repos.map(({ id }) => id),
  )
  const cut = known.length > MAX_REPOS
  return show(
    c,
    'Needs you',
    <NeedsYou repos={repos} groups={groups} cut={cut} now={services.now()} />,
  )
})
