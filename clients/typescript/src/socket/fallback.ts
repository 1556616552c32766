/** Chooses the socket or HTTP for each call, before any of it is sent. So none is sent twice. */

import { Code, type Transport } from "@connectrpc/connect";
import { fromFailure } from "../errors.js";
import { DEAD_AFTER_MS, Link, PATIENCE_MS } from "./link.js";
import { transportOver } from "./transport.js";

/** How long to leave the socket alone after it failed. It doubles with each failure in a row. */
const FIRST_REST_MS = 5000;
const MAX_REST_MS = 300_000;

export class SocketOrHttp implements Transport {
  #link: Link | undefined;
  readonly #socket = transportOver(() => this.#link as Link);
  /** Ends when the link answers or closes, or has taken too long. */
  #opening: Promise<unknown> = Promise.resolve();
  /** A browser does not say why a socket failed. It was refused if HTTP then got through. */
  #trouble: "refused" | "server away" | undefined;
  #restMs = 0;
  #restsUntilMs = 0;

  constructor(
    private readonly url: string,
    private readonly http: Transport,
    private readonly silenceMs: number,
  ) {}

  get isAnswering(): boolean {
    return this.#link?.state === "answering";
  }

  // A browser delays new sockets after many have failed, so an outage is sat out over HTTP.
  unary: Transport["unary"] = (method, signal, ...rest) => {
    this.#openIfDue();
    return this.#route(signal, (transport) => transport.unary(method, signal, ...rest));
  };

  // A stream stays where it began, so it always tries the socket of a server that was away.
  stream: Transport["stream"] = (method, signal, ...rest) => {
    this.#openIfDue(this.#trouble === "server away");
    return this.#route(signal, (transport) => transport.stream(method, signal, ...rest));
  };

  async #route<T>(signal: AbortSignal | undefined, call: (over: Transport) => Promise<T>) {
    if (this.#link?.state === "opening" && this.#trouble !== "refused") {
      await unlessAborted(this.#opening, signal);
    }
    const link = this.#link;
    if (link?.state === "answering") return call(link.hasRoom ? this.#socket : this.http);
    try {
      const response = await call(this.http);
      this.#learn(link, true);
      return response;
    } catch (failure) {
      const { code, reason } = fromFailure(failure, this.url);
      const isAway = code === Code.Unavailable;
      if (!signal?.aborted && (isAway || reason)) this.#learn(link, !isAway);
      throw failure;
    }
  }

  #openIfDue(cutsRestShort = false): void {
    if (this.#link && this.#link.state !== "closed") return;
    if (!cutsRestShort && performance.now() < this.#restsUntilMs) return;
    if (this.#trouble) this.#rest(Math.min(this.#restMs * 2, MAX_REST_MS));
    const link = new Link(this.url, Math.min(this.silenceMs || DEAD_AFTER_MS, DEAD_AFTER_MS));
    this.#link = link;
    this.#opening = new Promise<void>((resolve) => {
      // Nobody waits for a socket that was refused before.
      const timer = setTimeout(resolve, this.#trouble === "refused" ? 0 : PATIENCE_MS);
      void link.answered.then((hasAnswered) => {
        if (hasAnswered) this.#forgetTrouble();
        clearTimeout(timer);
        resolve();
      });
    });
  }

  /** From a call that went over HTTP because this link was of no use. */
  #learn(link: Link | undefined, gotThrough: boolean): void {
    if (!link || link !== this.#link || link.state === "answering") return;
    if (!this.#trouble) {
      this.#trouble = gotThrough ? "refused" : "server away";
      this.#rest(FIRST_REST_MS);
    } else if (this.#trouble === "server away" && gotThrough) {
      this.#forgetTrouble();
      // So that the other calls in flight do not take its failure for a refusal.
      if (link.state === "closed") this.#link = undefined;
    }
  }

  #forgetTrouble(): void {
    this.#trouble = undefined;
    this.#rest(0);
  }

  #rest(ms: number): void {
    this.#restMs = ms;
    this.#restsUntilMs = performance.now() + ms;
  }
}

/** Ends early at the signal. The call that follows then throws. */
function unlessAborted(waiting: Promise<unknown>, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const stop = () => {
      signal?.removeEventListener("abort", stop);
      resolve();
    };
    signal?.addEventListener("abort", stop);
    void waiting.then(stop);
    if (signal?.aborted) stop();
  });
}
