/** Follows one match: its present view, and every event that led there. */

import { useEffect, useMemo, useState } from "preact/hooks";
import { type Heartbeat, MatchStatus, type MatchView, type Update } from "turnfold-client";
import { isOutage, isRejected, reasonOf } from "../advice";
import { checkSignIn } from "../player/session";
import { keepReceipt } from "../proof/evidence";
import type { Access } from "../saved";
import { checkServerTime, setServerTime } from "../serverTime";
import { client } from "../service";

const BACKGROUND_POLL_MS = 5000;
const STUCK_AFTER_MS = 500;

export interface Followed {
  view?: MatchView;
  /** From the first event. It may lag behind the view for a moment. */
  history: Update[];
  noWorker: boolean;
  /** What the deadline at that seq has become. During an outage, also when that was so. */
  deadline?: { seq: number; ms: number; stoppedAtMs?: number };
  connected?: number[];
  signal?: Heartbeat["signal"];
  findAgain?: boolean;
  failure?: unknown;
}

export function useMatch(matchId: string, access: Access): [Followed, Follower] {
  const [followed, setFollowed] = useState<Followed>({ history: [], noWorker: false });
  const follower = useMemo(
    () => new Follower(matchId, access, setFollowed),
    [matchId, access.token, access.invitation],
  );
  useEffect(() => follower.start(), [follower]);
  return [followed, follower];
}

export class Follower {
  #state: Followed = { history: [], noWorker: false };
  #updates: Update[] = [];
  #attempt = new AbortController();
  #receipt: string | undefined;

  constructor(
    private readonly matchId: string,
    private readonly access: Access,
    private readonly onChange: (followed: Followed) => void,
  ) {}

  /** Returns the function that stops it. */
  start(): () => void {
    const restart = () => this.#restart();
    restart();
    document.addEventListener("visibilitychange", restart);
    return () => {
      document.removeEventListener("visibilitychange", restart);
      this.#attempt.abort();
    };
  }

  /** For a call's reply, which may come before the watch's news. */
  show(view: MatchView): void {
    this.#change({ view });
  }

  /**
   * Over HTTP a browser has six connections to a server, and each table's watch holds one. So a call
   * that seems stuck is given this table's.
   */
  makeWayFor<T>(call: Promise<T>): Promise<T> {
    const timer = setTimeout(() => {
      if (!client.isOnSocket && !this.#attempt.signal.aborted) this.#restart();
    }, STUCK_AFTER_MS);
    return call.finally(() => clearTimeout(timer));
  }

  #restart(): void {
    this.#attempt.abort();
    this.#attempt = new AbortController();
    this.#follow(this.#attempt.signal);
  }

  #change(changes: Partial<Followed>): void {
    if (this.#attempt.signal.aborted) return;
    const { view } = this.#state;
    const isStale = view && changes.view && changes.view.seq <= view.seq;
    this.#state = { ...this.#state, ...changes, ...(isStale && { view }) };
    this.onChange(this.#state);
  }

  async #follow(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        const { view, noWorker } = await client.getMatch(this.matchId, this.access);
        if (signal.aborted) return;
        this.#change({ view, noWorker, deadline: deadlineOf(view), failure: undefined });
        // A heartbeat tells the time only after some quiet seconds.
        if (view.clock || view.startByMs || view.pauseS) checkServerTime();
        // Over HTTP a hidden tab must not hold one of those six connections.
        if (!document.hidden || client.isOnSocket) return await this.#watch(view.seq, signal);
        if (view.status === MatchStatus.FINISHED) return;
        await new Promise((resolve) => setTimeout(resolve, BACKGROUND_POLL_MS));
      } catch (failure) {
        const reason = reasonOf(failure);
        if (reason === "HISTORY_LOST") {
          // The receipt for what was lost stays as evidence.
          [this.#updates, this.#receipt] = [[], undefined];
          this.#state = { ...this.#state, view: undefined, history: [] };
        } else if (!this.#state.view || !(isOutage(failure) || reason === "RATE_LIMITED")) {
          if (isRejected(failure)) await checkSignIn().catch(() => {});
          return signal.aborted ? undefined : this.#change({ failure });
        } else {
          await new Promise((resolve) => setTimeout(resolve, 1000));
        }
      }
    }
  }

  async #watch(presentSeq: number, signal: AbortSignal): Promise<void> {
    const updates = client.watchMatch(this.matchId, {
      ...this.access,
      after: this.#updates.at(-1)?.view,
      signal,
      onHeartbeat: ({ nowMs, givenBackMs, outage, signal: said, ...news }) => {
        setServerTime(nowMs);
        const last = this.#updates.at(-1)?.view;
        const deadline = last && deadlineOf(last, givenBackMs, outage ? nowMs : undefined);
        this.#change({ ...news, deadline, ...(said && { signal: said }) });
      },
    });
    for await (const update of updates) {
      if (signal.aborted) return;
      this.#updates.push(update);
      const { view } = update;
      if (view.seq < presentSeq) continue;
      const noWorker = view.seq === presentSeq && this.#state.noWorker;
      this.#change({ view, noWorker, history: [...this.#updates] });
      this.#keepReceipt(view);
    }
  }

  /** One that comes with the end would prove no more than the record's own signature. */
  #keepReceipt({ mySeat, status }: MatchView): void {
    const receipt = client.latestReceipt(this.matchId);
    if (!receipt || mySeat === undefined || status === MatchStatus.FINISHED) return;
    keepReceipt(this.matchId, receipt, this.#receipt);
    this.#receipt = receipt;
  }
}

function deadlineOf(view: MatchView, givenBackMs = 0, stoppedAtMs?: number): Followed["deadline"] {
  const ms = Number(view.deadlineMs || view.startByMs);
  return ms ? { seq: view.seq, ms: ms + givenBackMs, stoppedAtMs } : undefined;
}
