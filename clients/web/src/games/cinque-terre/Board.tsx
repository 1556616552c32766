import type { BoardProps } from "../../board/table";
import { Coast } from "./Coast";
import { Market } from "./Market";
import { componentsOf, stateOf } from "./messages";
import { Orders } from "./Orders";
import { deedOf } from "./scene";

export function Board(board: BoardProps) {
  const { game, view, recent, preview } = board;
  const components = componentsOf(game);
  const state = stateOf(view);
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
