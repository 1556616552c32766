import type { Event, GameInfo, MatchView, Update } from "turnfold-client";
import type { SavedMatch } from "../saved";
import type { Followed } from "./useMatch";

/** All that the parts of a match's page share. */
export interface Match extends Followed {
  view: MatchView;
  game: GameInfo;
  saved: SavedMatch;
  token: string;
  show(view: MatchView): void;
}

/** Events that belong together: one seat's moves in a row, or one event of another kind. */
export interface Turn {
  seq: number;
  /** Undefined unless the events are moves. */
  seat?: number;
  events: Event[];
}

/** The turns up to `seq`, without the moves that were taken back. */
export function turnsOf(history: Update[], seq: number): Turn[] {
  const past = history.slice(0, seq);
  const undone = new Set(
    past.map(({ event }) => event.kind.case === "undone" && event.kind.value.moveSeq),
  );
  const turns: Turn[] = [];
  for (const { event, view } of past) {
    if (event.kind.case === "undone" || undone.has(view.seq)) continue;
    const seat = event.kind.case === "moved" ? event.kind.value.seat : undefined;
    const last = turns.at(-1);
    const isSealed = event.kind.case === "moved" && event.kind.value.sealed;
    if (seat !== undefined && last?.seat === seat && !isSealed) last.events.push(event);
    else turns.push({ seq: view.seq, seat, events: [event] });
  }
  return turns;
}

/** The moves of the last turn and of the turn in play. */
export function recentMoves(turns: Turn[], view: MatchView): Event[] {
  const played = turns.filter((turn) => turn.seat !== undefined);
  const isMidTurn = played.at(-1)?.seat === view.toMove;
  return played.slice(isMidTurn ? -2 : -1).flatMap((turn) => turn.events);
}
