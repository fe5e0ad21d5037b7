/** The commands that people gave, the merge, and what was found after it. */

import { historyOf } from '../../../../core/commands/table.ts'
import type { Status } from '../../../../core/decision.ts'
import { revertIn, withoutOutcome } from '../../../../core/messages/replies.ts'
import type { ReceiptBody } from '../../../../receipts/format.ts'
import { MAX_HISTORY, type readHistory } from '../../../../store/receipts/of-pull.ts'
import { list, sentence } from '../../../../text/words.ts'
import { capital, nameOf } from '../shared/format.ts'
import { Ago, Badge, type Look, Out, Rows, Section, Sha } from '../shared/parts.tsx'

export type History = Awaited<ReturnType<typeof readHistory>>
type Merge = Extract<ReceiptBody, { kind: 'outcome' }>

export function mergeIn(history: History): Merge | undefined {
  return history.map(({ receipt }) => receipt).find((receipt) => receipt.kind === 'outcome')
}

/** `mode` stands in where the merge's own was not stored. */
export function describeMerge(merge: Merge, mode: Status['mode']): { look: Look; text: string } {
  const { merged_by: by, merged_with, outcome, failing, override } = merge
  const merged = `${by} merged it${merged_with ? ` as a part of #${merged_with}` : ''}`
  const gates = list([...new Set(failing.map(({ id }) => id))])
  if ((merge.mode ?? mode) === 'observe') {
    return outcome === 'around'
      ? {
          look: ['warn', 'eye'],
          text: `${merged}. Clearhead would have held it for ${gates}.`,
        }
      : { look: ['info', 'merge'], text: `${merged}. Clearhead would have cleared it too.` }
  }
  const why = override ? sentence(` by ${override.by}: ${override.reason}`) : '.'
  const words: Record<Merge['outcome'], [Look, string]> = {
    cleared: [['info', 'merge'], `${merged}, with every gate passing.`],
    overridden: [['urgent', 'flag'], `${merged} under an override${why}`],
    raced: [['warn', 'alert'], `${merged} just as ${gates} began to block it.`],
    around: [['bad', 'cross'], `${merged} around the gate, with ${gates} not passing.`],
  }
  return { look: words[outcome][0], text: words[outcome][1] }
}

function describeCommand({
  by,
  command,
  grantor,
}: Extract<ReceiptBody, { kind: 'command' }>): string {
  const why = 'reason' in command && command.reason ? sentence(`: ${command.reason}`) : '.'
  return `${by} ${historyOf(command, grantor) ?? 'gave this command'}${why}`
}

interface Props {
  history: History
  status: Status
  now: number
}

export function HistoryView({ history, status, now }: Props) {
  if (history.length === 0) return null
  const repoUrl = status.url.replace(/\/pull\/\d+$/, '')
  const entryOf = ({ key, receipt }: History[number]) => {
    const ago = <Ago at={receipt.kind === 'outcome' ? receipt.merged_at : receipt.at} now={now} />
    if (receipt.kind === 'outcome') {
      const { look, text } = describeMerge(receipt, status.mode)
      const commit = receipt.commit ?? receipt.sha
      return (
        <li class="entry wide">
          <Badge look={look}>Merged</Badge>
          <div>
            <p>{text}</p>
            <p class="muted small">
              {ago},{' '}
              <Out url={`${repoUrl}/commit/${commit}`}>
                <Sha sha={commit} />
              </Out>
            </p>
          </div>
        </li>
      )
    }
    if (receipt.kind === 'late-finding') {
      return (
        <li class="entry wide">
          <Badge look={['bad', 'flag']}>Late finding</Badge>
          <div>
            <Out url={receipt.url}>{receipt.title}</Out>
            <p class="muted small">
              {capital(receipt.severity)}, from {nameOf(receipt.by)} {ago}, after the merge
            </p>
          </div>
        </li>
      )
    }
    if (receipt.kind === 'landing') {
      const tested = receipt.found === receipt.expected
      return (
        <li class="entry wide">
          <Badge look={tested ? ['good', 'check'] : ['bad', 'alert']}>Train</Badge>
          <div>
            <p>
              It landed in run {receipt.batch}, and left{' '}
              {tested ? 'the tree' : 'another tree than the one'} that the train had built.
            </p>
            <p class="muted small">
              {ago}, tree <Sha sha={receipt.found} />
            </p>
          </div>
        </li>
      )
    }
    if (receipt.kind !== 'command') return null
    const { command, accepted, reply, sha } = receipt
    const comment = /^command:(\d+):/.exec(key)?.[1]
    const opened = accepted && command.name === 'revert' && revertIn(reply)
    return (
      <li class="entry wide">
        <Badge look={accepted ? ['info', 'speech'] : ['plain', 'slash']}>
          {capital(command.name)}
        </Badge>
        <div>
          <p>
            {accepted
              ? describeCommand(receipt)
              : `${receipt.by} was refused. ${withoutOutcome(reply)}`}
            {opened && (
              <>
                {' '}
                It is <Out url={`${repoUrl}/pull/${opened}`}>#{opened}</Out>.
              </>
            )}
          </p>
          <p class="muted small">
            {ago}, on <Sha sha={sha} />
            {comment && (
              <>
                , in <Out url={`${status.url}#issuecomment-${comment}`}>a comment</Out>
              </>
            )}
          </p>
        </div>
      </li>
    )
  }
  const note = history.length < MAX_HISTORY ? 'oldest first' : `the latest ${MAX_HISTORY} entries`
  return (
    <Section title="History" note={note}>
      <Rows items={history.map(entryOf)} shown={10} />
    </Section>
  )
}
