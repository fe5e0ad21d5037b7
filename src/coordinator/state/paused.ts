/** Ends a pass that must not be retried before `until`. With null, only a wake starts the next. */
export class Paused extends Error {
  readonly until: number | null

  constructor(message: string, until: number | null) {
    super(message)
    this.until = until
  }
}
