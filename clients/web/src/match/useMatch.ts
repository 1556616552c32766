/** Follows one match: its present view, and every event that led there. */

import { useEffect, useMemo, useState } from "preact/hooks";
import { MatchStatus, type MatchView, type Update } from "turnfold-client";
import { isOutage, reasonOf } from "../advice";
import { client, roughSkewMs } from "../service";

const BACKGROUND_POLL_MS = 5000;

export interface Followed {
  view?: MatchView;
  /** From the first event. It may lag behind the view for a moment. */
  history: Update[];
  noWorker: boolean;
  /** The server's clock less this device's. */
  skewMs: number;
  /** For an outage: what to add to the deadline of the view at that seq. */
  givenBack?: { seq?: number; ms: number };
  failure?: unknown;
}

/** Also gives a function that takes a call's reply, which may come before the watch's news. */
export function useMatch(matchId: string, token: string): [Followed, (view: MatchView) => void] {
  const [followed, setFollowed] = useState<Followed>({ history: [], noWorker: false, skewMs: 0 });
  const follower = useMemo(() => new Follower(matchId, token, setFollowed), [matchId, token]);
  useEffect(() => follower.start(), [follower]);
  return [followed, (view) => follower.show({ view })];
}

class Follower {
  #state: Followed = { history: [], noWorker: false, skewMs: 0 };
  #updates: Update[] = [];
  #attempt = new AbortController();

  constructor(
    private readonly matchId: string,
    private readonly token: string,
    private readonly onChange: (followed: Followed) => void,
  ) {}

  /** Returns the function that stops it. */
  start(): () => void {
    const restart = () => {
      this.#attempt.abort();
      this.#attempt = new AbortController();
      this.#follow(this.#attempt.signal);
    };
    restart();
    document.addEventListener("visibilitychange", restart);
    return () => {
      document.removeEventListener("visibilitychange", restart);
      this.#attempt.abort();
    };
  }

  show(changes: Partial<Followed>): void {
    if (this.#attempt.signal.aborted) return;
    const { view } = this.#state;
    const isStale = view && changes.view && changes.view.seq <= view.seq;
    this.#state = { ...this.#state, ...changes, ...(isStale && { view }) };
    this.onChange(this.#state);
  }

  async #follow(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        const { view, noWorker } = await client.getMatch(this.matchId, { token: this.token });
        if (signal.aborted) return;
        this.show({ view, noWorker, failure: undefined });
        // A heartbeat tells the time only after some quiet seconds.
        if (view.clock && !this.#state.skewMs) {
          roughSkewMs().then((skewMs) => skewMs && this.show({ skewMs }));
        }
        // Over HTTP a browser has six connections to a server, so a hidden tab must not hold one.
        if (!document.hidden) return await this.#watch(view.seq, signal);
        if (view.status === MatchStatus.FINISHED) return;
        await new Promise((resolve) => setTimeout(resolve, BACKGROUND_POLL_MS));
      } catch (failure) {
        const reason = reasonOf(failure);
        if (reason === "HISTORY_LOST") {
          this.#updates = [];
          this.#state = { ...this.#state, view: undefined, history: [] };
        } else if (!this.#state.view || !(isOutage(failure) || reason === "RATE_LIMITED")) {
          return this.show({ failure });
        } else {
          await new Promise((resolve) => setTimeout(resolve, 1000));
        }
      }
    }
  }

  async #watch(presentSeq: number, signal: AbortSignal): Promise<void> {
    const updates = client.watchMatch(this.matchId, {
      token: this.token,
      after: this.#updates.at(-1)?.view,
      signal,
      onHeartbeat: ({ noWorker, nowMs, givenBackMs }) => {
        const givenBack = { seq: this.#updates.at(-1)?.view.seq, ms: givenBackMs };
        this.show({ noWorker, skewMs: nowMs - Date.now(), givenBack });
      },
    });
    for await (const update of updates) {
      if (signal.aborted) return;
      this.#updates.push(update);
      const { view } = update;
      if (view.seq > presentSeq) this.show({ noWorker: false });
      if (view.seq >= presentSeq) this.show({ view, history: [...this.#updates] });
    }
  }
}

/** The view's deadline on this device's clock. */
export function deadlineHere(view: MatchView, { skewMs, givenBack }: Followed): number {
  return Number(view.deadlineMs) + (givenBack?.seq === view.seq ? givenBack.ms : 0) - skewMs;
}
