/** What an event about one pull request says that GitHub may later forget or rewrite. Pure. */

import { type Account, isApp } from '../core/inputs/account.ts'
import {
  descriptionFact,
  type Fact,
  headFact,
  postFact,
  worthKeeping,
} from '../core/inputs/facts.ts'
import { CHANGES, labelFact } from '../core/inputs/labels.ts'
import { postKey, type ReviewState } from '../core/inputs/snapshot.ts'
import { saysAnything } from '../core/intake/new-facts.ts'
import { slim } from '../github/pull/history.ts'
import { readPost } from '../github/pull/posts.ts'
import type { Wake } from '../services/wake.ts'
import * as payloads from './payloads.ts'

export type PullEvent = Omit<Wake, 'address'>

interface Delivery {
  action: string | undefined
  sender: Account
  payload: unknown
  now: number
}

/** These change nothing that a gate reads. */
const IDLE = /^(assigned|unassigned|(de)?milestoned|(un)?locked|auto_merge_\w+)$/

export const PULL_EVENTS: Record<string, (delivery: Delivery) => PullEvent | null> = {
  pull_request({ action, sender, payload }) {
    const {
      pull_request: pull,
      before,
      after,
      changes,
      label,
    } = payloads.pullRequest.parse(payload)
    const { number, body, updated_at: at } = pull
    const base = pull.base.ref
    if (IDLE.test(action ?? '')) return null
    if (action === 'labeled' || action === 'unlabeled') {
      const kind = CHANGES[action]
      const facts = label
        ? [labelFact(label.node_id, { kind, label: label.name, by: sender, at })]
        : []
      return { number, sender: sender.login, facts }
    }

    const facts: Fact[] = []
    if (action === 'opened') {
      const version = descriptionFact(body, pull.created_at, sender)
      facts.push(
        headFact({
          sha: pull.head.sha,
          before: null,
          at,
          source: 'webhook',
          by: null,
          opening: true,
        }),
        { kind: 'base', key: `base:${at}:${base}`, at, base },
        ...(saysAnything(version) ? [version] : []),
      )
    }
    if (action === 'synchronize') {
      facts.push(
        headFact({
          sha: after ?? pull.head.sha,
          before: before ?? null,
          at,
          source: 'webhook',
          by: sender,
        }),
      )
    }
    if (changes?.base) {
      const { from } = changes.base.ref
      facts.push({ kind: 'base', key: `base:${at}:${base}:${from}`, at, base, from })
    }
    if (changes?.body) facts.push(descriptionFact(body, at, sender))
    const fork = pull.head.repo?.id !== pull.base.repo?.id
    const guest = fork && sender.id === pull.user?.id && !isMember(pull)
    const by = { login: sender.login, posted: false, guest }
    // A review request changes only whose inbox has the pull request.
    return action?.startsWith('review_request')
      ? { number, by, quiet: true }
      : { number, facts, by }
  },

  pull_request_review(delivery) {
    const { review, pull_request, changes } = payloads.review.parse(delivery.payload)
    const { number, updated_at } = pull_request
    const state = review.state.toLowerCase()
    if (!review.submitted_at || state === 'pending') return null
    if (delivery.action === 'dismissed') return { number }
    if (delivery.action === 'edited' && !changes?.body)
      return { number, by: poster(delivery, review) }
    const post = {
      ...common(review),
      kind: 'review',
      at: review.submitted_at,
      state: state as ReviewState,
      commit: review.commit_id ?? undefined,
    } as const
    const facts = postFacts(delivery, post, review.body, updated_at, changes?.body?.from)
    return { number, facts, fresh: state === 'approved', by: poster(delivery, review) }
  },

  pull_request_review_comment(delivery) {
    const { comment, pull_request, changes } = payloads.reviewComment.parse(delivery.payload)
    const post = {
      ...common(comment),
      kind: comment.in_reply_to_id ? 'reply' : 'inline',
      at: comment.created_at,
      commit: comment.original_commit_id,
      review: comment.pull_request_review_id ?? undefined,
      thread: comment.in_reply_to_id ?? comment.id,
      path: comment.path,
    } as const
    const facts = postFacts(delivery, post, comment.body, comment.updated_at, changes?.body?.from)
    return { number: pull_request.number, facts, by: poster(delivery, comment) }
  },

  pull_request_review_thread({ action, sender, payload, now }) {
    const { thread, pull_request, updated_at } = payloads.reviewThread.parse(payload)
    const { number } = pull_request
    const [first] = thread.comments
    const by = { login: sender.login, posted: false }
    if (!first) return { number, by }
    const [id, at] = [first.in_reply_to_id ?? first.id, updated_at ?? now - (now % 1000)]
    const key = `${id}:${sender.id}:${at}`
    const dated = updated_at ? true : undefined
    const fact: Fact =
      action === 'resolved'
        ? { kind: 'resolution', key: `resolution:${key}`, at, thread: id, by: sender, dated }
        : { kind: 'reopening', key: `reopening:${key}`, at, thread: id, sha: pull_request.head.sha }
    return { number, by, facts: [fact] }
  },

  issue_comment(delivery) {
    const { issue, comment, changes } = payloads.issueComment.parse(delivery.payload)
    if (!issue.pull_request) return null
    const post = { ...common(comment), kind: 'comment', at: comment.created_at } as const
    const facts = postFacts(delivery, post, comment.body, comment.updated_at, changes?.body?.from)
    const { sender } = delivery
    // No gate reads a person's plain comment. A bot's may be one that the status points to.
    const plain =
      facts.every(({ kind }) => kind === 'deletion') &&
      (facts.length === 0 || comment.created_at === comment.updated_at)
    if (plain && !isApp(sender)) return null
    return {
      number: issue.number,
      facts,
      sender: sender.login,
      by: poster(delivery, comment),
      quiet: plain,
    }
  },
}

type Association = { author_association?: string }

function isMember({ author_association }: Association): boolean {
  return ['OWNER', 'MEMBER', 'COLLABORATOR'].includes(author_association ?? '')
}

function poster({ sender }: Delivery, post: Association): PullEvent['by'] {
  return { login: sender.login, posted: true, member: isMember(post) }
}

function common(raw: { id: number; user?: Account | null; html_url?: string }): {
  id: number
  author: Account
  url?: string
} {
  return { id: raw.id, author: slim(raw.user), url: raw.html_url }
}

function postFacts(
  { action, sender, now }: Delivery,
  unread: Parameters<typeof readPost>[0],
  body: string,
  updatedAt: number,
  prior: string | undefined,
): Fact[] {
  const kept = (text: string, via: 'webhook' | 'prior'): Fact[] => {
    const post = readPost(unread, text)
    return worthKeeping(post) ? [postFact(post, via)] : []
  }
  if (action === 'deleted') {
    const [post, before] = [postKey(unread), kept(body, 'prior')]
    return [
      ...before,
      { kind: 'deletion', key: `deletion:${post}`, at: updatedAt, post, by: sender, seenAt: now },
    ]
  }
  if (action !== 'edited') return kept(body, 'webhook')
  const edited = readPost({ ...unread, edited: { at: updatedAt, by: sender } }, body)
  const before = prior === undefined ? [] : kept(prior, 'prior')
  return before[0] || worthKeeping(edited) ? [...before, postFact(edited, 'webhook')] : []
}
