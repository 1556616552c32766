/** A match that has not started, or never did. */

import { MatchStatus } from "turnfold-client";
import { SeatBadge } from "../board/seats";
import { Cover } from "../board/tables";
import { myName, NameField } from "../NameField";
import { Problem } from "../Page";
import { LOBBY } from "../routes";
import { client } from "../service";
import { useAction } from "../useAction";
import { counted } from "../words";
import { duration } from "./Clock";
import type { Match } from "./match";
import { ShareLink } from "./ShareLink";

export function WaitingRoom({ match, onSeated }: { match: Match; onSeated(token: string): void }) {
  const { view, saved, token } = match;
  const action = useAction();
  const isOpen = view.status === MatchStatus.OPEN;
  const hasFreeSeat = isOpen && view.seats.some((seat) => seat.open && !seat.reserved);
  const mayJoin = hasFreeSeat && !saved.seatToken;
  const mayCancel = isOpen && (saved.seatToken || saved.creatorToken);
  const awaited = view.seats.filter((seat) => seat.open).length;
  const keptFor = view.rematchOf ? "Kept for a player of the last match" : "Reserved for a player";

  function join(event: Event) {
    event.preventDefault();
    action.run(async () => {
      const seating = { name: myName(), token: saved.invitation };
      onSeated((await client.joinMatch(view.matchId, seating)).seatToken);
    });
  }
  const cancel = async () => match.show(await client.cancelMatch(view.matchId, token));

  return (
    <main class="paper sheet">
      <Cover game={view.game} />
      <h2 aria-live="polite">
        {!isOpen
          ? `This match was ${view.endReason}.`
          : mayJoin
            ? "There is a seat for you."
            : `Waiting for ${counted(awaited, "more player")}…`}
      </h2>
      <ul class="guests">
        {view.seats.map((seat, place) => (
          <li key={place} class="row">
            <SeatBadge game={view.game} seat={place} />
            {!seat.open ? (
              <bdi class="name">{seat.name}</bdi>
            ) : (
              <i>{seat.reserved ? keptFor : "Open seat"}</i>
            )}
            {place === view.mySeat && <small>you</small>}
          </li>
        ))}
      </ul>
      {isOpen && view.clock && <p>Each turn may take {duration(view.clock.turnS)}.</p>}
      {mayJoin && (
        <form class="row bottom" onSubmit={join}>
          <NameField />
          <button type="submit" class="button primary" disabled={action.isBusy}>
            Take a seat
          </button>
        </form>
      )}
      {hasFreeSeat && mayCancel && <ShareLink match={match} label="Send this link to invite" />}
      <Problem text={action.problem} />
      {mayCancel && (
        <button type="button" class="link" onClick={() => action.run(cancel)}>
          Cancel the match
        </button>
      )}
      {!isOpen && (
        <a class="button primary" href={LOBBY}>
          Go to the lobby
        </a>
      )}
    </main>
  );
}
