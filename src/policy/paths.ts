/** The paths at which a policy file may be. The first one that exists is used. */
export const POLICY_PATHS = ['.github/clearhead.yml', '.github/clearhead.yaml'] as const

export function isPolicyPath(path: string): boolean {
  return POLICY_PATHS.some((known) => known === path.toLowerCase())
}
