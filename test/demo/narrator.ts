/** The running account. What it says of Clearhead comes from the Worker's API or GitHub's records. */
import { styleText } from 'node:util'
import type { Status, WatchedPull } from '../harness/pull.ts'

const coloured = process.stdout.isTTY && !process.env.NO_COLOR
const paint = (style, text: string) => (coloured ? styleText(style, text) : text)
export const bold = (text: string) => paint('bold', text)
export const dim = (text: string) => paint('dim', text)
export const short = (sha: string) => sha.slice(0, 7)

const COLOURS = { merged: 'magenta', cleared: 'green', waiting: 'yellow' }

export function heading(pull: WatchedPull, moral: string) {
  console.log(`\n${bold(`#${pull.number} ${pull.state.title}`)}  ${dim(moral)}`)
}

export function say(who: string, what: string) {
  console.log(`  ${who.padEnd(11)}  ${what}`)
}

/** Tells the decision, in the words of the first gate that holds the pull request. */
export function tell({ state, gates }: Status) {
  const gate =
    gates.find(({ status }) => status === 'fail') ?? gates.find(({ status }) => status === 'wait')
  say('Clearhead', `${paint(COLOURS[state] ?? 'red', state)} at ${gate?.id}: ${gate?.reason}`)
  if (gate?.id !== 'settle') say('', dim(`→ ${gate?.next}`))
}

export async function tellMerge(pull: WatchedPull) {
  await pull.until('merged')
  for (const { sha, method } of pull.merges) {
    say('Clearhead', `${paint('magenta', 'merged')} by ${method}, pinned to ${short(sha)}.`)
  }
}
