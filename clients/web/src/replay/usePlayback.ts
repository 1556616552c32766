import { useEffect, useState } from "preact/hooks";
import { MatchStatus, type MatchView } from "turnfold-client";
import type { Match } from "../match/match";

const PACE_MS = 700;

/** AIs alone finish in seconds, so their match is played back at a pace that people can follow. */
export function isShow({ seats }: MatchView): boolean {
  return seats.every((seat) => seat.ai && !seat.left);
}

/** Which event is shown. A show begins at its start and runs, and any other match rests at its end. */
export function usePlayback({ view: latest, history }: Pick<Match, "view" | "history">) {
  const [wanted, setWanted] = useState(isShow(latest) ? 0 : latest.seq);
  const [isSetToRun, setIsSetToRun] = useState(isShow(latest));
  const start = history.find((update) => update.view.state)?.view.seq;
  const [first, last] = [start ?? latest.seq, latest.seq];
  const seq = Math.min(Math.max(wanted, first), last);
  const isAtEnd = latest.status === MatchStatus.FINISHED && Math.max(wanted, start ?? 0) >= last;
  const mayGoOn = isSetToRun && seq < last;
  useEffect(() => {
    if (!mayGoOn) return;
    const timer = setTimeout(() => setWanted(seq + 1), PACE_MS);
    return () => clearTimeout(timer);
  }, [mayGoOn, seq]);
  return {
    ...{ first, last, seq, isAtEnd },
    isRunning: isSetToRun && !isAtEnd,
    go(to: number) {
      setIsSetToRun(false);
      setWanted(to);
    },
    runOrPause() {
      if (isAtEnd) setWanted(first);
      setIsSetToRun(isAtEnd || !isSetToRun);
    },
  };
}
