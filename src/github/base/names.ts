/** The only branches that Clearhead creates, and so the only ones that it deletes. */
export type OwnBranch = `clearhead/${'train' | 'scratch'}/${string}/${number}`

export function trainBranch(base: string, run: number): OwnBranch {
  return `clearhead/train/${base}/${run}`
}

export function scratchBranch(base: string, run: number): OwnBranch {
  return `clearhead/scratch/${base}/${run}`
}

/** The base that a train's branch belongs to, or null for any other branch. */
export function baseOfTrain(branch: string): string | null {
  return /^clearhead\/train\/(.+)\/\d+$/.exec(branch)?.[1] ?? null
}
