/** The words of the `body` gate. */
import { list } from '../../../text/words.ts'

type Admission = { admission: string }

export const BODY_MESSAGES = {
  'body-off': () => ({ reason: 'The policy asks nothing of the description.' }),
  'body-complete': () => ({ reason: 'The description has what the policy asks for.' }),
  'body-routine-update': () => ({ reason: 'A routine Dependabot update needs no description.' }),
  'body-admits-failure': ({ admission }: Admission) => ({
    reason: `The description reports a failure: "${admission}"`,
    next: 'Fix the failure, push, and update the description.',
  }),
  'body-admission-removed': ({ admission }: Admission) => ({
    reason: `The description reported a failure on this head, and was then edited: "${admission}"`,
    next: 'Push a fix, or get an approval given after the edit.',
  }),
  'body-lacks-agent': ({ known, namesOther }: { known: string[]; namesOther: boolean }) => ({
    reason: `The description has no Authoring-Agent line${namesOther ? ' that names a known agent' : ''}.`,
    next: `Add a line "Authoring-Agent: NAME" to the description${known[0] ? `, with ${list(known, 'or')}` : ''}.`,
  }),
  'body-lacks-sections': ({ sections }: { sections: string[] }) => {
    const headings = list(sections.map((name) => `"${name}"`))
    return {
      reason: `The description has no section headed ${headings}.`,
      next: `Add ${headings} to the description as a heading.`,
    }
  },
}
