import { verify } from '@octokit/webhooks-methods'
import { describe, expect, test } from 'vitest'
import { WEBHOOK_SECRET } from './index.ts'
import { appJwt, setUp } from './test-client.ts'

describe('credentials', () => {
  test('a JWT must be signed, current and short-lived', async () => {
    const { as, now } = await setUp()
    const seconds = Math.floor(now() / 1000)
    const claims = [{ exp: seconds }, { exp: seconds + 700 }, { iat: seconds + 5 }, { iss: 1 }]
    const bad = [...claims.map((c) => appJwt(now(), c)), `${appJwt(now()).slice(0, -8)}AAAAAAAA`]
    for (const jwt of bad) expect((await as(jwt)('GET /app')).status).toBe(401)
  })

  test('a token lasts an hour, inside its installation, unless suspended', async () => {
    const { world, repo, api, advance } = await setUp()
    const other = await world.repo({ private: true })
    expect((await api(`GET /repos/${other.fullName}`)).status).toBe(404)
    expect((await api('GET R', undefined, { 'user-agent': '' })).status).toBe(403)
    await repo.suspend()
    expect((await api('GET R')).status).toBe(403)
    await repo.unsuspend()
    expect((await api(`GET /api/v3/repos/${repo.fullName}`)).status).toBe(200)
    await advance(3_600_000)
    expect((await api('GET R')).status).toBe(401)
  })

  test('a user token sees only what its user can', async () => {
    const { world, as } = await setUp({ private: true })
    expect((await as(world.userToken('rita'))('GET R')).status).toBe(200)
    expect((await as(world.userToken('stranger'))('GET R')).status).toBe(404)
  })
})

describe('REST', () => {
  test('files come in pages and stop at 3,000', async () => {
    const { repo, api } = await setUp()
    await repo.open({ files: Array.from({ length: 3001 }, (_, i) => `f${i}`) })
    const { json, headers } = await api('GET R/pulls/1/files?per_page=500')
    expect(json).toHaveLength(100)
    expect(headers.get('link')).toMatch(/page=2>; rel="next", .*page=30>; rel="last"/)
    expect((await api('GET R/pulls/1')).json.changed_files).toBe(3001)
  })

  test('collaborators are filtered by what they may do, and strangers are none', async () => {
    const { repo, api } = await setUp({ permissions: { tess: 'triage' } })
    await (await repo.open()).comment('stranger-7', 'Hello')
    const logins = async (query) =>
      (await api(`GET R/collaborators${query}`)).json.map(({ login }) => login).sort()
    expect(await logins('')).toEqual(['alice', 'owen', 'rita', 'tess'])
    expect(await logins('?permission=push')).toEqual(['alice', 'owen', 'rita'])
  })

  test('the count of files can disagree with their list, here and in GraphQL', async () => {
    const { repo, api, read } = await setUp({ quirks: { symlinked: ['README.md'] } })
    await repo.open({ files: ['README.md'] })
    const sizes = async () => {
      const { changedFiles, files } = await read('changedFiles files(first: 9) { nodes { path } }')
      expect((await api('GET R/pulls/1')).json.changed_files).toBe(changedFiles)
      expect((await api('GET R/pulls/1/files')).json).toHaveLength(files.nodes.length)
      return [changedFiles, files.nodes.length]
    }
    expect(await sizes()).toEqual([1, 2])
    repo.quirks.zeroChangedFiles = true
    expect(await sizes()).toEqual([0, 2])
  })

  test('a reaction sends no webhook, keeps its date, and calls a bot a user', async () => {
    const { repo, api, advance, received } = await setUp()
    const pull = await repo.open()
    const sent = received.length
    await pull.codex.thumbsUp()
    await advance(5000)
    await pull.codex.thumbsUp()
    expect(received).toHaveLength(sent)
    expect((await api('GET R/issues/1/reactions')).json).toMatchObject([
      { created_at: '2026-01-01T12:00:00Z', user: { id: 199175422, type: 'User' } },
    ])
  })

  test('a completed check run stays completed, and a summary is limited in bytes', async () => {
    const { repo, api } = await setUp()
    const pull = await repo.open()
    await api('POST R/check-runs', { name: 'clearhead', head_sha: pull.sha, conclusion: 'success' })
    const patch = (body) => api(`PATCH R/check-runs/${pull.check.id}`, body)
    await patch({ status: 'in_progress' })
    expect(pull.check).toMatchObject({ status: 'completed', conclusion: 'success' })
    expect((await patch({ output: { title: 't', summary: 'é'.repeat(40_000) } })).status).toBe(422)
  })

  test('activity can lag, and a former name redirects', async () => {
    const { repo, api, advance } = await setUp({ quirks: { activityLagMs: 2000 } })
    const pull = await repo.open()
    const activity = async () => (await api(`GET R/activity?ref=refs/heads/${pull.branch}`)).json
    expect(await activity()).toEqual([])
    await advance(2000)
    expect(await activity()).toMatchObject([{ after: pull.sha, actor: { login: 'alice' } }])
    await repo.rename('gadgets')
    const { headers } = await api('GET /repos/acme/widgets/pulls/1')
    expect((await api(`GET ${new URL(headers.get('location')).pathname}`)).json.number).toBe(1)
  })
})

