/** One call on the socket: its requests, its queue of responses, and its end. */

import type { MessageInitShape } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import { rejection } from "../errors.js";
import type { ClientFrameSchema, ServerFrame } from "../gen/turnfold/v1/socket_pb.js";
import type { Link, Receiver } from "./link.js";

/** The most responses of one stream that wait for its reader. */
const WINDOW = 32;
/** The server's limits. Far past them, it would close the socket under every other call. */
const MAX_REQUEST_BYTES = 65_536;
const MAX_TOKEN_LENGTH = 8000;
const MAX_TIMER_MS = 2 ** 31 - 1;

export class Call implements Receiver {
  readonly #id: number;
  readonly #responses: Uint8Array[] = [];
  readonly #timer?: ReturnType<typeof setTimeout>;
  #opening?: MessageInitShape<typeof ClientFrameSchema>;
  #end?: { error?: ConnectError };
  #taken = 0;
  #wake = () => {};

  constructor(
    private readonly link: Link,
    method: string,
    token: string,
    private readonly signal?: AbortSignal,
    timeoutMs?: number,
  ) {
    if (token.length > MAX_TOKEN_LENGTH) {
      const message = `a token is at most ${MAX_TOKEN_LENGTH} characters`;
      throw rejection(Code.Unauthenticated, "WRONG_TOKEN", message);
    }
    this.#opening = { method, token, credit: WINDOW };
    this.#id = link.add(this);
    // As in Connect's own transports, a timeout of 0 is none.
    if (timeoutMs && timeoutMs > 0 && timeoutMs <= MAX_TIMER_MS) {
      const giveUp = () => new ConnectError("the operation timed out", Code.DeadlineExceeded);
      this.#timer = setTimeout(() => this.cancel(giveUp()), timeoutMs);
    }
    signal?.addEventListener("abort", this.#abort);
    if (signal?.aborted) this.#abort();
  }

  get hasEnded(): boolean {
    return this.#end !== undefined;
  }

  /** The first request opens the call. */
  send(request: Uint8Array): void {
    if (request.length > MAX_REQUEST_BYTES) {
      const message = `a request is at most ${MAX_REQUEST_BYTES} bytes`;
      throw new ConnectError(message, Code.ResourceExhausted);
    }
    if (this.#end) return;
    this.link.send({ ...this.#opening, callId: this.#id, request });
    this.#opening = undefined;
  }

  drained(): Promise<void> {
    return this.link.drained();
  }

  /** Undefined after the last response. */
  async read(): Promise<Uint8Array | undefined> {
    while (!this.#responses.length && !this.#end) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    // The signal may come after the end, while responses are still queued.
    if (this.signal?.aborted) this.#abort();
    const response = this.#responses.shift();
    if (!response && this.#end?.error) throw this.#end.error;
    if (!this.#end && ++this.#taken % (WINDOW / 2) === 0) {
      this.link.send({ callId: this.#id, credit: WINDOW / 2 });
    }
    return response;
  }

  /** Drops what is unread. */
  cancel(error?: ConnectError): void {
    if (!this.#end && !this.#opening) this.link.send({ callId: this.#id, cancel: true });
    this.#responses.length = 0;
    this.finish(error);
  }

  /** For a request that could not be had, encoded or sent. */
  fail(failure: unknown): void {
    if (!this.#end) this.cancel(ConnectError.from(failure, Code.Internal));
  }

  receive({ response, end }: ServerFrame): void {
    if (response) this.#responses.push(response);
    if (end) this.finish(end.code ? rejection(end.code, end.reason, end.message) : undefined);
    this.#wake();
  }

  finish(error?: ConnectError): void {
    this.#end = { error };
    clearTimeout(this.#timer);
    this.signal?.removeEventListener("abort", this.#abort);
    this.link.remove(this.#id);
    this.#wake();
  }

  readonly #abort = () => this.cancel(ConnectError.from(this.signal?.reason, Code.Canceled));
}
