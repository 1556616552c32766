/** The table of any game that is written on the card kit. It is loaded only for such a game. */

import type { Effect, GameInfo } from "turnfold-client";
import { fieldsOf, plainTable } from "../board/plain";
import type { Table } from "../board/table";
import { Board } from "./Board";
import { kitOf, positionOf } from "./model";
import { ordered, told } from "./moves";

const DRAW = /^draws (.+)$/;

export function tableFor(game: GameInfo): Table {
  const kit = kitOf(game);
  if (!kit) return plainTable;
  return {
    ...plainTable,
    Board(board) {
      // A game may have replaced the kit's observation, or draw its own text.
      const { _table, hands, text } = fieldsOf(board.view.state) ?? {};
      const isDrawable = _table && hands && text === undefined;
      return isDrawable ? <Board kit={kit} {...board} /> : <plainTable.Board {...board} />;
    },
    task: (view) => positionOf(view.state)._table.prompt ?? "Choose something that is lit.",
    tell: (move, view) => told(kit, move, view),
    describe: (move, view) => ordered(kit, move, view),
    endsTurn: (after, view) => positionOf(after).turn !== view.mySeat,
    condense,
  };
}

/** One seat's draws in a row become one line. */
function condense(effects: Effect[]): Effect[] {
  const runs: { first: Effect; cards: string[] }[] = [];
  for (const effect of effects) {
    const card = DRAW.exec(effect.text)?.[1];
    const last = runs.at(-1);
    if (card && last?.cards.length && last.first.seat === effect.seat) last.cards.push(card);
    else runs.push({ first: effect, cards: card && !effect.points ? [card] : [] });
  }
  return runs.map(({ first, cards }) => {
    if (cards.length < 2) return first;
    const areUnseen = cards.every((card) => card === "a card");
    return { ...first, text: `draws ${areUnseen ? `${cards.length} cards` : cards.join(", ")}` };
  });
}
