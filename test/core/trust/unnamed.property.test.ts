// The generator plays the bot, so it knows which commit each review was really of.
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { alice, at, codex, finding, gate, opened, post, pushed, sighted } from '../builders.ts'

const TIMEOUT = 60
const shaOf = (index) => index.toString(16).padStart(2, '0').repeat(20)

const step = fc.record({
  action: fc.constantFrom('push', 'push', 'push', 'revert', 'trigger', 'ready'),
  // Zero makes ties within one second.
  after: fc.constantFrom(0, 0, 1, 5, 20, 45, 90),
  knownBy: fc.constantFrom('activity', 'activity', 'webhook', 'webhook', 'sight', 'nothing'),
  late: fc.constantFrom(0, 0, 1, 8),
  // A start may begin no review. One that does ends within the timeout.
  reviews: fc.constantFrom(true, true, true, false),
  takes: fc.integer({ min: 1, max: TIMEOUT - 3 }),
  clean: fc.boolean(),
  form: fc.constantFrom('👍', 'comment', 'comment and 👍', 'named comment and 👍'),
})

function play(steps, onPush) {
  const [facts, events, posts, thumbs, truth, heads] = [[], [], [], [], [], []]
  let now = 0
  for (const [
    index,
    { action, after, knownBy, late, reviews, takes, clean, form },
  ] of steps.entries()) {
    const before = heads.at(-1)?.sha
    if (index > 0) now += after
    const pushes = index === 0 || action === 'push' || action === 'revert'
    if (pushes) {
      const sha = (action === 'revert' && heads.at(-2)?.sha) || shaOf(index)
      heads.push({ sha, at: now })
      const delay = knownBy === 'activity' ? 0 : late
      if (knownBy === 'sight') facts.push(sighted(sha, now + delay))
      else if (knownBy !== 'nothing')
        facts.push(
          before
            ? { ...pushed(before, sha, now + delay, knownBy), order: index }
            : opened(sha, knownBy),
        )
      // Going back takes a force-push, which the timeline always shows.
      if (action === 'revert' && before)
        events.push({ kind: 'force-pushed', at: at(now), by: alice, before, after: sha })
    } else if (action === 'ready') events.push({ kind: 'ready', at: at(now), by: alice })
    else posts.push(post('comment', alice, now, { starts: ['codex'], asks: ['codex'] }))

    if (!reviews || (pushes && index > 0 && !onPush)) continue
    const [sha, end] = [heads.at(-1).sha, now + takes]
    if (!clean) {
      posts.push(
        post('review', codex, end, { state: 'commented', commit: sha, reading: finding('major') }),
      )
      continue
    }
    truth.push({ sha, at: at(end) })
    const reading = { type: 'clean', sha: form.startsWith('named') ? sha : undefined }
    if (form.includes('comment')) posts.push(post('comment', codex, end, { reading }))
    if (form.includes('👍')) thumbs.push(at(end + 2))
  }
  return { facts, events, posts, thumbs, truth, heads }
}

test('no unnamed signal clears a head that the bot never found clean', () => {
  const seen = { cleared: 0, afterPush: 0 }
  const history = fc.array(step, { minLength: 1, maxLength: 7 })
  const property = fc.property(history, fc.boolean(), (steps, on_push) => {
    const { facts, events, posts, thumbs, truth, heads } = play(steps, on_push)
    const policy = {
      external_review: { lines: 0 },
      bots: { codex: { role: 'clears', timeout_seconds: TIMEOUT, on_push } },
    }
    for (const moment of new Set([...thumbs, ...truth.map((review) => review.at)])) {
      const upToNow = (items) => items.filter((item) => item.at <= moment)
      const head = heads.findLast((one) => at(one.at) <= moment)
      const reactions = upToNow(
        thumbs.map((time) => ({ content: '+1', by: codex, at: time })),
      ).sort((a, b) => a.at - b.at)
      const { status } = gate('external-review', {
        policy,
        now: (moment - at(0)) / 1000,
        pull: { head: head.sha },
        facts: upToNow(facts),
        events: upToNow(events),
        posts: upToNow(posts),
        reactions: reactions.slice(-1),
      })
      if (status !== 'pass') continue
      expect(upToNow(truth).map(({ sha }) => sha)).toContain(head.sha)
      seen.cleared++
      if (head !== heads[0] && !upToNow(posts).some(({ reading }) => reading.sha)) seen.afterPush++
    }
  })
  fc.assert(property, { seed: 20261225, numRuns: 3000 })
  // A rule that never clears anything would pass too.
  expect(seen.afterPush).toBeGreaterThan(200)
})
