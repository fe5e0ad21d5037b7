import { addComment } from '../actions/comments.ts'
import { addLabel, findLabel, removeLabel } from '../actions/pulls.ts'
import { userJson } from '../shapes/accounts.ts'
import { commentJson, issueJson, labelJson } from '../shapes/pulls.ts'
import { nextId, nextNumber, Refusal, timestamp } from '../state/hub.ts'
import type { Issue, PullState } from '../state/types.ts'
import { paged, pullOf, R, reply, repoOf, router, stringField } from './context.ts'
import { listed } from './pulls.ts'

const labelsJson = (pull: PullState) => pull.labels.map((name) => labelJson(pull.repo, name))

export const issues = router()
  .get(`${R}/issues`, (c) => {
    const { repo, query } = repoOf(c, 'issues:read')
    const labels = query.get('labels')?.split(',') ?? []
    const creator = query.get('creator')
    // Pull requests are issues too.
    const wanted = listed([...repo.issues, ...repo.pulls], query).filter(
      (issue) =>
        labels.every((label) => issue.labels.includes(label)) &&
        (!creator || issue.author.login === creator),
    )
    return paged(c, wanted, (page) => page.map((issue) => issueJson(repo, issue)))
  })
  .post(`${R}/issues`, (c) => {
    const { hub, repo, by, body } = repoOf(c, 'issues:write')
    const issue: Issue = {
      id: nextId(hub),
      number: nextNumber(repo),
      title: stringField(body, 'title'),
      body: String(body.body ?? ''),
      labels: Array.isArray(body.labels) ? body.labels : [],
      author: by,
      state: 'open',
      createdAt: hub.host.now(),
      updatedAt: hub.host.now(),
    }
    repo.issues.push(issue)
    return reply(c, issueJson(repo, issue), 201)
  })
  .get(`${R}/issues/:number/reactions`, (c) => {
    const { pull, query } = pullOf(c, 'issues:read')
    const content = query.get('content')
    const wanted = pull.reactions.filter((reaction) => !content || reaction.content === content)
    return paged(c, wanted, (page) =>
      page.map((reaction) => ({
        id: reaction.id,
        node_id: `REA_${reaction.id}`,
        // Here alone, a bot is typed as a user.
        user: reaction.by.deleted ? null : { ...userJson(reaction.by), type: 'User' },
        content: reaction.content,
        created_at: timestamp(reaction.at),
      })),
    )
  })
  .post(`${R}/issues/:number/comments`, (c) => {
    // A person can comment wherever they can read.
    const need = c.env.installation ? 'pull_requests:write' : 'pull_requests:read'
    const { hub, pull, by, body } = pullOf(c, need)
    return reply(c, commentJson(pull, addComment(hub, pull, by, stringField(body, 'body'))), 201)
  })
  .post(`${R}/issues/:number/labels`, (c) => {
    const { hub, pull, by, body } = pullOf(c, 'pull_requests:write')
    const labels = Array.isArray(body) ? body : body.labels
    if (!Array.isArray(labels) || labels.length === 0) throw new Refusal(422, 'Validation Failed')
    for (const label of labels) addLabel(hub, pull, label.name ?? label, by)
    return reply(c, labelsJson(pull))
  })
  .delete(`${R}/issues/:number/labels/:name`, (c) => {
    const { hub, pull, by } = pullOf(c, 'pull_requests:write')
    if (!findLabel(pull, c.req.param('name'))) throw new Refusal(404, 'Label does not exist')
    removeLabel(hub, pull, c.req.param('name'), by)
    return reply(c, labelsJson(pull))
  })
