import { RETENTION } from '../../src/receipts/chain.ts'
import { packIdOf } from '../../src/store/packing/packs.ts'
import type { BaseWorker } from '../harness/base-worker.ts'

const DAY = 86_400_000
/** The copies are numbered from here, so that they do not clash with the simulated GitHub's. */
const FIRST = 1000
/** The newest copies have packs of their own, as an export would find them. The others share. */
const WITH_OWN_PACKS = 80

/**
 * Copies pull request 1 of the only repository, which has merged, with its receipts, facts and judgement.
 * Every copy had the same branch, and a grant was made each day. The copies lie in the future, and
 * the answer is the time of the last. What would have expired by then is left out.
 */
export async function storeHistory(worker: BaseWorker, merges: number, aDay: number) {
  const step = Math.round(DAY / aDay)
  const [{ repo, seqs, last }] = await worker.query(
    'select repo_id as repo, max(seq) as seqs, max(at) as last from receipts',
  )
  const end = last + merges * step
  const [number, shift] = [`n + ${FIRST}`, `n * ${step}`]
  const later = (field: string) =>
    `'$.${field}', strftime('%Y-%m-%dT%H:%M:%SZ', unixepoch(body ->> '${field}') + ${shift} / 1000, 'unixepoch')`
  const expired = `key is null and at + ${shift} < ${end - RETENTION}`
  for (const rows of [
    `facts select repo_id, ${number}, key, fact from facts, copy where number = 1`,
    `work select repo_id, iif(instr(key, ':'), key, key || n), ${number} from work, copy where number = 1`,
    `pulls (repo_id, number, head_sha, state, since, status, looked_at)
      select repo_id, ${number}, head_sha || n, state, since + ${shift}, status, looked_at from pulls, copy where number = 1`,
    `judgements (repo_id, number, sha, call, "by", at, rules_merge, nth)
      select repo_id, ${number}, sha, call, "by", at + ${shift}, rules_merge, n + 1 from judgements, copy where number = 1`,
    `grants (repo_id, key, delegate_id, delegate, grantor, rounds, at, expires_at)
      select ${repo}, n, 1, 'lead', 'owen', 5, ${last} + ${shift}, ${last + DAY} + ${shift} from copy where n % ${aDay} = 0`,
    `receipts (repo_id, seq, kind, number, at, key, body, pack, digest, hash)
      select repo_id, ${seqs} + row_number() over (order by at + ${shift}, n, seq), kind, ${number}, at + ${shift},
        rtrim(key, '0123456789') || (${number}),
        iif(kind = 'outcome', json_set(body, '$.number', ${number}, ${later('merged_at')}, ${later('opened_at')}), body),
        iif(${expired}, null, pack), digest || n, 'sealed' from receipts, copy where number = 1`,
  ]) {
    const copy = `with recursive copy(n) as (select 1 union all select n + 1 from copy limit ${merges})`
    await worker.query(`${copy} insert into ${rows}`)
  }

  const packed = await worker.query(
    'select seq, number, pack, digest, key from receipts where number > ? and pack is not null',
    FIRST + merges - WITH_OWN_PACKS,
  )
  const idOf = ({ digest, key }) => packIdOf(repo, { digest, keyed: !!key })
  const ids = packed.map((row) => ({ ...row, id: idOf(row) }))
  const copies = `with copies as materialized (select value ->> 'seq' as seq, value ->> 'number' as number,
    value ->> 'pack' as pack, value ->> 'id' as id from json_each(?))`
  for (const write of [
    `insert into packs select copies.id, (select id from copies as other where other.number = copies.number and other.pack = base),
      run, kept, size, summary, body, inputs from copies join packs on packs.id = copies.pack`,
    `update receipts set pack = copies.id from copies where repo_id = ${repo} and receipts.seq = copies.seq`,
  ])
    await worker.query(`${copies} ${write}`, JSON.stringify(ids))
  // The jobs that go through the history once have done so.
  await worker.query(
    `replace into cursors values ('forget', '{"done":true}'), ('expire', json_object('ranAt', 0, 'done', ?))`,
    end - RETENTION,
  )
  return { end, newest: FIRST + merges }
}
