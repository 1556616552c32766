import {
  CinqueTerreComponentsSchema,
  CinqueTerreViewSchema,
} from "turnfold-client/v1/cinque_terre_pb";
import type { BoardProps } from "../../board/table";
import { unpacked } from "../../board/unpacked";
import { Coast } from "./Coast";
import { Market } from "./Market";
import { Orders } from "./Orders";
import { deedOf } from "./scene";

export function Board(board: BoardProps) {
  const { game, view, recent, preview } = board;
  const components = unpacked(game.components, CinqueTerreComponentsSchema);
  const state = unpacked(view.state, CinqueTerreViewSchema);
  const scene = {
    ...{ board, components, state },
    me: state.players[view.mySeat ?? -1],
    lately: recent
      .flatMap((event) => event.effects.map(deedOf))
      .filter(({ seat }) => seat !== view.mySeat),
    coming: preview?.outcome?.effects.map(deedOf) ?? [],
  };
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: with many orders, it scrolls. */}
      <section class="scene" aria-label="The coast" tabIndex={0}>
        <Coast scene={scene} />
        <Orders scene={scene} />
      </section>
      <Market scene={scene} />
    </>
  );
}
