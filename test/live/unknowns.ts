// One probe for each unknown of the simulated GitHub. Each gives whether the statement is true.
import { GitHubError, isRefusal } from '../../src/github/client/errors.ts'
import { readPull } from '../../src/github/pull/read.ts'
import { adviceFor } from '../../src/github/setup/advice.ts'
import type { Unknown } from '../github/state/unknowns.ts'
import { R, type Scratch, Undetermined } from './scratch.ts'

/** A control: without it, the probe's answer would mean nothing. */
function need<T>(value: T, otherwise: string) {
  if (!value) throw new Undetermined(otherwise)
  return value as NonNullable<T>
}

const THREADS = 'reviewThreads(first: 5) { nodes { id isResolved resolvedBy { login } } }'

export const UNKNOWN_PROBES: Record<Unknown, (s: Scratch) => Promise<boolean>> = {
  async rollupNeedsBranch(s) {
    const pull = await s.pull()
    await s.check(pull, 'success')
    await s.mergeState(pull)
    const rollup = async () =>
      (await s.read(pull, 'statusCheckRollup { commit { oid } }')).statusCheckRollup
    need(await rollup(), 'The rollup was null even with the branch.')
    await pull.actions.merge(pull.sha, 'squash')
    await s.user
      .text(`DELETE ${R}/git/refs/heads/{branch}`, { ...s.name, branch: pull.branch })
      .catch((error) => {
        // The repository may delete merged branches by itself.
        if (!isRefusal(error, 404, 422)) throw error
      })
    await s.pause()
    return !(await rollup())
  },

  async blockedHidesBehind(s) {
    const pull = await s.pull()
    await s.commit(pull.base)
    await s.requireCheck(pull.base, 'clearhead', true)
    const run = await s.check(pull, 'success')
    need((await s.mergeState(pull)) === 'BEHIND', 'It was not BEHIND even with a green check.')
    await s.check(pull, 'failure', run)
    return (await s.mergeState(pull)) === 'BLOCKED'
  },

  async codeOwnersUndecided(s) {
    const pull = await s.pull()
    const { login } = await s.user.rest('GET /user')
    await s.commit(pull.base, 'CODEOWNERS', `* @${login}\n`)
    const parameters = {
      require_code_owner_review: true,
      required_approving_review_count: 0,
      dismiss_stale_reviews_on_push: false,
      require_last_push_approval: false,
      required_review_thread_resolution: false,
    }
    await s.protect(pull.base, { type: 'pull_request', parameters })
    await s.commit(pull.branch)
    need((await s.mergeState(pull)) === 'BLOCKED', 'The rule on code owners did not take effect.')
    return (await s.read(pull, 'reviewDecision')).reviewDecision === null
  },

  async lazyMergeability(s) {
    const pull = await s.pull()
    await s.commit(pull.base)
    await s.pause()
    if (await s.poll(async () => (await s.read(pull, 'mergeable')).mergeable !== 'UNKNOWN'))
      return false
    await s.mergeState(pull)
    return true
  },

  async unlistedTimeouts(s) {
    const newest = (filter: object) =>
      s.options.app.asApp().rest('GET /app/hook/deliveries', { per_page: 100, ...filter })
    const timedOut = need(
      (await newest({})).find(({ status_code }) => !status_code),
      "None of the App's last 100 deliveries timed out. Point its webhook at a server of yours that never answers.",
    )
    return !(await newest({ status: 'failure' })).some(({ guid }) => guid === timedOut.guid)
  },

  async nullDeletedLabels(s) {
    const [pull, label] = [await s.pull(), s.uniqueName()]
    await pull.actions.addLabel(label)
    await s.pause()
    await s.user.text(`DELETE ${R}/labels/{label}`, { ...s.name, label })
    await s.pause()
    const fields = `timelineItems(first: 5, itemTypes: [LABELED_EVENT]) {
      nodes { ... on LabeledEvent { label { name } } }
    }`
    const { timelineItems } = await s.read(pull, fields, { optional: ['label'] })
    return timelineItems.nodes.some((event) => !event?.label)
  },

  async forbiddenForks(s) {
    const number = need(
      s.options.forkPull,
      'Open a pull request from a private fork, and pass --fork-pull.',
    )
    need(
      (await s.read({ number }, 'isCrossRepository')).isCrossRepository,
      `#${number} is not from a fork.`,
    )
    return s.read({ number }, 'headRepository { nameWithOwner }').then(
      () => false,
      (error) => isRefusal(error, 403) || Promise.reject(error),
    )
  },

  async stickyGreen(s) {
    const pull = await s.pull()
    await s.requireCheck(pull.base, 'clearhead')
    await s.check(pull, 'success')
    need((await s.mergeState(pull)) !== 'BLOCKED', 'It was BLOCKED even with a green check.')
    await s.check(pull, null)
    return (await s.mergeState(pull)) !== 'BLOCKED'
  },

  async anonymousBotResolver(s) {
    const pull = await s.pull()
    await s.review(pull, 'COMMENT')
    const first = async () => (await s.read(pull, THREADS)).reviewThreads.nodes[0]
    const { id } = need(await s.poll(first), 'The thread was never listed.')
    await s.app.graphql(
      'mutation ResolveProbe($id: ID!) { resolveReviewThread(input: { threadId: $id }) { clientMutationId } }',
      { id },
    )
    need(await s.poll(async () => (await first()).isResolved), 'The thread never read as resolved.')
    return !(await first()).resolvedBy
  },

  async ownDraftsListed(s) {
    const pull = await s.pull()
    await s.review(pull)
    await s.pause()
    return (await s.read(pull, THREADS, { who: s.user })).reviewThreads.nodes.length > 0
  },

  async slowSnapshots(s) {
    const number = need(
      s.options.largePull,
      'Pass --large-pull with a pull request that has hundreds of review threads.',
    )
    try {
      await readPull(s.app, s.name, number)
      return false
    } catch (error) {
      if (!(error instanceof GitHubError) || error.status < 500) throw error
    }
    // If this fails too, smaller pages do not help, and the probe is reported as failed.
    await readPull(s.app, s.name, number, undefined, { size: 25 })
    return true
  },

  async smallCheckIds(s) {
    return (await s.check(await s.pull(), 'success')) < 2 ** 31
  },

  async updateNeedsWorkflows(s) {
    need(!s.permissions.workflows, 'Use an App that lacks the Workflows permission.')
    const pull = await s.pull()
    const workflow =
      'on: workflow_dispatch\njobs:\n  idle:\n    runs-on: ubuntu-latest\n    steps: [run: "true"]\n'
    await s.commit(pull.base, `.github/workflows/${s.uniqueName()}.yml`, workflow)
    await s.mergeState(pull)
    try {
      await pull.actions.updateBranch(pull.sha)
    } catch (error) {
      if (adviceFor(error)?.kind === 'permissions') return true
      throw error
    }
    return !(await s.poll(async () => (await s.read(pull, 'headRefOid')).headRefOid !== pull.sha))
  },
}
