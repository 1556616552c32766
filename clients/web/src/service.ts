/** The one client of the service that served this page. */

import { useEffect, useState } from "preact/hooks";
import { Client } from "turnfold-client";

/** How far a Date header may lag behind a clock that is right. */
const DATE_ERROR_MS = 3000;

const listeners = new Set<(isConnected: boolean) => void>();
let isConnectedNow = true;

export const client = new Client(new URL(".", location.href).href, {
  connectMs: 30_000,
  // A proxy that asks for a password needs "authorization" for itself.
  tokenHeader: "turnfold-token",
  onConnection(isConnected) {
    isConnectedNow = isConnected;
    for (const listener of listeners) listener(isConnected);
  },
});

/** The service's clock less this device's, to a second or two. Undefined if none shows. */
export async function roughSkewMs(): Promise<number | undefined> {
  const reply = await fetch("icon.svg", { method: "HEAD", cache: "no-store" }).catch(() => {});
  const skewMs = Date.parse(reply?.headers.get("date") ?? "") - Date.now();
  return Math.abs(skewMs) > DATE_ERROR_MS ? skewMs : undefined;
}

export function useIsConnected(): boolean {
  const [isConnected, setIsConnected] = useState(isConnectedNow);
  useEffect(() => {
    listeners.add(setIsConnected);
    setIsConnected(isConnectedNow);
    return () => void listeners.delete(setIsConnected);
  }, []);
  return isConnected;
}
