/** After a stack's parent lands, the simulated GitHub merges, conflicts and rebases as the real `git` does. */
import { execFileSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { baseTip, pullDiff } from './state/git.ts'
import { hasConflict, replay } from './state/merging.ts'
import { setUp } from './test-client.ts'

type Edits = Record<string, string | null>
type Method = 'squash' | 'merge' | 'rebase'

const lines = (changed: Record<number, string> = {}) =>
  Array.from({ length: 9 }, (_, index) => `${changed[index] ?? `line ${index}`}\n`).join('')

const START = { 'tax.ts': lines(), 'old.ts': 'old\n' }

/** `fix` is pushed to the parent after the child has branched, and `trunk` to the trunk before the parent lands. */
interface Story {
  parent: Edits
  child: Edits
  fix?: Edits
  trunk?: Edits
  /** What updating the child does after a squash, so that each story is known to show its case. */
  afterSquash: 'clean' | 'conflict' | 'undoes the child'
}

const STORIES: Record<string, Story> = {
  'other files': { parent: { 'a.ts': 'a\n' }, child: { 'b.ts': 'b\n' }, afterSquash: 'clean' },
  'distant lines': {
    parent: { 'tax.ts': lines({ 1: 'parent' }) },
    child: { 'tax.ts': lines({ 1: 'parent', 7: 'child' }) },
    afterSquash: 'clean',
  },
  'the same line': {
    parent: { 'tax.ts': lines({ 1: 'parent' }) },
    child: { 'tax.ts': lines({ 1: 'child' }) },
    afterSquash: 'conflict',
  },
  'the next line': {
    parent: { 'tax.ts': lines({ 1: 'parent' }) },
    child: { 'tax.ts': lines({ 1: 'parent', 2: 'child' }) },
    afterSquash: 'conflict',
  },
  "an edit of the parent's new file": {
    parent: { 'a.ts': lines() },
    child: { 'a.ts': lines({ 4: 'child' }) },
    afterSquash: 'conflict',
  },
  'the deletion of a file that the parent edited': {
    parent: { 'tax.ts': lines({ 1: 'parent' }) },
    child: { 'tax.ts': null },
    afterSquash: 'conflict',
  },
  "the deletion of the parent's new file": {
    parent: { 'a.ts': 'a\n', 'scratch.ts': 'x\n' },
    child: { 'scratch.ts': null, 'b.ts': 'b\n' },
    afterSquash: 'undoes the child',
  },
  'the return of a file that the parent deleted': {
    parent: { 'old.ts': null },
    child: { 'old.ts': 'old\n', 'b.ts': 'b\n' },
    afterSquash: 'undoes the child',
  },
  'the return of a line': {
    parent: { 'tax.ts': lines({ 1: 'parent' }) },
    child: { 'tax.ts': lines({ 7: 'child' }) },
    afterSquash: 'undoes the child',
  },
  "a later fix of the parent's new file": {
    parent: { 'a.ts': lines() },
    fix: { 'a.ts': lines({ 4: 'fixed' }) },
    child: { 'b.ts': 'b\n' },
    afterSquash: 'conflict',
  },
  "the trunk's edit of the child's line": {
    parent: { 'a.ts': 'a\n' },
    trunk: { 'tax.ts': lines({ 1: 'trunk' }) },
    child: { 'tax.ts': lines({ 1: 'child' }) },
    afterSquash: 'conflict',
  },
}

/** Each tree is null after a conflict. The lists are of the files that the pull request shows. */
interface Outcome {
  rebased: Edits | null
  updated: Edits | null
  shownBefore: string[]
  shownAfter: string[] | null
}

function withGit({ parent, child, fix, trunk }: Story, method: Method): Outcome {
  const cwd = mkdtempSync(join(tmpdir(), 'real-git-'))
  onTestFinished(() => rmSync(cwd, { recursive: true }))
  const env = { PATH: process.env.PATH, HOME: cwd, GIT_CONFIG_NOSYSTEM: '1' }
  const identity = ['-c', 'user.name=Alice', '-c', 'user.email=alice@example.com']
  const git = (command: string) =>
    execFileSync('git', [...identity, ...command.split(' ')], {
      cwd,
      env,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trim()
  const commit = (checkout: string, edits?: Edits) => {
    git(`checkout ${checkout}`)
    if (!edits) return
    for (const [path, text] of Object.entries(edits)) {
      if (text === null) rmSync(join(cwd, path))
      else writeFileSync(join(cwd, path), text)
    }
    git('add .')
    git('commit -m change')
  }
  const attempt = (verb: string, args: string) => {
    try {
      git(`${verb} ${args}`)
    } catch (error) {
      if (!String(error.stdout).includes('CONFLICT')) throw error
      git(`${verb} --abort`)
      return null
    }
    const paths = git('ls-files').split('\n')
    return Object.fromEntries(paths.map((path) => [path, readFileSync(join(cwd, path), 'utf8')]))
  }
  const shown = () =>
    git('diff --name-status --no-renames main...child').split('\n').filter(Boolean)

  git('init')
  commit('-b main', START)
  commit('-b parent', parent)
  const fork = git('rev-parse HEAD')
  commit('-b child', child)
  commit('parent', fix)
  commit('main', trunk)
  if (method === 'merge') git('merge --no-ff --no-edit parent')
  // GitHub's rebase always makes new commits, and `-x` makes sure of that here.
  else if (method === 'rebase') git('cherry-pick -x main..parent')
  else {
    git('merge --squash parent')
    git('commit -m squash')
  }
  const shownBefore = shown()
  const rebased = attempt('rebase', `--onto main ${fork} ${git('rev-parse child')}`)
  git('checkout child')
  const updated = attempt('merge', '--no-edit main')
  return { rebased, updated, shownBefore, shownAfter: updated && shown() }
}

async function simulated(story: Story, method: Method): Promise<Outcome> {
  const { repo } = await setUp({ quirks: { conflicts: true } })
  await repo.push({ files: START })
  const parent = await repo.open({ files: story.parent })
  const fork = parent.state.head
  const child = await repo.open({ base: parent.branch, files: story.child })
  if (story.fix) await parent.push({ files: story.fix })
  if (story.trunk) await repo.push({ files: story.trunk })
  await parent.merge('owen', { method })
  await child.retarget('main')

  const { state } = child
  const sources = ({ tree }) =>
    Object.fromEntries([...tree].filter(([path]) => path.endsWith('.ts')))
  const shown = () =>
    pullDiff(state).map(
      ({ status, path }) => `${{ added: 'A', modified: 'M', removed: 'D' }[status]}\t${path}`,
    )
  const shownBefore = shown()
  const range = { base: fork, head: state.head, onto: baseTip(state) }
  const { tip, conflicted } = replay(repo.hub, repo.state, range, state.author)
  const rebased = conflicted ? null : sources(tip)
  if (hasConflict(state)) return { rebased, updated: null, shownBefore, shownAfter: null }
  await child.updateBranch()
  return { rebased, updated: sources(state.head), shownBefore, shownAfter: shown() }
}

function effectOf({ updated, rebased }: Outcome): Story['afterSquash'] {
  if (!updated) return 'conflict'
  return JSON.stringify(updated) === JSON.stringify(rebased) ? 'clean' : 'undoes the child'
}

describe.each<Method>(['squash', 'merge', 'rebase'])('after a %s of the parent', (method) => {
  test.each(Object.entries(STORIES))('a child with %s', async (_, story) => {
    const real = withGit(story, method)
    if (method === 'squash') expect(effectOf(real)).toBe(story.afterSquash)
    expect(await simulated(story, method)).toEqual(real)
  })
})
