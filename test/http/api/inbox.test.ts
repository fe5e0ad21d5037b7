import { expect, test } from 'vitest'
import { API_TOKEN } from '../../harness/index.ts'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'

const { world, worker, wait } = useVirtualClearhead()

async function list(query, token = API_TOKEN) {
  const headers = { authorization: `Bearer ${token}` }
  const response = await worker.fetch(`/api/pulls?${query}`, { headers })
  return { status: response.status, link: response.headers.get('link'), ...(await response.json()) }
}
const names = ({ pulls }) => pulls.map(({ repo, number }) => `${repo.split('/')[1]}#${number}`)

async function threeRepositories() {
  for (const name of ['shop', 'secret', 'site']) {
    const repo = await world.repo({ name, private: name === 'secret', policy: { mode: 'check' } })
    await repo.open({ ci: 'red' })
    await repo.open({ ci: 'green' })
    await (await repo.open({ ci: 'green' })).close()
  }
  await wait(5000)
}

test('it lists by actor and state across repositories', async () => {
  await threeRepositories()
  expect(names(await list('actor=author'))).toEqual(['shop#1', 'secret#1', 'site#1'])
  expect(names(await list('actor=reviewer&state=waiting'))).toEqual([
    'shop#2',
    'secret#2',
    'site#2',
  ])
  expect(names(await list('state=closed'))).toEqual(['shop#3', 'secret#3', 'site#3'])
  expect((await list('actor=&state=')).pulls).toHaveLength(6)
})

test('a GitHub token pages through only what it can read', async () => {
  await threeRepositories()
  const token = world.userToken('stranger')
  const first = await list('limit=2', token)
  expect(first.link).toContain(`after=${first.next}`)
  const second = await list(`limit=2&after=${first.next}`, token)
  expect([names(first), names(second)]).toEqual([
    ['shop#1', 'shop#2'],
    ['site#1', 'site#2'],
  ])
  expect(second).toMatchObject({ next: null, link: null })
})

test.each([
  ['actor=me', API_TOKEN, 400, 'Bad actor'],
  ['after=7', API_TOKEN, 400, 'Bad after'],
  ['limit=0', API_TOKEN, 400, 'Bad limit'],
  ['', 'ghp_unknown', 401, 'GitHub rejects it'],
])('%j with %s is refused', async (query, token, status, error) => {
  expect(await list(query, token)).toMatchObject({ status, error: expect.stringContaining(error) })
})
