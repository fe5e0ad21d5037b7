/** Work must not go on before `until`; with null, not until something wakes it. */
export class Paused extends Error {
  readonly until: number | null

  constructor(message: string, until: number | null) {
    super(message)
    this.until = until
  }
}
