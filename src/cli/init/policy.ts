/** The first policy that `clearhead init` writes: a template or a detected policy, turned on. Pure. */
import { type Document, isScalar, parseDocument } from 'yaml'
import { reports, type Workflow } from '../../doctor/train/workflow.ts'
import { isPattern, type Policy, parsePolicy } from '../../policy/index.ts'
import { TEMPLATES, type TemplateName } from '../../policy/templates.ts'

export interface Findings {
  template: TemplateName
  /** The policy that the latest merges suggest, if they could be read. */
  detected: string | null
  /** The review bot whose settings the repository holds. */
  bot: string | undefined
  /** The workflows that run on the train. */
  running: Workflow[]
}

export function policyIn(text: string): Policy {
  const parsed = parsePolicy(text)
  if (!parsed.ok) throw new Error(parsed.problem)
  return parsed.policy
}

export function firstPolicy({ template, detected, bot = 'codex', running }: Findings): string {
  const start = detected ?? (template === 'solo' ? soloTemplate(bot) : TEMPLATES[template])
  const policy = policyIn(start)
  const document = parseDocument(start.replace(/^# observe records.*\n/m, ''))
  if (template === 'solo' && policy.review.approvals === 0)
    unattended(document, policy, bot, running)
  else set(document, ['mode'], 'check', 'It posts its check. With merge, it also merges.')
  return document.toString({ lineWidth: 0, singleQuote: true })
}

const soloTemplate = (bot: string): string =>
  TEMPLATES.solo
    .replace('codex:', `${bot}:`)
    .replaceAll('Codex', 'a bot')
    .replace('so a bot', 'so the bot')

/** Where nobody else reviews or merges, a bot clears each pull request, and Clearhead merges it. */
function unattended(
  document: Document,
  policy: Policy,
  likelyBot: string,
  running: Workflow[],
): void {
  set(
    document,
    ['mode'],
    'merge',
    'It merges what is cleared. With check, it only posts its check.',
  )

  const answering = Object.keys(policy.bots).filter((name) => !policy.bots[name]?.login)
  const bot =
    answering.find((name) => policy.bots[name]?.role === 'clears') ?? answering[0] ?? likelyBot
  set(
    document,
    ['bots', bot],
    { role: 'clears', resolve_fixed: true },
    'It must review this repository. If another bot does, name that one.',
  )
  if (policy.external_review.lines !== 0)
    set(document, ['external_review', 'lines'], 0, 'So the bot must clear every pull request.')

  set(document, ['ci', 'retry'], ['*'], 'A failed job runs once more, in case it is flaky.')
  const onTrain = policy.ci.required.filter(
    (name) =>
      !isPattern(name) && running.some(({ jobs }) => jobs.some((job) => reports(job, name))),
  )
  const checks = onTrain.length < policy.ci.required.length ? onTrain : undefined
  const enabled = running.length > 0 && checks?.length !== 0
  const why = enabled
    ? 'Pull requests are tested together before they land, so the base stays green.'
    : "Turn it on once your CI runs on a push to 'clearhead/train/**'."
  set(document, ['merge', 'train'], { enabled, ...(enabled && checks && { checks }) }, why)
}

function set(document: Document, path: string[], value: unknown, comment: string): void {
  const isNew = !document.has(path[0])
  const node = document.createNode(value, { flow: true })
  node.comment = ` ${comment}`
  if (isNew) {
    const key = document.createNode(path[0])
    if (isScalar(key)) key.spaceBefore = true
    document.set(key, document.createNode({}))
  }
  document.setIn(path, node)
}
