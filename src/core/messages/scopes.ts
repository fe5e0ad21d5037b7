/** Why a scope matched, and what it does to the pull request. Each phrase is part of a sentence. */
import { count, list, verb } from '../../text/words.ts'
import { type By, type Coded, type Names, wordsFrom } from './coded.ts'

type Label = { label: string }
type Lines = { lines: number }

export const SCOPE_MATCHES = {
  always: () => 'it has no conditions',
  path: ({ path }: { path: string }) => `${path} is changed`,
  'only-paths': ({ path, others }: { path: string; others: number }) =>
    others > 0
      ? `only its paths are changed: ${path} and ${others} more`
      : `only ${path} is changed`,
  'files-incomplete': () => "GitHub's list of the changed files is incomplete",
  base: ({ base }: { base: string }) => `the base branch is ${base}`,
  author: ({ author }: { author: string }) => `the author is ${author}`,
  'author-unknown': () => 'Clearhead cannot tell whether the author is one of its authors',
  label: ({ label }: Label) => `the label ${label} is present`,
  'label-kept': ({ label }: Label) =>
    `the label ${label} was applied, and nobody with the right to do so has removed it`,
  'label-inherited': ({ label, number }: Label & { number: number }) =>
    `the label ${label} stood on #${number}, which closed with the same work`,
  title: () => 'the title matches',
  lines: ({ lines }: Lines) => `${count(lines, 'line')} ${lines === 1 ? 'is' : 'are'} changed`,
}

/** Why a waiver or an `unless` that seems to fit does not apply. */
export const SCOPE_DOUBTS = {
  'files-incomplete': SCOPE_MATCHES['files-incomplete'],
  'author-unknown': SCOPE_MATCHES['author-unknown'],
  'label-absent': ({ label }: Label) => `the label ${label} is gone`,
  'label-unvouched': ({ label }: Label) =>
    `nobody with write access outside the author's side has applied ${label} since the last push`,
  'foreign-push': ({ by }: { by: string }) => `${by} pushed to the branch`,
  'pusher-unknown': () => 'GitHub has not said who made every push',
  retargeted: () => 'someone other than the author changed the base branch, or it was force-pushed',
  'parent-protects': ({ path }: { path: string }) => `the parent policy protects ${path}`,
  excepted: () => 'its "unless" may hold',
}

export type ScopeMatch = Coded<typeof SCOPE_MATCHES>
export type ScopeDoubt = Coded<typeof SCOPE_DOUBTS>
export const sayScopeMatch = wordsFrom(SCOPE_MATCHES)
const sayDoubt = wordsFrom(SCOPE_DOUBTS)

export const SCOPE_EFFECTS = {
  approvals: ({ needed }: { needed: number }) => `Needs ${count(needed, 'approval')}.`,
  from: ({ needed, names }: Names & { needed: number }) =>
    `Needs ${count(needed, 'approval')} from ${list(names, 'or')}.`,
  checks: ({ names }: Names) => `Needs the ${verb(names, 'check', 'checks')} ${list(names)}.`,
  person: () => "Needs a person's approval.",
  'manual-merge': () => 'Must be merged by hand.',
  'not-excepted': ({ scopeDoubt }: { scopeDoubt: ScopeDoubt }) =>
    `Its "unless" does not apply, because ${sayDoubt(scopeDoubt)}.`,
  waives: ({ names }: Names) => `Waives ${list(names)}.`,
  'waives-nothing': ({ scopeDoubt }: { scopeDoubt: ScopeDoubt }) =>
    `Waives nothing, because ${sayDoubt(scopeDoubt)}.`,
  method: ({ method }: { method: string }) => `Sets the merge method to ${method}.`,
  'method-unused': ({ scope }: { scope: string }) =>
    `The earlier scope ${scope} sets the merge method.`,
}

export type ScopeEffect = Coded<typeof SCOPE_EFFECTS>
export const sayScopeEffect = wordsFrom(SCOPE_EFFECTS)

// Why a pull request is in the external lane, or needs a person. Each ends a sentence.

export const CAUSES = {
  'label-applied': ({ by, label }: By & { label: string }) => `${by} applied ${label}`,
  'label-present': ({ label }: { label: string }) => `it carries ${label}`,
  'files-incomplete': ({ listed, counted }: { listed: number; counted: number }) =>
    listed < counted
      ? `GitHub lists only ${listed} of its ${counted} files`
      : `GitHub counts ${counted} files, but lists ${listed}`,
  'policy-file': () => 'it changes the policy file',
  'policy-file-hidden': () => 'its file list is incomplete and may hide the policy file',
  'protected-path': ({ path }: { path: string }) => `it changes the protected path ${path}`,
  size: ({ lines, threshold }: { lines: number; threshold: number }) =>
    threshold === 0
      ? 'the policy asks for an independent review of every pull request'
      : `it changes ${lines} lines, and ${threshold} or more need an independent review`,
  scope: ({ scope }: { scope: string }) => `the scope ${scope} asks for one`,
  'outsider-author': ({ author }: { author: string }) =>
    `its author, ${author}, has no write access`,
}

export type Cause = Coded<typeof CAUSES>
export const sayCause = wordsFrom(CAUSES)
