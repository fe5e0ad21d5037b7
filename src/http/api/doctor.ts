import { createRoute, z } from '@hono/zod-openapi'
import { diagnose } from '../../doctor/diagnosis.ts'
import { type Diagnosis, readSetup } from '../../doctor/doctor.ts'
import { sendTestNotification } from '../../doctor/loop.ts'
import { diagnoseWithoutPolicy } from '../../doctor/withheld.ts'
import { maySeePolicy, spend } from '../access.ts'
import { accessOf, adopt, repoOf } from './auth.ts'
import { ERRORS, FORBIDDEN, json, R, repoParams, router, SHARE_USED } from './route.ts'

const text = z.string()
const problem = z.object({
  id: text.describe('The reference for the command line lists the ids.'),
  level: z.enum(['error', 'warning']),
  problem: text,
  fix: text,
  lines: z.array(text).optional().describe('What to write into the file that `fix` names.'),
  url: text.optional().describe('The page on GitHub where it is fixed.'),
})
const diagnosis = z
  .object({
    ok: z.boolean().describe('False if any problem is an error.'),
    problems: z.array(problem),
  })
  .openapi('Diagnosis') satisfies z.ZodType<Diagnosis>

const route = createRoute({
  method: 'get',
  path: `${R}/doctor`,
  operationId: 'getDiagnosis',
  description:
    'The doctor checks only the default branch. A reader gets one problem, `withheld`, in place of those that depend on a parent policy which the token cannot read.',
  summary: "What is wrong with the repository's setup, and each fix",
  request: { params: repoParams },
  responses: { 200: json('The diagnosis.', diagnosis), ...ERRORS, 429: SHARE_USED },
})

const notify = createRoute({
  method: 'post',
  path: `${R}/doctor/notify`,
  operationId: 'sendTestNotification',
  summary: 'Send a test notification to NOTIFY_URL',
  request: { params: repoParams },
  responses: {
    200: json('Whether it arrived.', z.object({ ok: z.boolean(), problem: text.nullable() })),
    ...ERRORS,
    403: FORBIDDEN,
  },
})

export const doctor = router()
  .openapi(route, async (c) => {
    const { services } = c.var
    const { owner, repo: name } = c.req.valid('param')
    // If webhooks do not get through, none has announced the repository.
    const caller = await accessOf(c, {
      otherwise: (find) => adopt(services, owner, name).then(find),
    })
    await spend(services, caller)
    const setup = await readSetup(services, caller.repo, { askModel: true })
    const whole = await maySeePolicy(services, { ...caller, token: c.var.githubToken }, setup)
    return c.json(whole ? diagnose(setup) : diagnoseWithoutPolicy(setup), 200)
  })
  .openapi(notify, async (c) => {
    const repo = await repoOf(c, { write: 'Sending a test notification needs write access.' })
    const problem = await sendTestNotification(c.var.services, repo)
    return c.json({ ok: !problem, problem }, 200)
  })
