import type { Reply } from '../../buttons.ts'
import { type Look, Notice } from './parts.tsx'

const LOOKS: Record<`${Reply['accepted']}`, Look> = {
  true: ['good', 'check'],
  false: ['bad', 'cross'],
  null: ['warn', 'clock'],
}

/** The answer to a press of a button. */
export function ReplyNotice({ reply }: { reply: Reply }) {
  return (
    <Notice look={LOOKS[`${reply.accepted}`]}>
      {reply.text.split('\n').map((line) => (
        <p>{line}</p>
      ))}
    </Notice>
  )
}
