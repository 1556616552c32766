/** Each seat has a colour and a shape, so that colour alone never tells two apart. */

import type { MatchView } from "turnfold-client";
import { seatName } from "./seatName";
import { tableOf } from "./tables";

export { seatName };

const COLOURS = ["#cf3f2c", "#2a69c4", "#d18a00", "#7b45b5", "#17805c"];
const SHAPES = [
  "M0-5a5 5 0 1 0 0 10a5 5 0 1 0 0-10z",
  "M-4.4-4.4h8.8v8.8h-8.8z",
  "M0-6 5.8 4.2H-5.8z",
  "M0-6.2 5.4 0 0 6.2-5.4 0z",
  "M0-6.4 1.8-2.2 6.3-1.9 2.8 1.1 3.9 5.5 0 3.1-3.9 5.5-2.8 1.1-6.3-1.9-1.8-2.2z",
];

export function seatColour(game: string, seat: number): string {
  const colours = tableOf(game).colours ?? COLOURS;
  return colours[seat % colours.length] ?? "";
}

/** About 12 units wide, round the origin. */
export function SeatShape({ seat, transform }: { seat: number; transform?: string }) {
  return <path d={SHAPES[seat % SHAPES.length]} transform={transform} fill="#fff" stroke="none" />;
}

export function SeatBadge({ game, seat }: { game: string; seat: number }) {
  return (
    <svg class="badge" viewBox="-11 -11 22 22" aria-hidden="true">
      <circle r="10.3" fill={seatColour(game, seat)} stroke="#fff8" stroke-width="1.2" />
      <SeatShape seat={seat} transform="scale(.95)" />
    </svg>
  );
}

/** Isolated, so that a name written from right to left cannot reorder the words round it. */
export function Name({ view, seat }: { view: Pick<MatchView, "seats">; seat: number }) {
  return <bdi class="name">{seatName(view, seat)}</bdi>;
}

/** The people who have sat down. In a rematch that has not started, they are those who offer it. */
export function seatedPeople({ seats }: Pick<MatchView, "seats">): number[] {
  return seats.flatMap(({ open, ai }, seat) => (open || ai ? [] : seat));
}

export function Names({ view, seats }: { view: Pick<MatchView, "seats">; seats: number[] }) {
  return seats.flatMap((seat, place) => [
    place > 0 && (place < seats.length - 1 ? ", " : " and "),
    <Name key={seat} view={view} seat={seat} />,
  ]);
}
