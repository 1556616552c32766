/** The clients of the service that served this page. */

import { Client, type Token } from "turnfold-client";
import { Signal } from "./signal";

const url = new URL(".", location.href).href;
// A proxy that asks for a password needs "authorization" for itself.
const tokenHeader = "turnfold-token";

export const connection = new Signal(true);

/** It waits out an outage. That suits reading, and an action that shows as pending meanwhile. */
export const client = new Client(url, {
  connectMs: 30_000,
  tokenHeader,
  onConnection: (isConnected) => connection.set(isConnected),
});

/** It soon gives up, so that nothing is done long after somebody asked for it. */
export const impatientClient = new Client(url, {
  connectMs: 2000,
  retryMs: 2000,
  silenceMs: 8000,
  tokenHeader,
  socket: false,
});

/** A client asks for the token before each try, so with this one no try follows the signal. */
export function untilWithdrawn(token: string | undefined, signal: AbortSignal): Token {
  return () => {
    signal.throwIfAborted();
    return token ?? "";
  };
}
