import { useEffect, useState } from "preact/hooks";
import type { ReviewMatchResponse } from "turnfold-client/v1/match_service_pb";
import { advice } from "../advice";
import type { Match } from "../match/match";
import { client } from "../service";

/** Below this, two moves differ by little more than the search's noise. */
const LEAST_COST = 0.03;
const COSTLIEST_SHOWN = 5;

export interface Review {
  /** Undefined until it is asked for. */
  decisions?: ReviewMatchResponse[];
  /** The costliest first. */
  costliest: ReviewMatchResponse[];
  isDone: boolean;
  problem: string;
  /** Whose moves it is of. */
  seat?: number;
  /** Only the console names a seat. */
  start(asSeat?: number): void;
}

export function chanceOf({ played }: ReviewMatchResponse): number {
  return played?.chanceToWin ?? 0;
}

export function costOf(decision: ReviewMatchResponse): number {
  const cost = (decision.best?.chanceToWin ?? 0) - chanceOf(decision);
  return cost < LEAST_COST ? 0 : cost;
}

export function useReview({ view, access }: Pick<Match, "view" | "access">): Review {
  const [asked, setAsked] = useState<{ asSeat?: number }>();
  const [decisions, setDecisions] = useState<ReviewMatchResponse[]>();
  const [ending, setEnding] = useState({ isDone: false, problem: "" });
  useEffect(() => {
    if (!asked) return;
    const stop = new AbortController();
    async function follow() {
      const found: ReviewMatchResponse[] = [];
      setDecisions([]);
      setEnding({ isDone: false, problem: "" });
      const options = { ...asked, token: access.token, signal: stop.signal };
      for await (const decision of client.reviewMatch(view.matchId, options)) {
        found.push(decision);
        setDecisions([...found]);
      }
      setEnding({ isDone: true, problem: "" });
    }
    follow().catch((failure) => setEnding({ isDone: false, problem: advice(failure) }));
    return () => stop.abort();
  }, [asked]);
  const costly = (decisions ?? []).filter(costOf).sort((a, b) => costOf(b) - costOf(a));
  const start = (asSeat?: number) => setAsked({ asSeat });
  const seat = asked?.asSeat ?? view.mySeat;
  return { decisions, costliest: costly.slice(0, COSTLIEST_SHOWN), ...ending, seat, start };
}
