/** The only branches that Clearhead creates, and so the only ones that it deletes. */
export type OwnBranch = `clearhead/${'train' | 'scratch'}/${string}/${number}`

export function trainBranch(base: string, batch: number): OwnBranch {
  return `clearhead/train/${base}/${batch}`
}

export function scratchBranch(base: string, batch: number): OwnBranch {
  return `clearhead/scratch/${base}/${batch}`
}

/** The base that a train's branch belongs to, or null for any other branch. */
export function baseOfTrain(branch: string): string | null {
  return /^clearhead\/train\/(.+)\/\d+$/.exec(branch)?.[1] ?? null
}