describe('GraphQL', () => {
  test.each([
    ['nonsense', 'Cannot query field'],
    ['milestone { title }', 'is not simulated'],
    ['labels(first: 101) { nodes { name } }', 'exceeds the limit of 100'],
    ['labels { nodes { name } }', 'must provide a `first` or `last`'],
  ])('%s is an error and a problem', async (fields, message) => {
    const { world, repo, askPull } = await setUp()
    await repo.open()
    expect((await askPull(fields)).errors[0].message).toContain(message)
    expect(world.problems).toHaveLength(1)
  })

  test('a cursor outlives its comment', async () => {
    const { repo, read } = await setUp()
    const pull = await repo.open()
    const first = await pull.comment('rita', 'one')
    const second = await pull.codex.quota()
    const { pageInfo } = (await read('comments(first: 1) { pageInfo { endCursor } }')).comments
    await pull.delete(first)
    const fields = 'nodes { databaseId fullDatabaseId author { __typename login } }'
    const { comments } = await read(
      `comments(first: 1, after: "${pageInfo.endCursor}") { ${fields} }`,
    )
    const author = { __typename: 'Bot', login: 'chatgpt-codex-connector' }
    expect(comments.nodes).toEqual([
      { databaseId: second.id, fullDatabaseId: `${second.id}`, author },
    ])
  })

  test('posts are found by id, and a deleted one is null beside the others', async () => {
    const { world, repo, graphql } = await setUp()
    const pull = await repo.open()
    const [gone, kept] = [await pull.comment('rita', 'one'), await pull.comment('rita', 'two')]
    const thread = await pull.thread('rita', 'Why?')
    const { review } = await pull.reply(thread, 'alice', 'Because.')
    await pull.delete(gone)
    const { data, errors } = await graphql(
      `query ($ids: [ID!]!) { nodes(ids: $ids) {
        ... on IssueComment { body }
        ... on PullRequestReviewThread { isResolved }
        ... on PullRequestReview { comments(first: 9) { nodes { replyTo { body } } } }
      } }`,
      { ids: [`IC_${gone.id}`, `IC_${kept.id}`, `PRRT_${thread.id}`, `PRR_${review.id}`] },
    )
    const comments = { nodes: [{ replyTo: { body: 'Why?' } }] }
    expect(data.nodes).toEqual([null, { body: 'two' }, { isResolved: false }, { comments }])
    expect(errors).toMatchObject([{ type: 'NOT_FOUND', path: ['nodes', 0] }])
    expect(world.problems).toEqual([])
  })

  test.each([false, true])('a branch knows its closed pull requests (fork: %s)', async (fork) => {
    const { repo, read } = await setUp()
    const first = await repo.open({ fork })
    await first.close()
    await (await repo.open({ fork })).close()
    const again = await first.openAgain()
    const closed = `associatedPullRequests(states: CLOSED, first: 9) {
      nodes { number baseRepository { databaseId } } }`
    const { headRef } = await read(`headRef { ${closed} }`, again.number)
    expect(headRef.associatedPullRequests.nodes).toEqual([
      { number: first.number, baseRepository: { databaseId: repo.id } },
    ])
  })

  test('an approval follows a rebase but not a change, while the truth stays', async () => {
    const { repo, read } = await setUp()
    const pull = await repo.open()
    const reviewed = pull.sha
    await pull.approve()
    await repo.push()
    const rebased = await pull.rebase()
    await pull.push()
    const { reviews } = await read('reviews(first: 1) { nodes { commit { oid } } }')
    expect(reviews.nodes[0].commit.oid).toBe(rebased)
    expect(pull.verdicts).toMatchObject([{ kind: 'approved', of: { sha: reviewed, base: 'main' } }])
  })

  test('mergeability comes late, again after the base moves', async () => {
    const { repo, read } = await setUp({ strict: true, quirks: { unknownReads: 1 } })
    await repo.open({ ci: 'green' })
    const state = async () => (await read('mergeable mergeStateStatus')).mergeStateStatus
    expect([await state(), await state()]).toEqual(['UNKNOWN', 'CLEAN'])
    await repo.push()
    expect([await state(), await state()]).toEqual(['UNKNOWN', 'BEHIND'])
  })
})

