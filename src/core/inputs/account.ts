/** Identifies GitHub accounts, and tells people, Apps and deleted accounts apart. */

/** `login` is in REST spelling: an App's ends in `[bot]`, which no person's can. */
export interface Account {
  id: number
  login: string
}

/** A deleted account, or an actor that GitHub does not name. */
export const GHOST: Account = { id: 0, login: 'ghost' }

export function isApp(account: Account): boolean {
  return account.login.endsWith('[bot]')
}

export function isGhost(account: Account): boolean {
  return account.id === GHOST.id && !isApp(account)
}
