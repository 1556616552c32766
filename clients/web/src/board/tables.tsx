/** Finds a game's table. A game without one gets a plain table. */

import { tables } from "discovered:tables";
import { plainTable } from "./plain";
import type { Table } from "./table";

export function tableOf(game: string): Table {
  return tables.get(game) ?? plainTable;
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
