/** The file that `triage --receipts` appends to: one line of JSON for each pull request in each run. */
import { appendFileSync, readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { z } from 'zod'
import type { ModelOpinion } from '../../clearance/inputs/facts.ts'
import { jsonOf } from '../../model/settings.ts'
import { messageOf } from '../terminal/exit.ts'
import type { Place } from '../terminal/io.ts'
import type { Triaged } from './triage.ts'

const answered = z.object({
  repo: z.string(),
  number: z.number(),
  head: z.string(),
  second_read: z.object({
    verdict: z.enum(['merge', 'changes', 'close', 'defer']),
    confidence: z.number(),
    reason: z.string(),
  }),
})

export class ReceiptsFile {
  readonly #path: string
  readonly #repo: string
  readonly #opinions = new Map<string, ModelOpinion>()

  constructor(place: Place, file: string, repo: string) {
    this.#path = resolve(place.cwd, file)
    this.#repo = repo
    const text = this.#open(file)
    const lines = text.split('\n').map((line) => line.trim())
    // A line that an interruption cut short still begins as a receipt does.
    const foreign = lines.findIndex((line) => line && !/^\{\s*"/.test(line))
    if (foreign >= 0) {
      throw new Error(`Line ${foreign + 1} of ${file} is not a receipt. Name another file.`)
    }
    if (text && !text.endsWith('\n')) appendFileSync(this.#path, '\n')
    for (const line of lines) {
      const one = answered.safeParse(jsonOf(line)).data
      if (one?.repo.toLowerCase() === repo.toLowerCase())
        this.#opinions.set(`${one.number}:${one.head}`, one.second_read)
    }
  }

  /** What the model said of this head in an earlier run. */
  opinionOn(number: number, head: string): ModelOpinion | undefined {
    return this.#opinions.get(`${number}:${head}`)
  }

  /** The line is on disk when this returns, so an interruption loses nothing. */
  append(pull: Triaged): void {
    const line = { at: new Date().toISOString(), repo: this.#repo, ...pull }
    appendFileSync(this.#path, `${JSON.stringify(line)}\n`)
  }

  #open(file: string): string {
    try {
      appendFileSync(this.#path, '')
      return readFileSync(this.#path, 'utf8')
    } catch (error) {
      throw new Error(`Cannot write ${file}: ${messageOf(error)}`)
    }
  }
}
