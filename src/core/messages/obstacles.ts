/** Names each kind of obstacle, as a noun phrase that fits "Released …" or "Still standing: …". */
import { list, short } from '../../text/words.ts'
import { type By, type Coded, wordsFrom } from './coded.ts'

type Label = By & { label: string }
type Finding = By & { title: string }

const applied = ({ label, by }: Label): string => `${label}, which ${by} applied`
const changes = ({ by }: By): string => `${by}'s request for changes`
const finding = ({ by, title }: Finding): string => `${by}'s finding "${title}"`

export const OBSTACLES = {
  hold: ({ by, reason }: By & { reason: string }) =>
    `${by}'s hold${reason ? ` ("${reason}")` : ''}`,
  judgement: ({ by, call, sha }: By & { call: string; sha: string }) =>
    `${by}'s judgement "${call}" of ${short(sha)}`,
  label: (p: Label) => `the label ${applied(p)}`,
  'label-removed': (p: Label & { remover: string }) => `${applied(p)} and ${p.remover} removed`,
  'label-renamed': (p: Label & { name: string }) =>
    `${applied(p)} and someone renamed to ${p.name}`,
  'label-gone': (p: Label) => `${applied(p)} and GitHub no longer shows`,
  changes,
  'changes-dismissed': (p: By & { dismisser: string | null }) =>
    `${changes(p)}, which ${p.dismisser ?? 'someone'} dismissed`,
  'changes-withdrawn-on-order': (p: By) => `${changes(p)}, which it was told to withdraw`,
  'changes-orphaned': (p: By) => `${changes(p)}, whose source no longer reviews here`,
  finding: ({ by, severity, title }: Finding & { severity: string }) =>
    `${by}'s ${severity} finding "${title}"`,
  'finding-edited': (p: Finding) => `${finding(p)}, which was edited`,
  'finding-deleted': (p: Finding) => `${finding(p)}, which was deleted`,
  'finding-resolved-unpushed': (p: Finding) => `${finding(p)}, which was resolved without a fix`,
  'finding-resolved-by-other': (p: Finding & { resolver: string | null }) =>
    `${finding(p)}, which was resolved by ${p.resolver ?? 'an unknown account'}`,
  'finding-orphaned': (p: Finding) => `${finding(p)}, whose source no longer reviews here`,
  admission: ({ admission }: { admission: string }) =>
    `the failure that the description reported ("${admission}")`,
  'disagreement-over-path': ({ path }: { path: string }) => `the disagreement over ${path}`,
  'disagreement-over-head': ({ sha }: { sha: string }) => `the disagreement over ${short(sha)}`,
  round: ({ sha }: { sha: string }) => `the review round of ${short(sha)}`,
  'missing-check': ({ name }: { name: string }) => `the wait for ${name}`,
  'checks-unread': ({ sha }: { sha: string }) => `the unread checks of ${short(sha)}`,
  'second-read': () => "the second read's objection",
  'earlier-unread': ({ number }: { number: number }) => `the wait for #${number}`,
  'finished-base': ({ base }: { base: string }) => `the stop on merging into ${base}`,
  'earlier-unknown': () => 'obstacles that Clearhead could not read or list',
}

/** `from` is the pull request that it was inherited from. */
export type ObstacleName = Coded<typeof OBSTACLES> & { from?: number }

export function sayObstacle(name: ObstacleName): string {
  return wordsFrom(OBSTACLES)(name) + (name.from ? `, from #${name.from}` : '')
}

export function sayObstacles(names: ObstacleName[]): string {
  return list([...new Set(names.map(sayObstacle))])
}
