/** GitHub's merge queue: take out what is no longer cleared, and answer for each group. */
import { factsOf } from '../../clearance/inputs/facts.ts'
import { openInLine } from '../../db/pulls.ts'
import { addReceipt } from '../../db/receipt-writes.ts'
import { onRefusal } from '../../github/client/errors.ts'
import { readQueue } from '../../github/write/landing.ts'
import type { DecidedPull, Pass } from '../pass/pass.ts'
import { writeRun } from '../publish/publish.ts'
import { groupCheck, pageUrl } from '../publish/render.ts'

export async function syncMergeQueue(pass: Pass, decided: DecidedPull): Promise<void> {
  const { live, decision, activePolicy, snapshot } = decided
  const { actions, memory, services, key } = pass
  const { mode } = activePolicy.policy
  if (live.pull.queue !== 'entered' || snapshot.pull.state !== 'open' || mode === 'observe') return

  const sha = live.groupSha ?? factsOf(pass.facts, 'group').at(-1)?.sha
  const own = { number: key.number, state: decision.state }
  if (decision.state !== 'cleared') {
    // Taken out first: what GitHub ejects for a red check is not queued again on the same head.
    try {
      if (mode === 'merge') await dequeue(pass, decided)
    } finally {
      if (sha) await writeRun(actions, memory, 'group', sha, groupCheck([own], pageUrl(memory)))
    }
    return
  }

  const queue = sha ? await readQueue(pass.github, pass.name, key.number) : []
  const place = queue.findIndex((entry) => entry.number === key.number)
  if (!sha || place < 0 || (queue[place]?.groupSha ?? sha) !== sha) {
    pass.lagging = true
    return
  }
  const queued = await openInLine(services.db, key.repoId, `queue:${live.pull.base}`)
  const ahead = queue.slice(0, place).map(({ number, head }) => {
    const row = queued.find((other) => other.number === number && other.headSha === head)
    return { number, state: row?.state ?? null }
  })
  if (ahead.some(({ state }) => state !== 'cleared')) pass.lagging = true
  else if (pass.context.outdated()) return
  await writeRun(actions, memory, 'group', sha, groupCheck([...ahead, own], pageUrl(memory)))
}

async function dequeue(pass: Pass, { live, decision }: DecidedPull): Promise<void> {
  const { db, now } = pass.services
  // It may have merged or left by itself since the read.
  await pass.actions.dequeue(live.nodeId).catch(onRefusal(null, 404, 422))
  const about = { sha: live.pull.head, reason: decision.next ?? '' }
  await pass.save(addReceipt(db, pass.key, now(), { kind: 'action', action: 'dequeue', ...about }))
  pass.lagging = true
}
