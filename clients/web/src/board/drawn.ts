/** Loads the table that is drawn from a game's zones, apart from the first page. */

import { useEffect, useState } from "preact/hooks";
import type { GameInfo } from "turnfold-client";
import { fieldsOf } from "./plain";
import { drawnTables, hasOwnTable } from "./tables";

let styles: Promise<unknown> | undefined;

async function load(game: GameInfo): Promise<void> {
  styles ??= new Promise((onload) => {
    const link = { rel: "stylesheet", href: "zones.css", onload, onerror: onload };
    document.head.append(Object.assign(document.createElement("link"), link));
  });
  const [{ tableFor }] = await Promise.all([import("../zones/zones"), styles]);
  drawnTables.set(game.name, tableFor(game));
}

/** Whether the game's table is ready. If the drawn one fails to load, the plain one stands in. */
export function useDrawnTable(game?: GameInfo): boolean {
  const [loaded, setLoaded] = useState<GameInfo>();
  const isDrawn = game && !hasOwnTable(game.name) && fieldsOf(game.components)?.zones;
  useEffect(() => {
    if (!isDrawn) return;
    load(game)
      .catch(console.error)
      .then(() => setLoaded(game));
  }, [game, Boolean(isDrawn)]);
  return !isDrawn || loaded === game;
}
