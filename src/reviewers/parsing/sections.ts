/** Reads the titled sections in which a bot lists findings inside one review or comment. */
import type { Severity, StatedFinding } from '../types.ts'
import { plain, stated } from './reading.ts'

export interface Section {
  /** The section's title, such as `Nitpick comments (2)`. */
  title: string
  count: number
  lines: string[]
}

/** Splits out the parts whose heading, bold title or `<summary>` matches `title`, each up to its `</details>`. */
export function splitSections(lines: readonly string[], title: RegExp) {
  const sections: Section[] = []
  const rest: string[] = []
  let open: { lines: string[]; depth: number } | null = null
  let depth = 0
  for (const line of lines) {
    depth += line.match(/<details\b/g)?.length ?? 0
    const heading = /^#|<summary>|^\*\*[^*]+\*\*$/.test(line)
      ? plain(line).replace(/^[^a-z\d]+/i, '')
      : ''
    if (title.test(heading)) {
      open = { lines: [], depth }
      const count = Number(/(?:\(|: )(\d+)/.exec(heading)?.[1] ?? 0)
      sections.push({ title: heading, count, lines: open.lines })
    } else {
      const owner = open?.lines ?? rest
      owner.push(line)
    }
    depth -= line.match(/<\/details>/g)?.length ?? 0
    if (open && depth < open.depth) open = null
  }
  return { sections, rest }
}

/** When a section counts more findings than could be read, its title stands in for the others. */
export function accountFor(
  section: Section,
  findings: StatedFinding[],
  severity: Severity | null,
): StatedFinding[] {
  return findings.length < section.count ? [...findings, stated(severity, section.title)] : findings
}
