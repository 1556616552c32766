/** A WebSocket in any runtime, and what keeps a process alive. */

export interface Dialled {
  socket: WebSocket;
  /** How long it may stay open with no call. */
  lingerMs: number;
  /** Says whether the process must stay alive for it. */
  hold(isNeeded: boolean): void;
  close(): void;
}

const LINGER_MS = 15_000;
/** For a socket that keeps its process alive for as long as it is open. */
const BRIEF_LINGER_MS = 100;

const hasOwnSockets = "Deno" in globalThis || "Bun" in globalThis;

export async function dial(url: string): Promise<Dialled> {
  const isNode = "process" in globalThis && !hasOwnSockets;
  // A bundler may have left `ws` out, or put its stub for browsers in its place.
  return isNode ? dialFromNode(url).catch(() => dialNatively(url)) : dialNatively(url);
}

/** Lets a process end while this timer is pending. */
export function inBackground<Timer>(timer: Timer): Timer {
  (timer as { unref?(): void }).unref?.();
  return timer;
}

function dialNatively(url: string): Dialled {
  const socket = new WebSocket(url);
  const holdsProcess = hasOwnSockets || ("process" in globalThis && !("window" in globalThis));
  const lingerMs = holdsProcess ? BRIEF_LINGER_MS : LINGER_MS;
  return { socket, lingerMs, hold() {}, close: () => socket.close() };
}

/** Node 20 has no WebSocket, and a later Node's can be neither unref'd nor cut off. */
async function dialFromNode(url: string): Promise<Dialled> {
  const { default: NodeSocket } = await import("ws");
  let connection: { ref(): void; unref(): void } | undefined;
  let isHeld = true;
  const hold = (isNeeded: boolean) => {
    isHeld = isNeeded;
    if (isNeeded) connection?.ref();
    else connection?.unref();
  };
  const socket = new NodeSocket(url, {
    perMessageDeflate: false,
    finishRequest(request) {
      request.on("socket", (given) => {
        connection = given;
        hold(isHeld);
      });
      request.end();
    },
  });
  return { socket, lingerMs: LINGER_MS, hold, close: () => socket.terminate() };
}
