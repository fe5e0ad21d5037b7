/** The states that a pull request can be in. */

export const STATES = ['escalated', 'blocked', 'waiting', 'cleared', 'merged', 'closed'] as const
export type State = (typeof STATES)[number]
