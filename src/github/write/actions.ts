/** The requests that write to a pull request. Only a pass's executor may call them. */

import { CHECK_NAME } from '../../core/inputs/checks.ts'
import type { GitHub, RepoName } from '../client/client.ts'
import { onRefusal } from '../client/errors.ts'

export interface CheckContent {
  /** Never neutral or skipped: GitHub counts those as passing. Null while it is in progress. */
  conclusion: 'success' | 'failure' | 'action_required' | null
  title: string
  summary: string
  url: string | null
}

export interface AsyncMerge {
  status: 'pending' | 'merged' | 'enqueued' | 'failed'
  details?: { uuid?: string; message?: string; sha?: string }
}

export interface CommitMessage {
  commit_title?: string
  commit_message?: string
}

const PULL = '/repos/{owner}/{repo}/pulls/{number}'
const ISSUE = '/repos/{owner}/{repo}/issues/{number}'

export class Actions {
  readonly #github: GitHub
  readonly #name: RepoName
  readonly #pull: RepoName & { number: number }

  constructor(github: GitHub, { owner, repo }: RepoName, number: number) {
    this.#github = github
    this.#name = { owner, repo }
    this.#pull = { owner, repo, number }
  }

  /** Updates the run `id`, or starts a new one. Gives the run's id. */
  async writeCheck(
    sha: string,
    id: number | null,
    { conclusion, title, summary, url }: CheckContent,
  ): Promise<number> {
    const run = {
      ...this.#name,
      ...(conclusion ? { status: 'completed', conclusion } : { status: 'in_progress' }),
      ...(url && { details_url: url }),
      output: { title, summary },
    }
    const written = await (id
      ? this.#github.rest<{ id: number }>('PATCH /repos/{owner}/{repo}/check-runs/{id}', {
          ...run,
          id,
        })
      : this.#github.rest<{ id: number }>('POST /repos/{owner}/{repo}/check-runs', {
          ...run,
          name: CHECK_NAME,
          head_sha: sha,
        }))
    return written.id
  }

  /** Takes the success off a run that a newer one has replaced. */
  async cancelCheck(id: number): Promise<void> {
    const output = { title: 'Replaced', summary: 'A newer run of this check takes its place.' }
    await this.#github
      .text('PATCH /repos/{owner}/{repo}/check-runs/{id}', {
        ...this.#name,
        id,
        conclusion: 'cancelled',
        output,
      })
      .catch(onRefusal(null, 404))
  }

  async comment(body: string): Promise<void> {
    await this.#github.text(`POST ${ISSUE}/comments`, { ...this.#pull, body })
  }

  async dispatchFix(sha: string): Promise<void> {
    await this.#github.text('POST /repos/{owner}/{repo}/dispatches', {
      ...this.#name,
      event_type: 'clearhead-fix',
      client_payload: { number: this.#pull.number, sha },
    })
  }

  async rerunFailedJobs(run: number): Promise<void> {
    const route = 'POST /repos/{owner}/{repo}/actions/runs/{run}/rerun-failed-jobs'
    await this.#github.text(route, { ...this.#name, run })
  }

  async addLabel(label: string): Promise<void> {
    await this.#github.text(`POST ${ISSUE}/labels`, { ...this.#pull, labels: [label] })
  }

  async removeLabel(label: string): Promise<void> {
    await this.#github
      .text(`DELETE ${ISSUE}/labels/{label}`, { ...this.#pull, label })
      .catch(onRefusal(null, 404))
  }

  async requestReviewer(login: string): Promise<void> {
    await this.#github.text(`POST ${PULL}/requested_reviewers`, {
      ...this.#pull,
      reviewers: [login],
    })
  }

  merge(
    sha: string,
    method: string,
    message?: CommitMessage,
  ): Promise<{ merged: boolean; sha: string }> {
    const params = { ...this.#pull, sha, merge_method: method }
    return this.#github.rest(`PUT ${PULL}/merge`, { ...params, ...message })
  }

  /** The only endpoint that merges a pull request in a native stack. */
  mergeAsync(sha: string, method: string, message?: CommitMessage): Promise<AsyncMerge> {
    const params = { ...this.#pull, sha, merge_method: method, merge_action: 'direct_merge' }
    return this.#github.rest(`PUT ${PULL}/merge-async`, { ...params, ...message })
  }

  /** The queue has its own method, and the request fails later if it names one. */
  enqueueAsync(sha: string): Promise<AsyncMerge> {
    const params = { ...this.#pull, sha, merge_action: 'merge_queue' }
    return this.#github.rest(`PUT ${PULL}/merge-async`, params)
  }

  async retarget(base: string): Promise<void> {
    await this.#github.text(`PATCH ${PULL}`, { ...this.#pull, base })
  }

  async updateBranch(sha: string): Promise<void> {
    await this.#github.text(`PUT ${PULL}/update-branch`, { ...this.#pull, expected_head_sha: sha })
  }

  async enqueue(id: string, sha: string): Promise<void> {
    await this.#github.graphql(
      `mutation Enqueue($id: ID!, $sha: GitObjectID!) {
        enqueuePullRequest(input: { pullRequestId: $id, expectedHeadOid: $sha }) { clientMutationId }
      }`,
      { id, sha },
    )
  }

  async resolveThread(id: string): Promise<void> {
    await this.#github.graphql(
      'mutation Resolve($id: ID!) { resolveReviewThread(input: { threadId: $id }) { clientMutationId } }',
      { id },
    )
  }

  async dequeue(id: string): Promise<void> {
    await this.#github.graphql(
      'mutation Dequeue($id: ID!) { dequeuePullRequest(input: { id: $id }) { clientMutationId } }',
      { id },
    )
  }

  /** Gives the number of the pull request that it opened. */
  async revert(id: string, body: string): Promise<number> {
    type Answer = { revertPullRequest: { revertPullRequest: { number: number } } }
    const answer = await this.#github.graphql<Answer>(
      `mutation Revert($id: ID!, $body: String!) {
        revertPullRequest(input: { pullRequestId: $id, body: $body }) { revertPullRequest { number } }
      }`,
      { id, body },
    )
    return answer.revertPullRequest.revertPullRequest.number
  }
}
