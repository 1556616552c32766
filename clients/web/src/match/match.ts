import type { Effect, Event, GameInfo, MatchView, Update } from "turnfold-client";
import type { Player } from "../player/session";
import type { Access, SavedMatch } from "../saved";
import { range } from "../words";
import type { Followed, Follower } from "./useMatch";

/** All that the parts of a match's page share. */
export interface Match extends Followed {
  view: MatchView;
  game: GameInfo;
  player?: Player;
  access: Access;
  saved: SavedMatch;
  save(changes: Partial<SavedMatch>): void;
  follower: Follower;
}

/** Events that belong together: one seat's moves in a row, or one event of another kind. */
export interface Turn {
  seq: number;
  /** Undefined unless the events are moves. */
  seat?: number;
  /** It is one seat's move in a sealed round. The round's last has the effects of them all. */
  isSealed: boolean;
  events: Event[];
  /** The match just after the first of them. */
  view: MatchView;
}

/** The turns up to `seq`, without the moves that were taken back. */
export function turnsOf(history: Update[], seq: number): Turn[] {
  const past = history.slice(0, seq);
  const undone = new Set(past.flatMap(({ event, view }) => seqsUndoneBy(event, view.seq)));
  const turns: Turn[] = [];
  for (const { event, view } of past) {
    const seat = event.kind.case === "moved" ? event.kind.value.seat : undefined;
    if (event.kind.case === "undone" || (seat !== undefined && undone.has(view.seq))) continue;
    // An offer or a pause between two of a seat's moves does not end its turn.
    const last = turns.findLast((turn) => turn.seat !== undefined);
    const isSealed = event.kind.case === "moved" && event.kind.value.sealed;
    if (seat !== undefined && last?.seat === seat && !isSealed && !last.isSealed) {
      last.events.push(event);
    } else {
      turns.push({ seq: view.seq, seat, isSealed, events: [event], view });
    }
  }
  return turns;
}

function seqsUndoneBy({ kind }: Event, seq: number): number[] {
  if (kind.case === "undone") return [kind.value.moveSeq];
  const first = kind.case === "agreed" && kind.value.moveSeq;
  return first ? range(seq - first).map((step) => first + step) : [];
}

export function pointsOf(seat: number | undefined, effects: Effect[]): number {
  return effects.reduce((sum, effect) => sum + (effect.seat === seat ? effect.points : 0), 0);
}

/** The viewer's turn in play, and the others' since their last. For a spectator, the last round. */
export function recentTurns(turns: Turn[], view: MatchView): Turn[] {
  const played = turns.filter((turn) => turn.seat !== undefined);
  const isInPlay = played.at(-1)?.seat === view.toMove;
  const before = isInPlay ? played.slice(0, -1) : played;
  const ownLast = before.findLastIndex((turn) => turn.seat === view.mySeat);
  // The viewer's own last turn shows until another has moved.
  const start = Math.min(ownLast + 1, played.length - 1);
  return played.slice(Math.max(start, before.length - Math.max(view.seats.length - 1, 1), 0));
}
