import { useRef, useState } from "preact/hooks";
import type { RatedMove } from "turnfold-client/v1/match_pb";
import { advice, reasonOf } from "../advice";
import { startAfresh } from "../board/choosing";
import { useChoice } from "../board/controls";
import { client } from "../service";
import { inputCount } from "../taps";
import type { Match } from "./match";
import type { useMoves } from "./useMoves";

const HINTS_SHOWN = 3;
/** Moving without waiting for the hint is no error. */
const OVERTAKEN = ["STALE_SEQ", "NOT_YOUR_TURN", "MATCH_OVER"];

/** The AI's best moves, one at a time. Each is chosen as it comes up, so that Confirm plays it. */
export function useHints({ view, access, follower }: Match, own: ReturnType<typeof useMoves>) {
  const shownNow = useRef(own.shown);
  shownNow.current = own.shown;
  const [found, setFound] = useChoice<{ moves: RatedMove[]; rank: number; problem?: string }>(view);
  const [isBusy, setIsBusy] = useState(false);
  const { moves = [], rank = 0, problem = "" } = found ?? {};

  function show(rated: RatedMove[], shown: number) {
    startAfresh();
    setFound({ moves: rated, rank: shown });
    own.choose(rated[shown]?.move);
  }

  async function next() {
    if (moves.length > 0) return show(moves, (rank + 1) % moves.length);
    if (isBusy) return;
    setIsBusy(true);
    const [inputs, shown] = [inputCount(), own.shown];
    try {
      const analysis = await follower.makeWayFor(client.analyze(view.matchId, access.token));
      const best = analysis.moves.slice(0, HINTS_SHOWN);
      // What the player has picked or pointed at while waiting must stay what they play.
      if (inputCount() === inputs && shownNow.current === shown) show(best, 0);
      else setFound({ moves: best, rank: 0 });
    } catch (failure) {
      const isOvertaken = OVERTAKEN.includes(reasonOf(failure) ?? "");
      if (!isOvertaken) setFound({ moves: [], rank: 0, problem: advice(failure) });
    }
    setIsBusy(false);
  }
  return { hint: moves[rank], rank, count: moves.length, isBusy, problem, next };
}
