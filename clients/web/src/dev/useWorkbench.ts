/** Follows the match that `turnfold dev` holds, and changes it. */

import { fromBinary } from "@bufbuild/protobuf";
import { base64Decode } from "@bufbuild/protobuf/wire";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Event, GameInfo, MatchView } from "turnfold-client";
import { EventSchema } from "turnfold-client/v1/event_pb";
import { GameInfoSchema } from "turnfold-client/v1/game_pb";
import { MatchViewSchema } from "turnfold-client/v1/match_pb";
import { loadPlugInTables } from "../board/plugIns";
import { drawnTables, hasOwnTable } from "../board/tables";
import { tableFor } from "../zones/zones";

const RETRY_MS = 1000;

export interface Shown {
  game: GameInfo;
  view: MatchView;
  events: Event[];
  moves: number;
}

export interface Workbench {
  version: number;
  fault: string;
  notice: string;
  isPaused: boolean;
  canRedo: boolean;
  table?: Shown;
}

export interface Viewpoint {
  /** Without one, the view follows the turn. */
  seat?: number;
  showsAll: boolean;
}

export type Send = (action: string, details?: object) => void;

export function useWorkbench(viewpoint: Viewpoint): [Workbench | undefined, Send, boolean] {
  const [bench, setBench] = useState<Workbench>();
  const [isConnected, setIsConnected] = useState(true);
  const known = useRef<{ encoded: string; game: GameInfo }>(undefined);

  async function post(call: object, signal?: AbortSignal) {
    const headers = { "content-type": "application/json" };
    const body = JSON.stringify({ ...viewpoint, ...call });
    return (await fetch("dev", { method: "POST", headers, body, signal })).json();
  }

  /** The table is made anew only when the game's description changes. */
  async function gameOf(encoded: string): Promise<GameInfo> {
    if (known.current?.encoded !== encoded) {
      const game = fromBinary(GameInfoSchema, base64Decode(encoded));
      if (!hasOwnTable(game.name)) await loadPlugInTables([game]);
      drawnTables.set(game.name, tableFor(game));
      known.current = { encoded, game };
    }
    return known.current.game;
  }

  useEffect(() => {
    const leaving = new AbortController();
    async function follow(version: number) {
      while (!leaving.signal.aborted) {
        try {
          const { table, ...rest } = await post({ do: "wait", version }, leaving.signal);
          const shown = table && {
            game: await gameOf(table.game),
            view: fromBinary(MatchViewSchema, base64Decode(table.view)),
            events: table.events.map((one: string) => fromBinary(EventSchema, base64Decode(one))),
            moves: table.moves,
          };
          version = rest.version;
          setBench((old) => ({ ...rest, table: shown ?? old?.table }));
          setIsConnected(true);
        } catch {
          if (leaving.signal.aborted) return;
          version = -1;
          setIsConnected(false);
          await new Promise((resume) => setTimeout(resume, RETRY_MS));
        }
      }
    }
    follow(-1);
    return () => leaving.abort();
  }, [viewpoint]);

  const send: Send = (action, details) =>
    void post({ do: action, version: bench?.version, ...details }).catch(() =>
      setIsConnected(false),
    );
  return [bench, send, isConnected];
}
