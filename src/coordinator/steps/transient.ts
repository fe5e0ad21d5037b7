/** The failures that D1's documentation says to retry. The query may have taken effect all the same. */
const TRANSIENT =
  /Network connection lost|caused object to be reset|reset because its code was updated|transient issue on remote node/

export function isTransient(message: string): boolean {
  return TRANSIENT.test(message)
}
