/** Why a pull request is in the external lane, or needs a person. Each ends a sentence. */
import { type By, type Coded, wordsFrom } from './coded.ts'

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
