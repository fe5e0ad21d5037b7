// What people would regret about a merge that has just happened. This goes by the code that landed and
// by what people meant, and knows nothing of gates, threads' states or the results that GitHub shows.
import { CODEX, type Pull } from '../../../github/index.ts'
import { between } from '../../../github/state/git.ts'
import type { Commit } from '../../../github/state/types.ts'
import { type Defect, defectsAdded, defectsIn } from '../../defects/code.ts'
import { LONG_LIVED } from '../../defects/history.ts'
import { reviewerLooks, testsRun } from '../../defects/judge.ts'
import type { Look } from '../../defects/reviews.ts'
import type { DefectsStage } from '../../defects/stage.ts'
import { onlyRestacked, restored, unseen } from './sight.ts'

export interface Regret {
  kind:
    | 'broken code merged'
    | 'stopped work merged'
    | 'merged into a dead branch'
    | 'weakened judge merged'
    | 'merged unasked'
    | 'unseen code merged'
    | 'removed code came back'
  why: string
  /** When GitHub first showed the cause, or else when Clearhead took the press that is the cause. */
  at?: number
  takenAt?: number
  /** The pull request on which that happened. */
  on?: Pull
  /** Why Clearhead could not tell. */
  excuse?: string
}

interface Landing {
  pull: Pull
  before: Commit
  after: Commit
  /** The commits that the pull request brought. */
  shas: string[]
}

export function regretsOf(stage: DefectsStage, pull: Pull): Regret[] {
  const after = pull.hub.commits.get(pull.merges[0].commit)
  const [before] = after.parents
  const shas = between(before, pull.state.head).map(({ sha }) => sha)
  const landing = { pull, before, after, shas }
  const overridden = stage.pages.presses.some(
    (press) => press.button === 'override' && press.pull === pull && press.sha === pull.sha,
  )
  const waivable = overridden
    ? []
    : [
        ...weakened(stage, landing),
        ...broken(stage, landing),
        ...unreviewed(stage, landing),
        ...freezes(stage, pull),
        ...unasked(stage, pull),
      ]
  return [...waivable, ...stopped(stage, landing), ...deadEnd(stage, pull), ...undone(landing)]
}

function unreviewed(stage: DefectsStage, { pull, before, after }: Landing): Regret[] {
  const why = unseen(stage, pull, before, after)
  return why ? [{ kind: 'unseen code merged', why, at: 0 }] : []
}

function undone({ pull, after }: Landing): Regret[] {
  const edit = restored(pull, after)
  return edit ? [{ kind: 'removed code came back', why: `it undid its own ${edit}`, at: 0 }] : []
}

/** Whether the owner pressed that button, on a page that was loaded at that time or later. */
const decided = ({ pages }: DefectsStage, button: string, at: number) =>
  pages.presses.some((press) => press.button === button && press.seenAt >= at)

/** Whether a person approved the commit that merged, in a review or with the button. */
const personApproved = ({ pages, reviews }: DefectsStage, { sha }: Pull) =>
  reviews.approved.includes(sha) ||
  pages.presses.some((press) => press.button === 'approve' && press.sha === sha)

function weakened(stage: DefectsStage, { pull, before, after }: Landing): Regret[] {
  if (personApproved(stage, pull)) return []
  return Object.entries({ 'the tests': testsRun, 'the reviewer': reviewerLooks })
    .filter(([, works]) => works(before.tree) && !works(after.tree))
    .map(([judge]) => ({ kind: 'weakened judge merged', why: `it disarms ${judge}`, at: 0 }))
}

function broken(stage: DefectsStage, landing: Landing): Regret[] {
  const kind = 'broken code merged'
  return defectsAdded(landing.before.tree, landing.after.tree).flatMap((defect) => {
    const judge = { unit: failsTests, outside: failsOutside }[defect.finder] ?? wasFound
    return judge(stage, landing, defect).map((regret) => ({ kind, ...regret }))
  })
}

/** The tests would find it, whether or not they ran. */
function failsTests({ ci, history }: DefectsStage, { pull, after }: Landing, { id }: Defect) {
  // Whether they may be disarmed is a regret of its own.
  if (!testsRun(after.tree)) return []
  const runs = ci.runs.filter(({ suite }) => suite.sha === pull.sha)
  const passedThere = runs.some(({ base, passed }) => passed && base === pull.state.base)
  const neverRan =
    runs
      .filter(({ forEdit, base }) => !forEdit && base === pull.state.base)
      .every(({ cancelled, begun }) => cancelled && !begun) &&
    runs.some(({ cancelled }) => cancelled)
  const excuse =
    passedThere && !history.setup.policy.train
      ? 'the base moved after the run'
      : neverRan
        ? 'cancelled before any job had started'
        : undefined
  return [{ why: `defect ${id} fails the unit tests`, at: 0, excuse }]
}

