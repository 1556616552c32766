import { useLayoutEffect, useState } from "preact/hooks";
import type { RatedMove } from "turnfold-client/v1/match_pb";
import { advice, reasonOf } from "../advice";
import { useChoice } from "../board/controls";
import { client } from "../service";
import type { Match } from "./match";

const HINTS_SHOWN = 3;
/** Moving without waiting for the hint is no error. */
const OVERTAKEN = ["STALE_SEQ", "NOT_YOUR_TURN", "MATCH_OVER"];

/** The AI's best moves, one at a time. `onShown` is given each as it comes up. */
export function useHints({ view, access, follower }: Match, onShown: (move: string) => void) {
  const [found, setFound] = useChoice<{ moves: RatedMove[]; step: number; problem?: string }>(view);
  const [isBusy, setIsBusy] = useState(false);
  const { moves = [], step = 0, problem = "" } = found ?? {};
  const rank = step % (moves.length || 1);
  const hint = moves[rank];
  useLayoutEffect(() => hint && onShown(hint.move), [found]);

  async function next() {
    if (hint) return setFound({ moves, step: step + 1 });
    if (isBusy) return;
    setIsBusy(true);
    try {
      const analysis = await follower.makeWayFor(client.analyze(view.matchId, access.token));
      setFound({ moves: analysis.moves.slice(0, HINTS_SHOWN), step: 0 });
    } catch (failure) {
      const isOvertaken = OVERTAKEN.includes(reasonOf(failure) ?? "");
      if (!isOvertaken) setFound({ moves: [], step: 0, problem: advice(failure) });
    }
    setIsBusy(false);
  }
  return { hint, rank, count: moves.length, isBusy, problem, next };
}
