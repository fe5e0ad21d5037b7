/** Writes a brief as Markdown, in which nothing that others wrote can pass for Clearhead's words. */
import { excerpt, plainLines } from '../text/quote.ts'
import type { Brief } from './schema.ts'

type Block = string | false | null

const TURNS = {
  author: "It is the author's turn.",
  reviewer: "It is a reviewer's turn.",
  owner: "It is an owner's turn.",
  machine: 'It is waiting for CI, a bot or the clock.',
}

const LINKS_OR_MARKUP =
  /`[^`]+`|(?<=")@[^"`]+(?=")|(?:@|https?:\/\/|www\.)[^\s"`]*[^\s"`.,;)]|[\\`<[*&]/gi

function fenceFor(text: string, least: number): string {
  const runs = text.match(/`+/g) ?? []
  return '`'.repeat(runs.reduce((most, run) => Math.max(most, run.length + 1), least))
}

/**
 * A code block inside a block quote. No run of backticks in the text is as long as the fence, so the
 * text cannot end the block, and every line starts with ">" for a reader that parses no Markdown.
 */
function quoted(text: string): string {
  const plain = plainLines(text)
  const fence = fenceFor(plain, 3)
  return [`${fence}text`, ...plain.split('\n'), fence].map((line) => `> ${line}`).join('\n')
}

function code(text: string): string {
  const line = excerpt(text, 600)
  const fence = fenceFor(line, 1)
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `${fence}${line || ' '}${fence}`
}

/**
 * One of Clearhead's own sentences, whose code spans stay as they are. A mention or a link goes into a code span,
 * where it notifies nobody and can still be copied. Markup is escaped.
 */
function sentence(text: string): string {
  return excerpt(text, 2000).replace(LINKS_OR_MARKUP, (found) => {
    if (found.length === 1) return `\\${found}`
    return found.startsWith('`') ? found : `\`${found}\``
  })
}

function place(path: string | null, line: number | null): string {
  return path ? ` at ${code(line ? `${path}:${line}` : path)}` : ''
}

function section(title: string, entries: Block[][]): Block[] {
  return entries.length > 0 ? [`## ${title}`, ...entries.flat()] : []
}

const facts = (...lines: Block[]): string =>
  lines.flatMap((line) => (line ? `- ${line}` : [])).join('\n')
const link = (url: string | null): Block => url && `Link: ${code(url)}`

export function toMarkdown(brief: Brief): string {
  const { number, state, actor, head, problem, omitted } = brief
  const steps = brief.steps.map(({ code: name, actor, text }, index) => {
    const [next = '', ...reason] = text.split('\n> ')
    const title = `### Step ${index + 1}, for ${actor === 'machine' ? 'a machine' : `the ${actor}`}: ${code(name)}`
    return [title, `Next: ${sentence(next)}`, reason.length > 0 && quoted(reason.join('\n'))]
  })
  const findings = brief.findings.map((one, index) => [
    `### Finding ${index + 1}: ${one.severity}, ${one.blocking ? 'blocking' : 'not blocking'}${place(one.path, one.line)}`,
    facts(
      `By ${code(one.by)}${one.sha ? ` on ${one.sha.slice(0, 7)}` : ''}`,
      one.thread_id && `Thread: ${code(one.thread_id)}`,
      link(one.url),
      one.note,
    ),
    quoted(one.body),
  ])
  const reviews = brief.reviews.map(({ by, url, note, body }) => [
    `### By ${code(by)}`,
    facts(link(url), note),
    body && quoted(body),
  ])
  const checks = brief.checks.map(({ name, conclusion, url, summary, annotations, log, note }) => [
    `### ${code(name)}: ${conclusion}`,
    facts(
      link(url),
      note ??
        (!summary && !log && annotations.length === 0 && 'Clearhead has no output of this check.'),
    ),
    summary && quoted(summary),
    ...annotations.flatMap(({ level, path, line, message }) => [
      `Annotation (${level})${place(path, line)}:`,
      quoted(message),
    ]),
    ...(log ? ['The end of its log:', quoted(log)] : []),
  ])
  const guarded = (brief.guard ?? []).map(({ kind, path, text }) => [
    `### ${kind}${place(path, null)}`,
    quoted(text),
  ])
  const blocks = [
    `# Pull request ${number} is ${state}`,
    facts(
      actor && TURNS[actor],
      head.sha && `Head: ${head.sha}`,
      link(brief.url),
      `Revision: ${brief.revision}`,
    ),
    brief.steps.length > 0 && brief.notice,
    ...(problem
      ? ['Clearhead cannot work right now, so this may be out of date:', quoted(problem)]
      : []),
    ...section('Steps', steps),
    ...section('Findings', findings),
    brief.findings.some(({ thread_id }) => thread_id) &&
      'Once you have pushed the fix, resolve a thread with `clearhead resolve THREAD_ID`.',
    ...section('Requests for changes', reviews),
    ...section('Failed checks', checks),
    ...section('Changes to what judges it', guarded),
    ...section('Left out', omitted ? [[omitted]] : []),
  ]
  return `${blocks.filter(Boolean).join('\n\n')}\n`
}
