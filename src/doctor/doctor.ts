/** Reads how a repository is set up, for `diagnose` to judge. */

import { teamsOf } from '../core/trust/accounts.ts'
import { onRefusal } from '../github/client/errors.ts'
import { Lookups } from '../github/client/lookups.ts'
import { readActivePolicy, readPolicyFile } from '../github/repo/policy-file.ts'
import { readBranch, readRules, readTeam } from '../github/repo/rules.ts'
import { adviceFor } from '../github/setup/advice.ts'
import { hasReceiver } from '../notify/send.ts'
import { teamsOfScopes } from '../policy/index.ts'
import { messageOf, type Services } from '../services/services.ts'
import { listBases } from '../store/bases.ts'
import { readNotifyFailure } from '../store/cursors.ts'
import { readFlakyChecks } from '../store/flakes.ts'
import type { Repo } from '../store/repos.ts'
import { DAY } from '../util/time.ts'
import { readBotActivity } from './bots.ts'
import { FLAKE_DAYS } from './flakes.ts'
import { tryModel } from './model.ts'
import { readPeople } from './people.ts'
import {
  type Installation,
  type Read,
  type RepoSettings,
  readDeliveries,
  type Setup,
} from './setup.ts'
import { readTrainSetup } from './train/read.ts'

export type { Diagnosis, Problem } from './setup.ts'

/** Leaves room for whatever else the invocation reads. */
const MAX_REQUESTS = 32

export async function readSetup(
  services: Services,
  repo: Repo,
  { askModel = false } = {},
): Promise<Setup> {
  const { app, db, settings, now } = services
  const budget = { left: MAX_REQUESTS }
  const github = app.asInstallation(repo.installationId, budget)
  const name = { owner: repo.owner, repo: repo.name }
  const about = github
    .rest<RepoSettings & { id: number }>('GET /repos/{owner}/{repo}', name)
    .then((shown) => {
      // A name can pass to another repository, whose policy is not for this one's readers.
      if (shown.id === repo.id) return shown
      throw new Error(`${repo.owner}/${repo.name} is now another repository`)
    })
  const file = about.then(() => readPolicyFile(github, name))
  const policy = file.then((found) =>
    readActivePolicy(github, new Lookups(now), name, found, repo.lastValid),
  )
  const more = Promise.all([
    attempt(file),
    attempt(policy.then(({ policy }) => readPeople(github, name, policy))),
    attempt(readDeliveries(app.asApp(budget), repo.installationId)),
    attempt(
      Promise.all([policy, about]).then(([{ policy }, { default_branch: base }]) =>
        policy.merge.train.enabled ? readTrainSetup(github, name, base) : null,
      ),
    ),
  ])
  const [installation, repository, protection, activePolicy, hiddenTeams, botActivity] =
    await Promise.all([
      attempt(app.asApp(budget).rest<Installation>('GET /repos/{owner}/{repo}/installation', name)),
      attempt(about),
      attempt(
        about.then(async ({ default_branch: base }) => {
          const [rules, branch] = await Promise.all([
            readRules(github, name, base),
            readBranch(github, name, base).catch(onRefusal(null, 404)),
          ])
          return { base, rules, branch }
        }),
      ),
      attempt(policy),
      attempt(
        policy.then(async ({ policy }) => {
          const teams = [...new Set([...teamsOf(policy), ...teamsOfScopes(policy.scopes)])]
          const members = await Promise.all(teams.map((team) => readTeam(github, team)))
          return teams.filter((_, i) => !members[i])
        }),
      ),
      attempt(readBotActivity(db, repo.id)),
    ])
  const usesModel = activePolicy.value?.policy.second_read.enabled
  const modelProblem = usesModel ? await tryModel(services, askModel) : null
  const [policyFile, people, deliveries, train] = await more
  const failure = hasReceiver(settings) ? await attempt(readNotifyFailure(db)) : null
  const flakes = readFlakyChecks(db, repo.id, now() - FLAKE_DAYS * DAY)
  const hasTrain = activePolicy.value?.policy.merge.train.enabled
  return {
    oneAtATime: hasTrain ? await attempt(basesWhoseRunsCancel(services, repo.id)) : undefined,
    flakes: await attempt(flakes.then(({ checks }) => checks)),
    notifyFailure: failure?.value,
    policyFile,
    people,
    deliveries,
    modelProblem,
    // An unread policy may have no train, and is reported already.
    train: activePolicy.value && train,
    settings,
    installation,
    repository,
    protection,
    activePolicy,
    hiddenTeams,
    botActivity,
  }
}

/** Each is a call to a Durable Object. */
const MAX_BASES = 10

async function basesWhoseRunsCancel(services: Services, repoId: number): Promise<string[]> {
  const names = (await listBases(services.db, repoId)).slice(0, MAX_BASES)
  const summaries = await Promise.all(
    names.map((name) => services.base({ repoId, name }).describe()),
  )
  return names.filter((_, index) => summaries[index]?.one_at_a_time)
}

function attempt<T>(read: Promise<T>): Promise<Read<T>> {
  return read.then(
    (value) => ({ value }),
    (error) => ({
      failure: messageOf(error) || 'It needs too many requests.',
      advice: adviceFor(error),
    }),
  )
}
