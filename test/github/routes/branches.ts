import { apiUrl, commitJson, webUrl } from '../shapes/repos.ts'
import { fullName, Refusal } from '../state/hub.ts'
import { rulesFor } from '../state/rules.ts'
import type { Rules } from '../state/types.ts'
import { paged, R, reply, repoOf, router } from './context.ts'

function ruleList(rules: Rules) {
  const list: { type: string; parameters?: object }[] = []
  if (!rules.deletable) list.push({ type: 'deletion' })
  if (rules.restrictCreations) list.push({ type: 'creation' })
  if (rules.restrictPushes) list.push({ type: 'update' })
  if (rules.required.length > 0) {
    const parameters = {
      strict_required_status_checks_policy: Boolean(rules.strict),
      required_status_checks: rules.required.map(({ name, appId }) => ({
        context: name,
        integration_id: appId,
      })),
    }
    list.push({ type: 'required_status_checks', parameters })
  }
  const { approvals, codeOwners, dismissStale, resolveThreads, methods } = rules
  if (approvals || codeOwners || dismissStale || resolveThreads || methods) {
    const parameters = {
      required_approving_review_count: approvals ?? 0,
      require_code_owner_review: Boolean(codeOwners),
      dismiss_stale_reviews_on_push: Boolean(dismissStale),
      required_review_thread_resolution: Boolean(resolveThreads),
      require_last_push_approval: false,
      allowed_merge_methods: methods ?? ['merge', 'squash', 'rebase'],
    }
    list.push({ type: 'pull_request', parameters })
  }
  if (rules.queue) {
    const parameters = {
      grouping_strategy: rules.queue,
      merge_method: 'SQUASH',
      check_response_timeout_minutes: 60,
      max_entries_to_build: 100,
      max_entries_to_merge: 100,
      min_entries_to_merge: 1,
      min_entries_to_merge_wait_minutes: 0,
    }
    list.push({ type: 'merge_queue', parameters })
  }
  return list
}

export const branches = router()
  .get(`${R}/rules/branches/:branch{.+}`, (c) => {
    const { repo } = repoOf(c, 'metadata:read')
    if (repo.quirks.freePlan) {
      throw new Refusal(
        403,
        'Upgrade to GitHub Pro or make this repository public to enable this feature.',
      )
    }
    const source = { ruleset_source_type: 'Repository', ruleset_source: fullName(repo) }
    const active = rulesFor(repo, c.req.param('branch'))
      .filter(({ kind }) => kind === 'ruleset')
      .flatMap((set) => ruleList(set).map((rule) => ({ ...rule, ...source, ruleset_id: set.id })))
    return paged(c, active, (page) => page)
  })
  .get(`${R}/branches/:branch{.+}`, (c) => {
    const { repo } = repoOf(c, 'contents:read')
    const name = c.req.param('branch')
    const tip = repo.branches.get(name)
    if (!tip) throw new Refusal(404, 'Branch not found')
    const rules = rulesFor(repo, name)
    const classic = rules.find(({ kind }) => kind === 'classic')
    const required = classic?.required ?? []
    const self = `${apiUrl(repo)}/branches/${name}`
    return reply(c, {
      name,
      commit: commitJson(repo, tip),
      _links: { self, html: `${webUrl(repo)}/tree/${name}` },
      protected: rules.length > 0,
      // Without Administration, this is all that shows of classic protection: not even `strict`.
      protection: {
        enabled: Boolean(classic),
        required_status_checks: {
          enforcement_level: required.length > 0 ? 'everyone' : 'off',
          contexts: required.map((check) => check.name),
          checks: required.map((check) => ({ context: check.name, app_id: check.appId ?? null })),
        },
      },
      protection_url: `${self}/protection`,
    })
  })
