/** From choosing a move to the service's answer. */

import { useEffect, useRef, useState } from "preact/hooks";
import type { MatchView } from "turnfold-client";
import { advice } from "../advice";
import { useChoice } from "../board/controls";
import { describe } from "../board/tables";
import { client } from "../service";
import { ignoredClicks, isFinger, lastPressed } from "../taps";
import type { Match } from "./match";

/** So that a mouse on its way across the board previews nothing. */
const DWELL_MS = 80;
const SLOW_MS = 2000;
const SENDING = "Still sending your move…";

export function useMoves({ view, game, access, follower }: Match) {
  const [chosen, setChosen] = useChoice<string>(view);
  const [pointed, setPointed] = useChoice<string>(view);
  const [isBusy, setIsBusy] = useState(false);
  const [problem, setProblem] = useState("");
  const dwell = useRef<{ on?: string; timer?: ReturnType<typeof setTimeout> }>({});
  const underWay = useRef<{ from?: Element; next?: string }>(undefined);

  useEffect(() => ignoredClicks.listen(() => setProblem("That double click counted once.")), []);
  // What was said has been read by the time that the turn comes round.
  useEffect(() => void (view.legalMoves.length > 0 && setProblem("")), [view.toMove]);

  async function call(first: () => Promise<MatchView>) {
    const work: { from?: Element; next?: string } = { from: lastPressed() };
    underWay.current = work;
    setIsBusy(true);
    setProblem("");
    const slow = setTimeout(() => setProblem(SENDING), SLOW_MS);
    let trouble = "";
    try {
      let after = await follower.makeWayFor(first());
      follower.show(after);
      for (let move = work.next; move; move = work.next) {
        work.next = undefined;
        // The same words may mean another move by now, as a number of steps does.
        const isSame =
          after.legalMoves.includes(move) &&
          describe(move, after, game) === describe(move, view, game);
        if (!isSame)
          throw new Error("your first click changed what the second meant. Choose again");
        after = await follower.makeWayFor(client.submitMove(after, move, access.token));
        follower.show(after);
      }
    } catch (failure) {
      trouble = advice(failure);
    }
    clearTimeout(slow);
    underWay.current = undefined;
    setIsBusy(false);
    setProblem((said) => trouble || (said === SENDING ? "" : said));
  }

  function send(move: string) {
    const work = underWay.current;
    if (!work) return void call(() => client.submitMove(view, move, access.token));
    // A click on something else is meant, and follows. The same again is only impatience.
    if (lastPressed() !== work.from && !work.next) [work.from, work.next] = [lastPressed(), move];
    else setProblem(SENDING);
  }

  function point(move?: string) {
    const on = `${view.seq} ${move}`;
    if (on === dwell.current.on) return;
    clearTimeout(dwell.current.timer);
    dwell.current = { on, timer: setTimeout(() => setPointed(move), DWELL_MS) };
  }

  function choose(move?: string) {
    // A move that has been confirmed stays on show until it has been played.
    if (underWay.current) return void (isFinger() && setProblem(SENDING));
    setProblem("");
    setChosen(move);
    setPointed(undefined);
    clearTimeout(dwell.current.timer);
    dwell.current = {};
  }

  return {
    chosen,
    /** The move to preview. */
    shown: pointed ?? chosen,
    isBusy,
    problem,
    choose,
    point,
    play: (move: string) => (isFinger() ? choose(move) : send(move)),
    confirm: () => chosen && send(chosen),
    undo: () => void (underWay.current || call(() => client.undoMove(view, access.token))),
  };
}