describe('faults', () => {
  test('they touch one installation, and only as often as asked', async () => {
    const { world, repo, api } = await setUp()
    const other = await world.repo()
    other.faults.fail('*')
    repo.faults.fail('GET /activity', { skip: 1 })
    for (let i = 0; i < 3; i++) await api('GET R/activity')
    expect(repo.requests.slice(1).map(({ status }) => status)).toEqual([200, 502, 200])
  })

  test('each rate limit says when it ends', async () => {
    const { repo, api, askPull, advance } = await setUp()
    repo.faults.rateLimit('primary', 60)
    expect((await api('GET R')).headers.get('x-ratelimit-remaining')).toBe('0')
    repo.faults.rateLimit('graphql', 60)
    expect((await askPull('title')).errors[0].type).toBe('RATE_LIMITED')
    repo.faults.rateLimit('secondary', 60)
    expect((await api('GET R')).headers.get('retry-after')).toBe('61')
    await advance(61_000)
    expect((await api('GET R')).status).toBe(200)
  })

  test('a dropped webhook can be redelivered, but not by its parsed id', async () => {
    const { world, repo, asApp, received } = await setUp()
    const pull = await repo.open()
    repo.faults.webhooks = 'drop'
    await pull.label('dropped')
    await pull.quietly(() => pull.label('never sent'))
    repo.faults.clear()
    const { json, text } = await asApp('GET /app/hook/deliveries?status=failure')
    expect(json).toHaveLength(1)
    const again = (id) => asApp(`POST /app/hook/deliveries/${id}/attempts`)
    expect((await again(json[0].id)).status).toBe(404)
    await again(text.match(/"id":(\d+)/)[1])
    await world.drain()
    const request = received.at(-1)
    expect(request.headers.get('x-github-delivery')).toBe(json[0].guid)
    const signature = request.headers.get('x-hub-signature-256')
    expect(await verify(WEBHOOK_SECRET, await request.text(), signature)).toBe(true)
  })

  test('held webhooks tell of the moment they were made, in any order', async () => {
    const { repo, received } = await setUp()
    const pull = await repo.open()
    repo.faults.webhooks = 'hold'
    await pull.label('wip')
    await pull.unlabel('wip')
    await repo.release((held) => held.reverse())
    expect(await received.at(-1).json()).toMatchObject({
      pull_request: { labels: [{ name: 'wip' }] },
    })
  })
})

test('the same verbs make the same world', async () => {
  const play = async () => {
    const { repo } = await setUp()
    await (await repo.open({ ci: 'green' })).merge()
    return repo.deliveries.map(({ guid, body }) => guid + body)
  }
  expect(await play()).toEqual(await play())
})
