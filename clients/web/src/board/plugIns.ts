/** Loads the boards that plug-ins ship. One that fails gives way to the plain table. */

import { Fragment, h } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { GameInfo } from "turnfold-client";
import { absolute } from "../routes";
import { Group, Icon, MoveButton, Piece, playing, Spot, useChoice } from "./controls";
import { fieldsOf, plainTable } from "./plain";
import { Scene } from "./Scene";
import { SeatShape, seatColour } from "./seats";
import { useSlots } from "./slots";
import { plugInTables } from "./tables";

export async function loadPlugInTables(games: GameInfo[]): Promise<void> {
  const loading = games
    .filter(({ boardPath }) => boardPath)
    .map((game) => load(game).catch((error) => console.error(`${game.name}'s board:`, error)));
  await Promise.all(loading);
}

/** Whether there were any. */
export function dropPlugInTables(): boolean {
  const hadSome = plugInTables.size > 0;
  plugInTables.clear();
  return hadSome;
}

async function load({ name, boardPath }: GameInfo): Promise<void> {
  const styles = Object.assign(document.createElement("link"), { rel: "stylesheet" });
  document.head.appendChild(styles).href = `${boardPath}board.css`;
  const [board, htm] = await Promise.all([import(absolute(`${boardPath}board.js`)), import("htm")]);
  // All of this is promised to boards: docs/guides/adding-a-board.md lists it.
  const kit = {
    ...{ html: htm.default.bind(h), h, Fragment, useMemo, useState },
    ...{ Group, Icon, MoveButton, Piece, Scene, Spot, playing, useChoice, useSlots },
    ...{ SeatShape, seatColour, fieldsOf },
  };
  // A package that has only pictures gives no table.
  if (board.default) plugInTables.set(name, { ...plainTable, ...board.default(kit) });
}
