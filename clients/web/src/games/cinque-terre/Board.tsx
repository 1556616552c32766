import { useMemo } from "preact/hooks";
import { unpack } from "turnfold-client";
import {
  CinqueTerreComponentsSchema,
  CinqueTerreViewSchema,
} from "turnfold-client/v1/cinque_terre_pb";
import { useChoice } from "../../board/controls";
import type { BoardProps } from "../../board/table";
import { Coast } from "./Coast";
import { Market, Payment } from "./Market";
import { DrawnOrder, Orders } from "./Orders";
import { harvests } from "./scene";

export function Board(board: BoardProps) {
  const { game, view, play } = board;
  const components = useMemo(() => unpack(game.components, CinqueTerreComponentsSchema), [game]);
  const state = unpack(view.state, CinqueTerreViewSchema);
  const scene = { board, components, state, me: state.players[view.mySeat ?? -1] };
  const [unpaid, setUnpaid] = useChoice<string>(view);

  // Two cards are never spent without asking.
  function harvest(produce: string) {
    const [first, other] = harvests(board, produce);
    if (first === `harvest ${produce}` && !other) play(first);
    else setUnpaid(produce);
  }

  return (
    <>
      <Coast scene={scene} onHarvest={harvest} />
      {unpaid ? (
        <Payment scene={scene} produce={unpaid} onBack={() => setUnpaid()} />
      ) : state.drawnOrder ? (
        <DrawnOrder scene={scene} />
      ) : (
        <Market scene={scene} />
      )}
      <Orders scene={scene} />
    </>
  );
}
