/** Reads what an author wrote, where someone else has since edited the post. */
import { type Fact, factsOf, postFact, worthKeeping } from '../../core/inputs/facts.ts'
import { type Post, postKey } from '../../core/inputs/snapshot.ts'
import { digest } from '../../util/digest.ts'
import { DAY } from '../../util/time.ts'
import type { GitHub } from '../client/client.ts'
import { accountOf, type RawActor, WHO } from '../client/graphql.ts'
import type { Lookups } from '../client/lookups.ts'
import { readNodes } from './long-lists.ts'
import { readPost } from './posts.ts'
import type { LivePull } from './read.ts'

/** Despite its name, `diff` holds the whole text of a version. The oldest version comes last. */
type Version = { editedAt: string; editor: RawActor; diff: string | null; deletedAt: string | null }
type History = { id: string; userContentEdits: { nodes: Version[] } | null }

const FIELDS = `id ... on Comment { userContentEdits(last: 20) { nodes { editedAt deletedAt diff editor ${WHO} } } }`

const ERASED: Post['reading'] = {
  type: 'finding',
  findings: [
    { severity: 'critical', title: 'A post whose first text was erased from its history' },
  ],
}

/** Only someone with write access can edit another's post, so outsiders cannot cause this request. */
export async function readOriginals(
  github: GitHub,
  lookups: Lookups,
  { posts, postNodeIds = {} }: LivePull,
  facts: Fact[],
): Promise<Fact[]> {
  const stored = (post: Post, via: string): boolean =>
    factsOf(facts, 'post').some(
      (fact) => fact.via === via && !fact.post.edited && postKey(fact.post) === postKey(post),
    )
  const unread = posts.filter((post) => postKey(post) in postNodeIds && !stored(post, 'read'))
  if (unread.length === 0) return []
  const ids = unread.map((post) => postNodeIds[postKey(post)] ?? '')

  const key = `originals:${digest(ids.join()).slice(0, 12)}`
  return lookups.get({ key, keep: 7 * DAY }, async () => {
    const histories = await readNodes<History>(github, ids, FIELDS)
    return unread.flatMap((post, at) => {
      const versions = histories.find(({ id }) => id === ids[at])?.userContentEdits?.nodes ?? []
      return ownVersions(post, versions.toReversed(), stored(post, 'prior')).map((version) =>
        postFact(version, 'read'),
      )
    })
  })
}

/** `quoted`: an edit's webhook has given an earlier text, so an erased one is no mystery. */
function ownVersions(post: Post, [first, ...later]: Version[], quoted: boolean): Post[] {
  const { kind, id, author, at, url, commit, state, comments, review, thread, path } = post
  if (!first || kind === 'check') return []
  const unread = { kind, id, author, at, url, commit, state, comments, review, thread, path }
  const textOf = ({ diff, deletedAt }: Version): string | null => (deletedAt ? null : diff)
  const text = textOf(first)
  if (text === null && quoted) return []
  const original = text === null ? { ...unread, reading: ERASED } : readPost(unread, text)
  const edits = later.flatMap((version) => {
    const [own, edited] = [textOf(version), { at: Date.parse(version.editedAt), by: author }]
    const isOwn = own !== null && accountOf(version.editor).id === author.id
    return isOwn ? readPost({ ...unread, edited }, own) : []
  })
  return [original, ...edits.filter(worthKeeping)]
}
