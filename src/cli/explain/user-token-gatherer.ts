import type { Access } from '../../core/inputs/snapshot.ts'
import type { GitHub } from '../../github/client/client.ts'
import { isRefusal, onRefusal } from '../../github/client/errors.ts'
import { type Page, readPages } from '../../github/client/graphql.ts'
import type { Lookups } from '../../github/client/lookups.ts'
import { Gatherer, type Known } from '../../github/gather/gather.ts'
import { askForMergeability, type LivePull } from '../../github/pull/read.ts'
import type { Pull } from '../local/target.ts'

const REVIEWERS = `query Reviewers($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) {
    reviews(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { author { __typename login } authorCanPushToRepository }
    }
  } }
}`

interface Review {
  author: { __typename: string; login: string } | null
  authorCanPushToRepository: boolean
}

/** Gathers with a person's token. Without push access, GitHub will not tell it anyone's role. */
export class UserTokenGatherer extends Gatherer {
  /** The accounts whose role was refused, and what stood in for it. */
  readonly guessed = new Map<string, { access: Access; from: 'review' | 'nothing' }>()
  /** GitHub refused to show the checks, as it does to a fine-grained token. */
  checksHidden = false
  readonly #github: GitHub
  readonly #pull: Pull
  #reviewers: Promise<Map<string, boolean> | null> | undefined

  constructor(github: GitHub, lookups: Lookups, pull: Pull) {
    super(github, lookups, pull, pull.number)
    this.#github = github
    this.#pull = pull
  }

  override async read(known: Known): Promise<LivePull> {
    try {
      return await super.read(known, { checks: !this.checksHidden })
    } catch (error) {
      const hidden = isRefusal(error, 403) && error.denied.includes('statusCheckRollup')
      if (!hidden || this.checksHidden) throw error
      this.checksHidden = true
      return this.read(known)
    }
  }

  askForMergeability(): Promise<void> {
    return askForMergeability(this.#github, this.#pull, this.#pull.number)
  }

  override async access(login: string): Promise<Access> {
    try {
      return await super.access(login)
    } catch (error) {
      if (!isRefusal(error, 403)) throw error
    }
    this.#reviewers ??= this.#readReviewers().catch(onRefusal(null, 403))
    const canPush = (await this.#reviewers)?.get(login)
    // Taking a stranger for a writer lets their objection show, where the reverse would hide it.
    const access = canPush === false ? 'read' : 'write'
    this.guessed.set(login, { access, from: canPush === undefined ? 'nothing' : 'review' })
    return access
  }

  /** A review says whether its author can push, to anyone who can read it. */
  async #readReviewers(): Promise<Map<string, boolean>> {
    type Answer = { repository: { pullRequest: { reviews: Page<Review> } } }
    const { nodes } = await readPages(async (after) => {
      const { repository } = await this.#github.graphql<Answer>(REVIEWERS, { ...this.#pull, after })
      return repository.pullRequest.reviews
    })
    const reviewers = new Map<string, boolean>()
    for (const { author, authorCanPushToRepository } of nodes) {
      // GraphQL drops an App's "[bot]", and a person may own the bare name.
      if (author?.__typename === 'User')
        reviewers.set(author.login.toLowerCase(), authorCanPushToRepository)
    }
    return reviewers
  }
}
