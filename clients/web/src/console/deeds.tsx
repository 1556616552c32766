/** What the operator can do from the console. */

import { useState } from "preact/hooks";
import type { MatchView } from "turnfold-client";
import { Name, seatName } from "../board/seats";
import { CopyField } from "../CopyField";
import { client, impatientClient } from "../service";
import { Confirmed } from "./Confirmed";

export function Rule({ view, onDone }: { view: MatchView; onDone(): void }) {
  const [outcome, setOutcome] = useState("");
  const [ticked, setTicked] = useState<number[]>([]);
  const ruling = { forfeits: outcome === "forfeit" ? ticked : [], draw: outcome === "draw" };
  const toggle = (seat: number) =>
    setTicked(ticked.includes(seat) ? ticked.filter((one) => one !== seat) : [...ticked, seat]);
  return (
    <Confirmed
      {...{ label: "Rule…", title: "Rule on this match", verb: "End the match", onDone }}
      isIncomplete={!outcome || (outcome === "forfeit" && ticked.length === 0)}
      act={async (token, note) => {
        const asked = { ...ruling, reason: note.reason, note, token };
        await impatientClient.endMatch(view.matchId, asked);
        return "The match has ended by your ruling.";
      }}
    >
      <p>This ends the match for good. Its players are shown the reason, but not your name.</p>
      <label class="field">
        The outcome
        <select value={outcome} onChange={(event) => setOutcome(event.currentTarget.value)}>
          <option value="">Choose…</option>
          <option value="forfeit">Some seats forfeit</option>
          <option value="draw">A draw</option>
          <option value="void">No result</option>
        </select>
      </label>
      {outcome === "forfeit" &&
        view.seats.map((_, seat) => (
          <label key={seat} class="tick">
            <input type="checkbox" checked={ticked.includes(seat)} onChange={() => toggle(seat)} />
            <span>
              <Name view={view} seat={seat} /> forfeits
            </span>
          </label>
        ))}
    </Confirmed>
  );
}

export function Reissue({ view, seat }: { view: MatchView; seat: number }) {
  return (
    <Confirmed
      {...{ label: "Reissue…", title: "Reissue a seat's token", verb: "Void the old token" }}
      act={async (token, note) => (
        <CopyField
          label={`The new token, which ${seatName(view, seat)} enters under "Lost seat?"`}
          text={await impatientClient.reissueToken(view.matchId, seat, token, note)}
        />
      )}
    >
      <p>
        Whoever gets the new token plays as <Name view={view} seat={seat} />, and sees their hand.
        It is shown once, and the match's record tells that it was reissued.
      </p>
    </Confirmed>
  );
}

export function Erase({ playerId, onDone }: { playerId: string; onDone(): void }) {
  return (
    <Confirmed
      {...{ label: "Erase…", title: "Erase a player", verb: "Erase for good", onDone }}
      act={async (token, note) => {
        // A player with many matches takes longer than the impatient client waits.
        const { matches } = await client.erasePlayer(playerId, token, note);
        return `The player is erased from ${matches} ${matches === 1 ? "match" : "matches"}.`;
      }}
    >
      <p>
        This removes the ID and the names of <bdi class="id">{playerId}</bdi> from every match, and
        ends their tokens. They resign any match in play. It cannot be undone.
      </p>
    </Confirmed>
  );
}
