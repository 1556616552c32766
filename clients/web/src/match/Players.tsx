import type { GameInfo, MatchView } from "turnfold-client";
import { Name, SeatBadge, seatName } from "../board/seats";
import { tableOf } from "../board/tables";
import { Bank } from "./Clock";
import { useAway } from "./live";

/** `me` is the viewer's own seat. In a replay, the view may be another's. */
export function Players({ game, view, me }: { game: GameInfo; view: MatchView; me?: number }) {
  const { Holdings } = tableOf(game.name);
  const isAway = useAway(view);
  return (
    <ul class="players" aria-label="Players">
      {view.seats.map(({ forfeited, left }, seat) => (
        <li key={seat} aria-current={isToMove(view, seat)}>
          <div class="row">
            <SeatBadge game={game.name} seat={seat} />
            <Name view={view} seat={seat} />
            <small>
              {forfeited ? "forfeited" : left ? "played by the AI" : seat === me && "you"}
              {isAway(seat) && !forfeited && "not connected"}
            </small>
            <Bank view={view} seat={seat} />
            <b key={view.scores[seat]} class="score">
              {view.scores[seat]}
            </b>
          </div>
          {Holdings && (
            <div class="holdings">
              <Holdings game={game} view={view} seat={seat} />
            </div>
          )}
        </li>
      ))}
    </ul>
  );
}

/** The scores alone, for a phone. It opens the players and the log. */
export function Standings(props: { view: MatchView; me?: number; onClick(): void }) {
  const { view, me, onClick } = props;
  const isAway = useAway(view);
  return (
    <button type="button" class="standings" onClick={onClick}>
      <span class="unseen">Players and moves: </span>
      {view.scores.map((score, seat) => (
        <span
          key={seat}
          class={`${isToMove(view, seat) ? "to-move" : ""} ${seat === me ? "me" : ""} ${isAway(seat) ? "away" : ""}`}
        >
          <SeatBadge game={view.game} seat={seat} />
          <bdi class={view.scores.length > 2 ? "unseen" : undefined}>
            {seat === me ? "You" : seatName(view, seat)}
          </bdi>{" "}
          <b>{score}</b>
          {isAway(seat) && <span class="unseen">not connected</span>}
          <Bank view={view} seat={seat} />
        </span>
      ))}
    </button>
  );
}

function isToMove(view: MatchView, seat: number): boolean {
  return view.movers.includes(seat);
}
