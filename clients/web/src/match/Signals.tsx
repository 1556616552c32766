/** A few fixed phrases between the players. Any other text that a program sends is not shown. */

import { useEffect, useState } from "preact/hooks";
import type { MatchView } from "turnfold-client";
import { Button } from "../Button";
import { Name } from "../board/seats";
import { Dialog, Problem } from "../Page";
import { recall, remember } from "../saved";
import { impatientClient, untilWithdrawn } from "../service";
import { useAction } from "../useAction";
import type { Match } from "./match";

const PHRASES = ["Hello!", "Good luck!", "Well played!", "Oops!", "One moment, please.", "Thanks!"];
const SHOWN_MS = 5000;
const MUTED = "muted";

export function SignalDialog({ match, onClose }: { match: Match; onClose(): void }) {
  const { view, access, follower } = match;
  const action = useAction();
  const send = (phrase: string) => async (signal: AbortSignal) => {
    const token = untilWithdrawn(access.token, signal);
    await follower.makeWayFor(impatientClient.sendSignal(view.matchId, phrase, token));
    if (!signal.aborted) onClose();
  };
  return (
    <Dialog title="Say" onClose={onClose}>
      {view.mySeat !== undefined && (
        <div class="phrases">
          {PHRASES.map((phrase) => (
            <Button key={phrase} disabled={action.isBusy} onClick={() => action.run(send(phrase))}>
              {phrase}
            </Button>
          ))}
        </div>
      )}
      <Problem text={action.problem} />
      <label class="tick">
        <input
          type="checkbox"
          defaultChecked={Boolean(recall(MUTED))}
          onChange={({ currentTarget }) => remember(MUTED, currentTarget.checked ? "yes" : "")}
        />{" "}
        Mute the others
      </label>
    </Dialog>
  );
}

/** The latest signal, for a few seconds. */
export function useSignalShown({ signal, view }: Match): Match["signal"] {
  const [shown, setShown] = useState<Match["signal"]>();
  useEffect(() => {
    const isWanted = signal && PHRASES.includes(signal.text);
    if (isWanted && (signal.seat === view.mySeat || !recall(MUTED))) setShown(signal);
  }, [signal]);
  useEffect(() => {
    const timer = setTimeout(() => setShown(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return shown;
}

export function Said({ view, seat, text }: { view: MatchView; seat: number; text: string }) {
  return (
    <p class="offered" role="status">
      <Name view={view} seat={seat} />: “{text}”
    </p>
  );
}
