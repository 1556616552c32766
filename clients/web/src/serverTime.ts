/** The service's time. It is counted on a clock that nobody can set, and not on the device's. */

/** How far a Date header may lag behind a clock that is right. */
const DATE_ERROR_MS = 3000;

let originMs = Date.now() - performance.now();

export function serverNowMs(): number {
  return originMs + performance.now();
}

export function setServerTime(nowMs: number): void {
  originMs = nowMs - performance.now();
}

/** Good to a second or two, for until a heartbeat tells the time. */
export async function checkServerTime(): Promise<void> {
  const reply = await fetch("icon.svg", { method: "HEAD", cache: "no-store" }).catch(() => {});
  const nowMs = Date.parse(reply?.headers.get("date") ?? "");
  if (Math.abs(nowMs - serverNowMs()) > DATE_ERROR_MS) setServerTime(nowMs);
}
