/** Checks the fixer and the notifications. */

import { onlyPushes } from '../core/messages/gates/fixer.ts'
import { digestTime } from '../digest/daily.ts'
import type { Settings } from '../env.ts'
import { notificationOf } from '../notify/notification.ts'
import { hasReceiver, receiverOf, send } from '../notify/send.ts'
import type { Policy } from '../policy/index.ts'
import { BOT_NAMES, REVIEWERS } from '../reviewers/index.ts'
import type { Services } from '../services/services.ts'
import { type NotifyFailure, noteDelivery } from '../store/cursors.ts'
import type { Repo } from '../store/repos.ts'
import { mentionsIn } from '../text/mentions.ts'
import { list, when } from '../text/words.ts'
import { error, type Problem, warning } from './setup.ts'

export function* fixerProblems({ fixer, bots }: Policy, settings: Settings): Generator<Problem> {
  if (fixer && !fixer.comment && !fixer.dispatch) {
    yield warning(
      'fixer-idle',
      'The policy has a fixer, but no way to call it.',
      'Set fixer.comment, or set fixer.dispatch to true.',
    )
  }
  if (!fixer?.comment) return
  if (!settings.REVIEW_REQUEST_TOKEN) {
    yield error(
      'fixer-token',
      'fixer.comment is set, but REVIEW_REQUEST_TOKEN is not, so Clearhead cannot post that comment.',
      'Set REVIEW_REQUEST_TOKEN to the token of an account with write access, or use fixer.dispatch.',
    )
  }
  const unresolved = Object.entries(bots).flatMap(([name, bot]) =>
    bot && bot.role !== 'advises' && !bot.resolve_fixed ? name : [],
  )
  if (onlyPushes(fixer.comment) && !fixer.dispatch && unresolved.length > 0) {
    yield warning(
      'fixer-threads',
      "Claude's GitHub Action cannot resolve a thread, so a finding that it has fixed still blocks.",
      `Set resolve_fixed: true for ${list(unresolved)} under bots.`,
    )
  }
  const called = mentionsIn(fixer.comment).map((mention) => mention.slice(1))
  for (const name of BOT_NAMES.filter((name) => bots[name]?.role === 'clears')) {
    const { title, handles } = REVIEWERS[name]
    if (![name, ...handles].some((handle) => called.includes(handle))) continue
    yield warning(
      'fixer-clears',
      `${title} is both the fixer and a bot whose role is clears. Once it pushes a fix it is on the author's side, and can no longer clear that pull request.`,
      'Use another agent as the fixer, or give a second bot the role clears.',
    )
  }
}

export function notifyProblems(settings: Settings, failure: NotifyFailure | null): Problem[] {
  const time = digestTime(settings)
  if (Number.isNaN(time) || (time !== null && !hasReceiver(settings))) {
    const problem =
      'The daily digest is not sent. It needs NOTIFY_URL, and a time in NOTIFY_DIGEST_AT.'
    return [error('notify-digest', problem, 'Set both. The time is in UTC, such as 07:00.')]
  }
  if (!hasReceiver(settings)) return []
  const receiver = receiverOf(settings)
  const test = 'then run "clearhead doctor --notify".'
  if ('problem' in receiver)
    return [error('notify-settings', receiver.problem, `Correct the setting, ${test}`)]
  if (!failure) return []
  return [
    warning(
      'notify-failing',
      `The last notification was not delivered, at ${when(failure.at)}. ${failure.problem} Clearhead retries each one for a day.`,
      `Check NOTIFY_URL, NOTIFY_FORMAT and the receiver, ${test}`,
    ),
  ]
}

/** Makes one attempt, and gives the reason if it fails. */
export async function sendTestNotification(services: Services, repo: Repo): Promise<string | null> {
  const { db, now, settings } = services
  const notification = notificationOf(`${repo.id}:${now()}`, {
    event: 'test',
    repo: `${repo.owner}/${repo.name}`,
    number: null,
    title: '',
    text: 'Notifications from Clearhead reach this receiver.',
    url: null,
  })
  const problem = await send(services, notification)
  if (hasReceiver(settings)) await noteDelivery(db, problem, now())
  return problem
}
