/** Whether Clearhead itself merges a cleared pull request, and why. */
import { count, list, sentence, when } from '../../text/words.ts'
import { type Coded, type Names, wordsFrom } from './coded.ts'

type Numbers = { numbers: number[] }
type Limit = { max: number; actual: number }

/** What a merge rule needs and the pull request lacks. */
export const CONDITIONS = {
  labels: ({ names }: Names) => `the label ${list(names)}`,
  authors: ({ names }: Names) => `the author ${list(names, 'or')}`,
  bases: ({ names }: Names) => `the base ${list(names, 'or')}`,
  updates: ({ names }: Names) => `a ${list(names, 'or')} update that Dependabot alone pushed`,
  lines: ({ max, actual }: Limit) => `at most ${max} lines (it has ${actual})`,
  files: ({ max, actual }: Limit) => `at most ${max} files (it has ${actual})`,
  'known-size': () => 'a size that GitHub states correctly',
  age: ({ minutes, at }: { minutes: number; at: string }) =>
    `a head ${minutes} minutes old (at ${when(at)})`,
}
export type Condition = Coded<typeof CONDITIONS>
const sayCondition = wordsFrom(CONDITIONS)

const pulls = ({ numbers }: Numbers): string => list(numbers.map((number) => `#${number}`))

export const MERGING = {
  'no-rules': () => 'The policy has no merge.rules, so every cleared pull request merges.',
  'rule-matches': ({ rule }: { rule: string }) => `The rule "${rule}" matches.`,
  asked: ({ by }: { by: string }) => `${by} asked for the merge.`,
  'train-cannot-carry': () =>
    'It may change a workflow, and the App lacks Workflows: write, so the train cannot carry it. Merge it on GitHub.',
  overridden: () => 'An owner overrode it.',
  mode: ({ mode }: { mode: string }) => `The mode is ${mode}, so Clearhead merges nothing.`,
  'too-few-judged': ({ judged, needed }: { judged: number; needed: number }) =>
    `Owners have judged ${judged} of the ${count(needed, 'decision')} that merge.audited_decisions asks for.`,
  'no-rule-matches': ({ rules }: { rules: { rule: string; unmet: Condition[] }[] }) =>
    [
      'No rule in merge.rules matches.',
      ...rules.map(({ rule, unmet }) => `"${rule}" needs ${list(unmet.map(sayCondition))}.`),
    ].join(' '),
  'scope-manual': ({ scope }: { scope: string }) =>
    `The scope ${scope} leaves the merge to a person.`,
  'base-is-train': () =>
    "Its base is a branch of Clearhead's merge train, into which Clearhead merges no pull request.",
  'stack-unreadable': () =>
    'It is in a stack that Clearhead cannot read whole, so a person must merge it.',
  'stack-below': (p: Numbers) =>
    `Merging it would also land ${pulls(p)}, below it in its stack. That must merge first.`,
  'head-is-maintainers': (p: Numbers) =>
    `Its head is also the head of ${pulls(p)}, whose check it shows. That one goes first.`,
  'head-shared': (p: Numbers) =>
    `Its head, and so its check, is shared with ${pulls(p)}, which must be cleared or closed first.`,
  dequeued: () =>
    'This head was taken out of the merge queue. Push a fix, or queue it again by hand.',
  refused: ({ message }: { message: string }) => sentence(message),
  'not-read': () => 'Clearhead has not read this pull request yet.',
}

export type MergingReason = Coded<typeof MERGING>
export const sayMerging = wordsFrom(MERGING)
