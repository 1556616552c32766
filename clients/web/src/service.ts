/** The one client of the service that served this page. */

import { useEffect, useState } from "preact/hooks";
import { Client } from "turnfold-client";

const listeners = new Set<(isConnected: boolean) => void>();
let isConnectedNow = true;

export const client = new Client(new URL(".", location.href).href, {
  connectMs: 30_000,
  onConnection(isConnected) {
    isConnectedNow = isConnected;
    for (const listener of listeners) listener(isConnected);
  },
});

export function useIsConnected(): boolean {
  const [isConnected, setIsConnected] = useState(isConnectedNow);
  useEffect(() => {
    listeners.add(setIsConnected);
    setIsConnected(isConnectedNow);
    return () => void listeners.delete(setIsConnected);
  }, []);
  return isConnected;
}
