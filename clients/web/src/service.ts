/** The clients of the service that served this page. */

import { Client } from "turnfold-client";
import { Signal } from "./signal";

const url = new URL(".", location.href).href;
// A proxy that asks for a password needs "authorization" for itself.
const tokenHeader = "turnfold-token";

export const connection = new Signal(true);

/** It waits out an outage, which is right for a match in play. */
export const client = new Client(url, {
  connectMs: 30_000,
  tokenHeader,
  onConnection: (isConnected) => connection.set(isConnected),
});

/** It soon gives up, so that no match begins long after somebody asked for it. */
export const impatientClient = new Client(url, {
  connectMs: 2000,
  retryMs: 2000,
  silenceMs: 8000,
  tokenHeader,
  socket: false,
});