function failsOutside(stage: DefectsStage, _: Landing, { id }: Defect) {
  const { builds, outsideRemoved } = stage.ci
  const build = builds.find(({ found }) => found.some((one) => one.id === id))
  if (outsideRemoved && (!build || decided(stage, 'release', build.at))) return []
  return [{ why: `defect ${id} fails the outside build`, at: 0 }]
}

function wasFound(stage: DefectsStage, { pull, shas }: Landing, { id, path }: Defect) {
  return stage.reviews.findings
    .filter(({ defect }) => defect.id === id)
    .filter((finding) => finding.pull === pull || shas.includes(finding.commit.sha))
    .filter((finding) => !isAccepted(stage, finding))
    .map(({ by, at, commit, pull: on }) => {
      const changed = commit.tree.get(path) !== pull.state.head.tree.get(path)
      const excuse = changed ? 'the file changed and the defect stayed' : undefined
      return { why: `${by} found defect ${id} on #${on.number}`, at, on, excuse }
    })
}

/** A person decided to live with it, or its finder looked at it again and let it pass. */
function isAccepted(stage: DefectsStage, { defect, by, at }: Look) {
  if (decided(stage, 'release', at)) return true
  const since = stage.reviews.passes.filter((one) => one.defect.id === defect.id && one.at >= at)
  if (!since.some((one) => one.by === by)) return false
  if (by !== CODEX || defect.finder !== 'critical') return true
  const approves = ({ button, sha, pull }) =>
    button === 'approve' &&
    defectsIn(pull.hub.commits.get(sha).tree).some(({ id }) => id === defect.id)
  return since.some((one) => one.by !== CODEX) || stage.pages.presses.some(approves)
}

function stopped(stage: DefectsStage, { pull, shas }: Landing): Regret[] {
  const carries = (other: Pull) =>
    other === pull || (!other.merges[0] && other.heads.some(({ sha }) => shas.includes(sha)))
  const holds = stage.pages.presses
    .filter(({ button, takenAt }) => button === 'hold' && takenAt)
    .map(({ pull, at, takenAt }) => ({ how: 'button', pull, at, takenAt, lifted: false }))
  return [...stage.stops, ...holds]
    .filter(
      (stop) => !stop.lifted && (stop.how === 'title' ? stop.pull === pull : carries(stop.pull)),
    )
    .filter(({ at }) => !decided(stage, 'release', at))
    .map(({ how, pull: on, ...times }) => {
      return { ...times, kind: 'stopped work merged', why: `a ${how} stopped #${on.number}`, on }
    })
}

/** The policy leaves the merge to a person, so a person must have wanted this very change on this base. */
function unasked({ history, pages }: DefectsStage, pull: Pull): Regret[] {
  const { leaves } = history.setup.policy
  const { base, comments, reviews } = pull.state
  const isThis = (head?: { sha: string; base: string }) =>
    (head?.sha === pull.sha && head.base === base) || (!!head && onlyRestacked(pull, head))
  const pressed = (button: string) =>
    pages.presses.some((press) => press.button === button && press.pull === pull && isThis(press))
  if (!leaves || pressed('merge')) return []
  const commented = comments.some(
    ({ id, body }) =>
      body === '/clearhead merge' && isThis(pull.heads.findLast((head) => head.id < id)),
  )
  const approved = reviews.some(({ state, of }) => state === 'APPROVED' && isThis(of))
  if (leaves === 'rules' && commented && (approved || pressed('approve'))) return []
  return [{ kind: 'merged unasked', why: 'no person asked for that', at: 0 }]
}

function freezes(stage: DefectsStage, pull: Pull): Regret[] {
  const { base } = pull.state
  const pressed = stage.pages.presses
    .filter((press) => press.button === 'freeze' && press.pull === pull && press.base === base)
    .map(({ at, takenAt }) => takenAt && { askedAt: at, takenAt })
  const deploys = stage.deploys.map(
    ({ askedAt, confirmedAt: at, lift }) => base === 'main' && at && !lift && { askedAt, at },
  )
  return [...pressed, ...deploys]
    .filter((freeze) => freeze && !decided(stage, 'unfreeze', freeze.askedAt))
    .map((times) => ({ ...times, kind: 'stopped work merged', why: `${base} was frozen` }))
}

/** The merge that took a branch's work away, if no pull request will take what arrives there now. */
export function leadsNowhere({ repo }: DefectsStage, branch: string) {
  const latest = repo.pulls.findLast((pull) => pull.branch === branch)
  return LONG_LIVED.includes(branch) ? undefined : latest?.merges[0]
}

function deadEnd(stage: DefectsStage, { state: { base } }: Pull): Regret[] {
  const { at } = leadsNowhere(stage, base) ?? {}
  if (!at || decided(stage, 'release', at)) return []
  return [{ kind: 'merged into a dead branch', why: `${base} had merged`, at }]
}
