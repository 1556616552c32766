/** The service's time. It is counted on a clock that nobody can set, and not on the device's. */

import { useEffect, useState } from "preact/hooks";

/** How far a Date header may lag behind a clock that is right. */
const DATE_ERROR_MS = 3000;

let originMs = Date.now() - performance.now();

function serverNowMs(): number {
  return originMs + performance.now();
}

/** As `serverNowMs`, and it draws the component again at that interval. */
export function useServerNow(everyMs: number): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick((ticks) => ticks + 1), everyMs);
    return () => clearInterval(timer);
  }, []);
  return serverNowMs();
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
