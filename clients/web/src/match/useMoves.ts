/** From choosing a move to the service's answer. */

import { useEffect, useRef, useState } from "preact/hooks";
import type { MatchView, Token } from "turnfold-client";
import { advice } from "../advice";
import { startAfresh } from "../board/choosing";
import { useChoice } from "../board/controls";
import { describe } from "../board/tables";
import { client, connection, untilWithdrawn } from "../service";
import { useSignal } from "../signal";
import { ignoredClicks, isFinger, lastPressed } from "../taps";
import { useWithdrawal } from "../useWithdrawal";
import type { Match } from "./match";

/** So that a mouse on its way across the board previews nothing. */
const DWELL_MS = 80;
const SLOW_MS = 2000;
const SENDING = "Still sending your move…";
const WITHDRAWN = "Withdrawn. It will not be sent again.";

/** A move or an undo that the service has not answered yet. */
export interface Pending {
  /** What was asked for, in words. */
  what: string;
  isSlow?: boolean;
  /** No further try will be made, but the last one may still be answered. */
  isWithdrawn?: boolean;
}

export function useMoves({ view, game, access, follower }: Match) {
  const [chosen, setChosen] = useChoice<string>(view);
  const [pointed, setPointed] = useChoice<string>(view);
  const [pending, setPending] = useState<Pending>();
  const isConnected = useSignal(connection);
  const withdrawal = useWithdrawal();
  const [problem, setProblem] = useState("");
  const dwell = useRef<{ on?: string; timer?: ReturnType<typeof setTimeout> }>({});
  const underWay = useRef<{ from?: Element; next?: string }>(undefined);

  useEffect(() => ignoredClicks.listen(() => setProblem("That double click counted once.")), []);
  // What was said has been read by the time that the turn comes round.
  useEffect(() => void (view.legalMoves.length > 0 && setProblem("")), [view.toMove]);

  function mark(changes: Partial<Pending>) {
    setPending((now) => now && { ...now, ...changes });
  }

  async function call(what: string, first: (token: Token) => Promise<MatchView>) {
    const work: { from?: Element; next?: string } = { from: lastPressed() };
    const signal = withdrawal.begin();
    const token = untilWithdrawn(access.token, signal);
    underWay.current = work;
    setPending({ what });
    setProblem("");
    const slow = setTimeout(() => mark({ isSlow: true }), SLOW_MS);
    let trouble = "";
    try {
      let after = await follower.makeWayFor(first(token));
      follower.show(after);
      for (let move = work.next; move; move = work.next) {
        work.next = undefined;
        // The same words may mean another move by now, as a number of steps does.
        const isSame =
          after.legalMoves.includes(move) &&
          describe(move, after, game) === describe(move, view, game);
        if (!isSame)
          throw new Error("your first click changed what the second meant. Choose again");
        mark({ what: describe(move, after, game) });
        after = await follower.makeWayFor(client.submitMove(after, move, token));
        follower.show(after);
      }
      if (signal.aborted) trouble = "It was too late to withdraw: the server already had it.";
    } catch (failure) {
      trouble = signal.aborted ? WITHDRAWN : advice(failure);
    }
    if (signal.aborted) startAfresh();
    clearTimeout(slow);
    underWay.current = undefined;
    setPending(undefined);
    setProblem((said) => trouble || (said === SENDING ? "" : said));
  }

  function send(move: string) {
    const work = underWay.current;
    if (!work) {
      call(describe(move, view, game), async (token) => {
        let after = view;
        for (const one of move.split("\n")) after = await client.submitMove(after, one, token);
        return after;
      });
      return;
    }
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
    isBusy: Boolean(pending),
    /** Set once the player has reason to wonder whether it went through. */
    stalled: pending?.isSlow || !isConnected ? pending : undefined,
    problem,
    choose,
    point,
    play: (move: string) => (isFinger() ? choose(move) : send(move)),
    confirm: () => chosen && send(chosen),
    undo: () => void (underWay.current || call("Undo", (token) => client.undoMove(view, token))),
    withdraw() {
      withdrawal.withdraw();
      mark({ isWithdrawn: true });
    },
  };
}
