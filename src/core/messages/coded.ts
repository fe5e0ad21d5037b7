/**
 * Logic says why with a code and its parameters, such as `{ code: 'ci-failed', names, head }`.
 * A catalog maps each code to a function that puts it into words. Nothing reads those words back.
 */

export type Catalog = Record<string, (params: never) => unknown>

/** Any one code of a catalog, with its parameters. */
export type Coded<C extends Catalog> = {
  [Code in keyof C]: { code: Code } & (C[Code] extends (params: infer P) => unknown ? P : never)
}[keyof C]

export function wordsFrom<C extends Catalog>(
  catalog: C,
): (coded: Coded<C>) => ReturnType<C[keyof C]> {
  return (coded) => (catalog[coded.code] as C[keyof C])(coded as never) as ReturnType<C[keyof C]>
}

/** What a gate says: why it has its status, and what to do next. A gate that passes has no next step. */
export interface GateWords {
  reason: string
  next?: string
}

/** In parameters, a commit is its full SHA and a time is an ISO 8601 string. */
export type Head = { head: string }
export type Names = { names: string[] }
export type By = { by: string }

// How advice tells an owner to act: with a comment, or with the button where a comment would be refused.

export type ByButton = { button?: boolean }

const BUTTONS = { release: 'Release', round: 'Add a round', approve: 'Approve' }

/** Completes "An owner can …". */
export function ownerAct({ button }: ByButton, command: keyof typeof BUTTONS, rest = ''): string {
  return button
    ? `use the ${BUTTONS[command]} button on the pull request's Clearhead page`
    : `comment "/clearhead ${command}${rest && ` ${rest}`}"`
}

/** The button works for every owner, even on their own pull request. */
export const PRESS_RELEASE = ownerAct({ button: true }, 'release')
