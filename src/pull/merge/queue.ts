/** GitHub's merge queue: take out what is no longer cleared, and answer for each group. */
import { factsOf } from '../../core/inputs/facts.ts'
import { readQueue } from '../../github/write/landing.ts'
import { openInLine } from '../../store/pulls.ts'
import { addReceipt } from '../../store/receipts/write.ts'
import { groupCheck, pageUrl } from '../check-text.ts'
import type { DecidedPull, Pass } from '../pass/pass.ts'
import { execute } from '../writes/executor.ts'
import { modeAllows } from '../writes/kinds.ts'

export async function syncMergeQueue(pass: Pass, decided: DecidedPull): Promise<void> {
  const { live, decision, activePolicy, snapshot } = decided
  const { memory, services, key } = pass
  const { mode } = activePolicy.policy
  if (live.pull.queue !== 'entered' || snapshot.pull.state !== 'open' || !modeAllows(mode, 'check'))
    return

  const sha = live.groupSha ?? factsOf(pass.facts, 'group').at(-1)?.sha
  const own = { number: key.number, state: decision.state }
  const showGroup = (sha: string, members: Parameters<typeof groupCheck>[0]): Promise<unknown> =>
    execute(pass, mode, {
      kind: 'check',
      slot: 'group',
      sha,
      content: groupCheck(members, pageUrl(memory)),
    })
  if (decision.state !== 'cleared') {
    // Taken out first: what GitHub ejects for a red check is not queued again on the same head.
    try {
      await dequeue(pass, decided)
    } finally {
      if (sha) await showGroup(sha, [own])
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
  await showGroup(sha, [...ahead, own])
}

async function dequeue(pass: Pass, { live, decision, activePolicy }: DecidedPull): Promise<void> {
  const { db, now } = pass.services
  const { done } = await execute(pass, activePolicy.policy.mode, {
    kind: 'dequeue',
    nodeId: live.nodeId,
  })
  if (!done) return
  const about = { sha: live.pull.head, reason: decision.next ?? '' }
  await pass.save(addReceipt(db, pass.key, now(), { kind: 'action', action: 'dequeue', ...about }))
  pass.lagging = true
}
