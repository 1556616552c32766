/** One WebSocket, from its opening to its close: its frames, keepalive and idleness. */

import { create, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import {
  ClientFrameSchema,
  type ServerFrame,
  ServerFrameSchema,
} from "../gen/turnfold/v1/socket_pb.js";
import { pause } from "../retries.js";
import { type Dialled, dial, inBackground } from "./runtime.js";

export const DEAD_AFTER_MS = 10_000;
/** How long an opening is worth waiting for, where there is another way. */
export const PATIENCE_MS = 1500;
const PING_AT_TICK = 4;
const DEAD_AT_TICK = 10;
const MAX_OPEN_CALLS = 1000;
const MAX_CALL_ID = 0xffff_ffff;
const MAX_BUFFERED_BYTES = 2 ** 20;

export interface Receiver {
  receive(frame: ServerFrame): void;
  finish(error: ConnectError): void;
}

export class Link {
  /** Whether the server answered before the close. A proxy may upgrade, and then carry nothing. */
  readonly answered: Promise<boolean>;
  state: "opening" | "answering" | "closed" = "opening";
  readonly #calls = new Map<number, Receiver>();
  readonly #ticker: ReturnType<typeof setInterval>;
  #dialled: Dialled | undefined;
  /** Frames that wait for the handshake. The first is a ping, for the server to answer. */
  #unsent: Uint8Array<ArrayBuffer>[] | undefined = [new Uint8Array()];
  #idleTimer: ReturnType<typeof setTimeout> | undefined;
  #settle = (_hasAnswered: boolean) => {};
  #silentTicks = 0;
  #lastId = 0;

  constructor(baseUrl: string, deadAfterMs: number) {
    this.answered = new Promise((resolve) => {
      this.#settle = resolve;
    });
    this.#ticker = inBackground(setInterval(() => this.#tick(), deadAfterMs / DEAD_AT_TICK));
    dial(baseUrl.replace(/^http/i, "ws").replace(/\/?$/, "/turnfold.v1.Socket")).then(
      (dialled) => this.#attach(dialled),
      (failure) => this.#close(`no socket could be opened: ${failure}`),
    );
  }

  get hasRoom(): boolean {
    return this.#calls.size < MAX_OPEN_CALLS;
  }

  /** Gives the call's ID. */
  add(call: Receiver): number {
    do this.#lastId = (this.#lastId % MAX_CALL_ID) + 1;
    while (this.#calls.has(this.#lastId));
    this.#calls.set(this.#lastId, call);
    if (this.#calls.size === 1) this.#holdOrLinger();
    return this.#lastId;
  }

  remove(id: number): void {
    if (this.#calls.delete(id) && !this.#calls.size) this.#holdOrLinger();
  }

  send(frame: MessageInitShape<typeof ClientFrameSchema>): void {
    const bytes = toBinary(ClientFrameSchema, create(ClientFrameSchema, frame));
    if (this.#unsent) this.#unsent.push(bytes);
    else if (this.state !== "closed") this.#dialled?.socket.send(bytes);
  }

  /** Waits until more may be sent, or until the close. */
  async drained(): Promise<void> {
    await this.answered;
    // A WebSocket has no event for it.
    while (this.state !== "closed" && this.#bufferedBytes > MAX_BUFFERED_BYTES) await pause(10);
  }

  get #bufferedBytes(): number {
    return this.#dialled?.socket.bufferedAmount ?? 0;
  }

  #attach(dialled: Dialled): void {
    const { socket } = dialled;
    this.#dialled = dialled;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      for (const bytes of this.#unsent ?? []) socket.send(bytes);
      this.#unsent = undefined;
    };
    socket.onmessage = ({ data }) => this.#receive(data);
    socket.onerror = (event) => this.#close((event as ErrorEvent).message || "the socket failed");
    socket.onclose = ({ code, reason }) => this.#close(reason || `the socket closed with ${code}`);
    if (this.state === "closed") dialled.close();
    else this.#holdOrLinger();
  }

  #receive(data: unknown): void {
    const frame = frameIn(data);
    if (!frame) {
      this.#close("the socket sent something other than a ServerFrame");
      return;
    }
    this.#silentTicks = 0;
    if (this.state === "opening") {
      this.state = "answering";
      this.#settle(true);
      this.#holdOrLinger();
    }
    this.#calls.get(frame.callId)?.receive(frame);
  }

  /** Counts ticks and not time, so that a throttled tab or a blocked loop is no false alarm. */
  #tick(): void {
    if (++this.#silentTicks === PING_AT_TICK) this.send({});
    else if (this.#silentTicks >= DEAD_AT_TICK) this.#close("the socket fell silent");
  }

  #holdOrLinger(): void {
    clearTimeout(this.#idleTimer);
    if (!this.#dialled || this.state === "closed") return;
    const isNeeded = this.#calls.size > 0;
    this.#dialled.hold(isNeeded);
    if (isNeeded) return;
    const lingerMs = Math.max(this.#dialled.lingerMs, this.state === "opening" ? PATIENCE_MS : 0);
    this.#idleTimer = inBackground(setTimeout(() => this.#close("the socket was idle"), lingerMs));
  }

  #close(why: string): void {
    if (this.state === "closed") return;
    this.state = "closed";
    this.#unsent = undefined;
    clearInterval(this.#ticker);
    clearTimeout(this.#idleTimer);
    for (const call of this.#calls.values()) call.finish(new ConnectError(why, Code.Unavailable));
    this.#settle(false);
    this.#dialled?.close();
  }
}

function frameIn(data: unknown): ServerFrame | undefined {
  if (typeof data === "string") return undefined;
  try {
    return fromBinary(ServerFrameSchema, new Uint8Array(data as ArrayBuffer));
  } catch {
    return undefined;
  }
}
