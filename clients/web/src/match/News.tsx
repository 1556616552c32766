/** In a line, what the others have done since the viewer's last turn. */

import type { Event, GameInfo, MatchView } from "turnfold-client";
import { Name, SeatBadge } from "../board/seats";
import { tableOf } from "../board/tables";
import { signed } from "../words";
import { told } from "./Log";
import type { Turn } from "./match";

interface NewsProps {
  turns: Turn[];
  view: MatchView;
  game: GameInfo;
  me?: number;
}

export function News({ turns, view, game, me }: NewsProps) {
  const others = turns.filter((turn) => turn.seat !== me);
  const shown = others.length > 0 ? others : turns;
  const { sumUp } = tableOf(game.name);
  const deeds = (moves: Event[]) =>
    sumUp?.(moves, shown.length > 2) ??
    moves
      .map((move) => told(move, view))
      .filter(Boolean)
      .join(", ");
  const mine = me === undefined || others.length === 0 ? 0 : pointsOf(me, others);
  return (
    <p class="news" aria-live="polite">
      {shown.length === 0 && "Nobody has moved yet."}
      {shown.map((turn) => {
        const { seat = 0, seq, events } = turn;
        const points = pointsOf(seat, [turn]);
        const [verb, ...rest] = (deeds(events) || "ends the turn").split(" ");
        return (
          <span key={seq}>
            <span class="unbroken">
              <SeatBadge game={game.name} seat={seat} />
              <span class={shown.length > 1 ? "unseen" : undefined}>
                <Name view={view} seat={seat} />{" "}
              </span>
              {verb}
            </span>
            {rest.map((word) => ` ${word}`)}
            {points !== 0 && <b> ({signed(points)})</b>}.{" "}
          </span>
        );
      })}
      {mine !== 0 && <b>You get {signed(mine)}.</b>}
    </p>
  );
}

function pointsOf(seat: number, turns: Turn[]): number {
  const effects = turns.flatMap((turn) => turn.events).flatMap((event) => event.effects);
  return effects.reduce((sum, effect) => sum + (effect.seat === seat ? effect.points : 0), 0);
}
