/** It lies apart from seats.tsx, which imports every table, so that the plain one can use it. */

import type { MatchView } from "turnfold-client";

/** Seats that have the same name are numbered. */
export function seatName({ seats }: Pick<MatchView, "seats">, seat: number): string {
  const name = seats[seat]?.name;
  if (!name) return `Seat ${seat + 1}`;
  const namesakes = seats.flatMap((other, place) => (other.name === name ? [place] : []));
  return namesakes.length > 1 ? `${name} ${namesakes.indexOf(seat) + 1}` : name;
}
