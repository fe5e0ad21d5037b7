import { answerGraphql } from '../graphql/execute.ts'
import { Refusal } from '../state/hub.ts'
import { apps } from './apps.ts'
import { branches } from './branches.ts'
import { checks } from './checks.ts'
import { router, tokenOf } from './context.ts'
import { git } from './git.ts'
import { issues } from './issues.ts'
import { merges } from './merges.ts'
import { people } from './people.ts'
import { pulls } from './pulls.ts'
import { repos } from './repos.ts'

export const refusalResponse = ({ status, message }: Refusal, headers?: Record<string, string>) =>
  Response.json(
    { message, documentation_url: 'https://docs.github.com/rest', status: String(status) },
    { status, headers },
  )

/** Built once and shared by every world: the state arrives with each request. */
export const routes = router()
  .post('/graphql', (c) => {
    const { hub, call, installation, fineGrained } = c.env
    return Response.json(
      answerGraphql({ hub, account: tokenOf(c), installation, fineGrained }, call.body),
    )
  })
  .notFound((c) => {
    c.env.hub.problems.push(`no route for ${c.req.method} ${c.req.path}`)
    return refusalResponse(new Refusal(404, 'Not Found'))
  })
  .onError((error, c) => {
    if (error instanceof Refusal) return refusalResponse(error, error.headers)
    c.env.hub.problems.push(`${c.req.method} ${c.req.path} crashed: ${error.stack}`)
    return refusalResponse(new Refusal(500, error.message))
  })

for (const resource of [apps, branches, checks, git, issues, merges, people, pulls, repos]) {
  routes.route('/', resource)
}
