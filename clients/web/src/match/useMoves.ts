/** From choosing a move to the service's answer. */

import { useEffect, useRef, useState } from "preact/hooks";
import type { MatchView } from "turnfold-client";
import { advice } from "../advice";
import { useChoice } from "../board/controls";
import { client } from "../service";
import { ignoredClicks, isFinger, lastPressed } from "../taps";
import type { Match } from "./match";

const SLOW_MS = 2000;

export function useMoves({ view, access, follower }: Match) {
  const [chosen, choose] = useChoice<string>(view);
  const [pointed, setPointed] = useChoice<string>(view);
  const [isBusy, setIsBusy] = useState(false);
  const [problem, setProblem] = useState("");
  const underWay = useRef<{ from?: Element; next?: string }>(undefined);

  useEffect(() => ignoredClicks.listen(() => setProblem("That double click counted once.")), []);
  // What was said has been read by the time that the turn comes round.
  useEffect(() => void (view.legalMoves.length > 0 && setProblem("")), [view.toMove]);

  async function call(first: () => Promise<MatchView>) {
    const work: { from?: Element; next?: string } = { from: lastPressed() };
    underWay.current = work;
    setIsBusy(true);
    setProblem("");
    const slow = setTimeout(() => setProblem("Still sending your move…"), SLOW_MS);
    let trouble = "";
    try {
      let after = await follower.makeWayFor(first());
      follower.show(after);
      for (let move = work.next; move; move = work.next) {
        work.next = undefined;
        if (!after.legalMoves.includes(move))
          throw new Error("your second click came too late to play");
        after = await follower.makeWayFor(client.submitMove(after, move, access.token));
        follower.show(after);
      }
    } catch (failure) {
      trouble = advice(failure);
    }
    clearTimeout(slow);
    underWay.current = undefined;
    setIsBusy(false);
    setProblem((said) => trouble || (said.startsWith("Still") ? "" : said));
  }

  function send(move: string) {
    const work = underWay.current;
    if (!work) return void call(() => client.submitMove(view, move, access.token));
    // A click on something else is meant, and follows. The same again is only impatience.
    if (lastPressed() !== work.from && !work.next) [work.from, work.next] = [lastPressed(), move];
    else setProblem("Still sending your move…");
  }

  return {
    chosen,
    /** The move to preview. */
    shown: pointed ?? chosen,
    isBusy,
    problem,
    choose(move?: string) {
      if (!underWay.current) setProblem("");
      choose(move);
      setPointed(undefined);
    },
    point: (move?: string) => void (move !== pointed && setPointed(move)),
    play: (move: string) => (isFinger() ? choose(move) : send(move)),
    confirm: () => chosen && send(chosen),
    undo: () => void (underWay.current || call(() => client.undoMove(view, access.token))),
  };
}
