import type { Effect } from "turnfold-client";
import type {
  CinqueTerreComponents,
  CinqueTerrePlayer,
  CinqueTerreView,
} from "turnfold-client/v1/cinque_terre_pb";
import type { BoardProps } from "../../board/table";
import { kindOf } from "./messages";

/** All that the parts of the board share. */
export interface Scene {
  board: BoardProps;
  components: CinqueTerreComponents;
  state: CinqueTerreView;
  /** Undefined for a spectator. */
  me?: CinqueTerrePlayer;
  /** What the other seats have lately done. */
  lately: Deed[];
  /** What the previewed move would do. */
  coming: Deed[];
}

export type Deed = ReturnType<typeof deedOf>;

export function deedOf(effect: Effect) {
  return { seat: effect.seat, points: effect.points, ...kindOf(effect) };
}

/** The legal ways to pay for a cube: "harvest olives", "harvest olives with grapes". */
export function harvests({ view }: BoardProps, produce: string): string[] {
  return view.legalMoves.filter((move) => move.startsWith(`harvest ${produce}`));
}

/** The produce that these deeds sell in a village, for one seat. */
export function salesIn(deeds: Deed[], village: string, seat: number): string[] {
  return deeds.flatMap((deed) =>
    deed.case === "sold" && deed.seat === seat && deed.value.village === village
      ? deed.value.produce
      : [],
  );
}

/** What a cube sells for in a village that has no die for it. It is the same in all of them. */
export function unlistedPrice({ villages: [village] }: CinqueTerreView): number | undefined {
  const prices = Object.entries(village?.prices ?? {});
  return prices.find(([produce]) => !village?.dice[produce])?.[1];
}
