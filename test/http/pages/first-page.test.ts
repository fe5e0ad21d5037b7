/** These tests disturb every repository, so they have a Worker of their own. */
import { test } from 'vitest'
import { useSite } from './site.ts'

const { world, worker, as, decided } = useSite()

test('the first page fails rather than hide a repository that GitHub could not check', async ({
  expect,
}) => {
  await world.repo()
  const owen = await as('owen')
  const errors = [{ type: 'SERVICE_UNAVAILABLE', path: ['r0'], message: 'hidden/name' }]
  world.faults.before('Readable', () => Response.json({ data: { r0: null }, errors }))
  expect(await owen.request('/')).toMatchObject({
    status: 503,
    html: expect.not.stringContaining('hidden/name'),
  })
})

test('the first page stays within 50 requests, however many repositories there are', async ({
  expect,
}) => {
  await decided({}, { title: 'Among thousands' })
  await worker.query(`with recursive n(i) as (select 1 union all select i + 1 from n where i < 6000)
      insert into repos (id, installation_id, owner, name, slug, known_since)
      select i, 1, 'a', 'r' || i, 'a/r' || i, 0 from n`)
  const { text } = await (await as('counted')).request('/?actor=all')
  expect(text).toContain('Among thousands')
  expect(text).toContain('covers 2000 repositories')
  expect(world.requests.filter(({ by }) => by === 'counted').length).toBeLessThan(50)
})
