export interface Received {
  stored: boolean
  /** Work that may go on after the answer, since the sweep would also do it. */
  afterwards?: () => Promise<void>
}
