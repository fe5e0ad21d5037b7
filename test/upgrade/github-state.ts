/** Loads a saved simulated GitHub into today's simulator, whose state may have gained fields. */
import { createWorld } from '../github/index.ts'

/** A repository with one pull request, as today's simulator makes them. */
async function blankState(host) {
  const world = createWorld({ ...host, inspect: undefined, deliver: () => ({ status: 202 }) })
  const repo = await world.repo()
  const pull = await repo.open()
  return { repo: repo.state, pull: pull.state, installation: repo.installation }
}

function fillIn(saved: object, defaults: object) {
  for (const key of Object.keys(defaults)) {
    if (!(key in saved)) saved[key] = structuredClone(defaults[key])
  }
}

/**
 * Every saved id is kept, and the counter goes on from where it was. A new field of the hub, an
 * installation, a repository, its quirks or a pull request starts as it does in a blank one. A
 * field that needs more than that, such as one derived from older fields, is filled in here.
 */
export async function loadGitHub(hub, saved) {
  const blank = await blankState(hub.host)
  Object.assign(hub, saved)
  for (const installation of hub.installations) {
    installation.faults = new blank.installation.faults.constructor(hub.host)
    fillIn(installation, blank.installation)
  }
  for (const repo of hub.repos) {
    fillIn(repo, blank.repo)
    fillIn(repo.quirks, blank.repo.quirks)
    for (const pull of repo.pulls) fillIn(pull, blank.pull)
    for (const suite of repo.suites) {
      const runs = repo.checkRuns.filter((run) => run.suite === suite)
      const times = runs.flatMap(({ startedAt, completedAt }) => [
        startedAt,
        completedAt ?? startedAt,
      ])
      fillIn(suite, { createdAt: Math.min(...times), updatedAt: Math.max(...times) })
    }
  }
}
