import type { Digest, LookItem } from '../../digest/schema.ts'
import { headline, nameOfItem, sayBase } from '../../digest/words.ts'
import { when } from '../../text/words.ts'
import { answerWith, connect } from '../server/api.ts'
import { EXIT, type Io } from '../terminal/io.ts'
import { hang, paint, printJson, printParagraphs, safe } from '../terminal/render.ts'

export async function run(io: Io, { since = '', json }: { since?: string; json?: boolean }) {
  const api = await connect(io)
  const schema = answerWith<Digest>('needs_you', 'merged', 'look_at', 'abandoned', 'bases')
  const digest = await api.json(schema, `/api/digest?${new URLSearchParams({ since })}`)
  if (json) printJson(io, digest)
  else printDigest(io, digest)
  return EXIT.ok
}

type Item = Pick<LookItem, 'repo' | 'number' | 'title'> & { reason?: string; next?: string | null }

export function printDigest(io: Io, digest: Digest): void {
  const section = (heading: string, items: Item[]) => [
    items.length > 0 && paint(io, 'bold', heading),
    ...items.flatMap((item) => [
      hang(io, `  ${safe(nameOfItem(item))} `, item.title),
      item.reason && hang(io, '    ', item.reason),
      item.next && hang(io, '    Next: ', item.next),
    ]),
  ]
  const bases = digest.bases.map((base) => ({
    repo: base.repo,
    number: null,
    title: `${base.name}: ${sayBase(base)}`,
  }))
  printParagraphs(
    io,
    [hang(io, '', `Since ${when(digest.since)}: ${headline(digest)}`)],
    section('Needs you', digest.needs_you),
    section('Worth a look', digest.look_at),
    section('Abandoned', digest.abandoned),
    section('Bases', bases),
    section('Merged', digest.merged),
    digest.left_out.map((line) => hang(io, 'Left out: ', line)),
  )
}
