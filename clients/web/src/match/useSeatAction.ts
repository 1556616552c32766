import { useState } from "preact/hooks";
import type { MatchView, Token } from "turnfold-client";
import { untilWithdrawn } from "../service";
import { useAction } from "../useAction";
import type { Match } from "./match";

export type SeatAction = ReturnType<typeof useSeatAction>;

/** Sends a change that is no move. It is dropped if it cannot be sent soon, or its screen goes. */
export function useSeatAction({ view, access, follower }: Match) {
  const { run, isBusy, problem } = useAction();
  const [sentAt, setSentAt] = useState(0);
  function send(call: (token: Token) => Promise<MatchView>, onDone?: () => void) {
    setSentAt(view.seq);
    run(async (signal) => {
      follower.show(await follower.makeWayFor(call(untilWithdrawn(access.token, signal))));
      if (!signal.aborted) onDone?.();
    });
  }
  // Once the match has moved on, the table itself shows how things stand.
  return { send, isBusy, problem: sentAt === view.seq ? problem : "" };
}
