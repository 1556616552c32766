/** Finds a game's table. A game without one gets a plain table. */

import { tables } from "discovered:tables";
import type { GameInfo, MatchView } from "turnfold-client";
import { capitalised } from "../words";
import { plainTable } from "./plain";
import type { Table } from "./table";

/** Those that plug-ins ship. */
export const plugInTables = new Map<string, Table>();

/** Those that are drawn from a game's zones, once a match has needed them. */
export const drawnTables = new Map<string, Table>();

export function hasOwnTable(game: string): boolean {
  return plugInTables.has(game) || tables.has(game);
}

export function tableOf(game: string): Table {
  return plugInTables.get(game) ?? tables.get(game) ?? drawnTables.get(game) ?? plainTable;
}

/** Boards draw a GameInfo, so a match's own components take the built-in ones' place in it. */
export function withOwnComponents(games: GameInfo[], view?: MatchView): GameInfo | undefined {
  const listed = games.find(({ name }) => name === view?.game);
  if (!listed || !view?.componentSet) return listed;
  return { ...listed, components: view.components, rules: view.rules };
}

export function describe(move: string, view: MatchView, game: GameInfo): string {
  return tableOf(game.name).describe?.(move, view, game) ?? capitalised(move);
}

export function Cover({ game }: { game: string }) {
  const { Cover: Picture } = tableOf(game);
  return (
    <svg
      class="cover"
      viewBox="0 0 320 160"
      preserveAspectRatio="xMidYMid slice"
      aria-hidden="true"
    >
      <Picture />
    </svg>
  );
}
