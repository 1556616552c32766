/** For a call that the page may have to repeat by itself, after the client has given up. */
export function newRequestId(): string {
  return crypto.getRandomValues(new Uint32Array(5)).join("-");
}
