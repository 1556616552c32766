import { useEffect, useState } from "preact/hooks";
import type { Update } from "turnfold-client";
import { advice } from "../advice";
import type { Match } from "../match/match";
import { client } from "../service";

/** Each seat's is loaded once, as a long match uses seconds of a public server's allowance. */
export function useBorrowedHistory(
  { view, history, access }: Pick<Match, "view" | "history" | "access">,
  asSeat?: number,
) {
  const [borrowed, setBorrowed] = useState<Record<number, Update[]>>({});
  const [problem, setProblem] = useState("");
  const loaded = asSeat === undefined || asSeat === view.mySeat ? history : borrowed[asSeat];
  useEffect(() => {
    setProblem("");
    if (asSeat === undefined || loaded) return;
    const stop = new AbortController();
    async function load(seat: number) {
      const updates: Update[] = [];
      const options = { ...access, asSeat, signal: stop.signal };
      for await (const update of client.watchMatch(view.matchId, options)) updates.push(update);
      if (!stop.signal.aborted) setBorrowed((others) => ({ ...others, [seat]: updates }));
    }
    load(asSeat).catch((failure) => setProblem(advice(failure)));
    return () => stop.abort();
  }, [asSeat]);
  return { history: loaded, problem };
}
