import { stringify } from 'yaml'
import type { PolicyFile } from '../../../../github/repo/policy-file.ts'
import { POLICY_PATHS, type Policy } from '../../../../policy/index.ts'
import { count, list } from '../../../../text/words.ts'
import { capital } from '../shared/format.ts'
import { Badge, Facts, Out } from '../shared/parts.tsx'

const RUNGS: Record<Policy['mode'], string> = {
  observe: 'Records decisions, and writes nothing to GitHub.',
  check: 'Also publishes the check, comments and labels.',
  merge: 'Also merges what is cleared.',
}

export function Ladder({ policy: { mode, merge }, judged }: { policy: Policy; judged: number }) {
  const audited = merge.audited_decisions
  return (
    <ol class="ladder" aria-label="Mode">
      {Object.entries(RUNGS).map(([rung, text], index) => (
        <li class="card" aria-current={rung === mode ? 'step' : undefined}>
          <p class="title">
            {index + 1}. {capital(rung)}{' '}
            {rung === mode && <Badge look={['info', 'check']}>Current mode</Badge>}
          </p>
          <p class="muted small">
            {text}
            {rung === 'merge' &&
              judged < audited &&
              ` Not until owners have judged ${count(audited, 'decision')}: ${judged} so far.`}
          </p>
        </li>
      ))}
    </ol>
  )
}

export function PolicyFileNote({
  file,
  editUrl,
  parentUrl,
}: {
  file: PolicyFile | undefined
  editUrl?: string
  parentUrl?: string
}) {
  const path = <code>{file?.path ?? POLICY_PATHS[0]}</code>
  return (
    <p class="muted small source">
      {file === null ? (
        <>{path} is missing, so the defaults apply.</>
      ) : (
        <>It is read from {path} on the default branch.</>
      )}{' '}
      {parentUrl && <Out url={parentUrl}>Open the broken file that it extends</Out>}
      {editUrl && !parentUrl && <Out url={editUrl}>{file === null ? 'Create it' : 'Edit it'}</Out>}
    </p>
  )
}

export function PolicyView({ policy }: { policy: Policy }) {
  const {
    ci,
    body,
    dependabot,
    review,
    external_review: external,
    second_read,
    authority,
    merge,
    labels,
    bots,
  } = policy
  const codes = (items: string[]) =>
    items.length > 0 && items.map((item) => <code class="chip">{item}</code>)
  const description = [
    body.require_agent && 'Needs an Authoring-Agent line.',
    body.require_sections[0] && `Needs the headings ${list(body.require_sections)}.`,
    body.admissions && 'Blocks if it admits a failure.',
  ]
    .filter(Boolean)
    .join(' ')
  const rules =
    merge.rules &&
    (list(
      merge.rules.map(({ name }) => name),
      'or',
    ) ||
      'nothing')
  return (
    <>
      <Facts
        facts={[
          ['Extends', policy.extends],
          [
            'Checks',
            ci.required[0] ? (
              <>{codes(ci.required)} and any that GitHub requires</>
            ) : (
              'Those that GitHub requires, or else all that report'
            ),
          ],
          ['No CI', ci.allow_none && 'Passes'],
          ['Description', description],
          ['Title must be', codes(policy.title.require)],
          ['Title must not', codes(policy.title.block)],
          ['Scopes', codes(policy.scopes.map(({ name }) => name))],
          [
            'Dependabot',
            dependabot.auto[0] && `Its ${list(dependabot.auto)} updates need no review`,
          ],
          [
            'Approvals',
            review.approvals
              ? `${review.approvals} from ${list(review.reviewers ?? ['anyone who can write'], 'or')}`
              : 'None needed',
          ],
          [
            'Bots',
            Object.entries(bots)
              .map(([name, bot]) => `${name} ${bot?.role}`)
              .join(', '),
          ],
          [
            'Findings',
            `Block from ${review.block_at} up, for ${count(review.max_rounds, 'round')}`,
          ],
          [
            'External',
            external.lines ? `From ${count(external.lines, 'line')}` : 'Every pull request',
          ],
          ['Protected', codes(external.paths)],
          ['Labels', codes(labels.block)],
          [
            'Second read',
            second_read.enabled &&
              `From ${Math.round(second_read.min_confidence * 100)}% confidence`,
          ],
          ['Owners', list(authority.owners) || "The repository's admins"],
          ['Own pull requests', authority.allow_author && "An owner's comments count on them"],
          ['Trusted Apps', codes(authority.apps) || 'None'],
          [
            'Outsiders',
            review.outsiders_need_person
              ? "Need a person's approval"
              : 'Need only the usual review',
          ],
          ['CI reporters', codes(ci.reporters)],
          ['Drafts', ci.trust_draft_skips && 'A check that was skipped on the draft passes'],
          [
            'Merging',
            `${capital(merge.method)} after ${merge.settle_seconds} s${rules ? `, if it matches ${rules}` : ''}`,
          ],
          ['Red base', merge.pause_on_red && 'Pauses landing'],
          ['Depends-On', merge.depends_on && 'Is followed'],
          ['Land first', codes(merge.priority_labels)],
          [
            'Train',
            merge.train.enabled &&
              `Runs at once: ${merge.train.parallel}. Each adds up to ${merge.train.batch}`,
          ],
        ]}
      />
      <details class="footnote">
        <summary>Every setting, with defaults</summary>
        <pre class="card">{stringify(policy)}</pre>
      </details>
    </>
  )
}
