import type {
  CinqueTerreComponents,
  CinqueTerrePlayer,
  CinqueTerreView,
} from "turnfold-client/v1/cinque_terre_pb";
import type { BoardProps } from "../../board/table";

/** All that the parts of the board share. */
export interface Scene {
  board: BoardProps;
  components: CinqueTerreComponents;
  state: CinqueTerreView;
  /** Undefined for a spectator. */
  me?: CinqueTerrePlayer;
}

/** The legal ways to pay for a cube: "harvest olives", "harvest olives with grapes". */
export function harvests({ view }: BoardProps, produce: string): string[] {
  return view.legalMoves.filter((move) => move.startsWith(`harvest ${produce}`));
}
