import type { GameInfo, MatchView } from "turnfold-client";
import { Name, SeatBadge } from "../board/seats";
import { tableOf } from "../board/tables";

export function Players({ game, view }: { game: GameInfo; view: MatchView }) {
  const { Holdings } = tableOf(game.name);
  return (
    <ul class="players" aria-label="Players">
      {view.seats.map(({ forfeited, left }, seat) => (
        <li key={seat} aria-current={seat === view.toMove || view.movers.includes(seat)}>
          <div class="row">
            <SeatBadge game={game.name} seat={seat} />
            <Name view={view} seat={seat} />
            <small>
              {forfeited ? "forfeited" : left ? "played by the AI" : seat === view.mySeat && "you"}
            </small>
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

/** The scores alone, for a screen on which the players are out of sight below the board. */
export function Standings({ view }: { view: MatchView }) {
  return (
    <div class="standings" aria-hidden="true">
      {view.scores.map((score, seat) => (
        <span key={seat} class="row">
          <SeatBadge game={view.game} seat={seat} /> {score}{" "}
          {seat === view.mySeat && <small>you</small>}
        </span>
      ))}
    </div>
  );
}

export function Names({ view, seats }: { view: MatchView; seats: number[] }) {
  return seats.flatMap((seat, place) => [
    place > 0 && (place < seats.length - 1 ? ", " : " and "),
    <Name key={seat} view={view} seat={seat} />,
  ]);
}
