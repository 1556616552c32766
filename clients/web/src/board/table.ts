/** What a game's folder gives the page. docs/browser-table.md explains how to add one. */

import type { ComponentType } from "preact";
import type { Effect, Event, GameInfo, MatchView } from "turnfold-client";

export interface Table {
  /** One line for the lobby. */
  blurb: string;
  /** The lobby's picture: the contents of an SVG of 320 by 160. */
  Cover: ComponentType;
  Board: ComponentType<BoardProps>;
  /** What a seat holds, shown under its name. */
  Holdings?: ComponentType<{ view: MatchView; game: GameInfo; seat: number }>;
  /** By seat, in place of the usual colours. */
  colours?: string[];
  /** What the viewer, who is to move, must decide. */
  task(view: MatchView): string;
  /** A move in the log, after its player's name. Empty to leave it out. */
  tell(move: string): string;
  /** Whether the log shows an effect. */
  isNews(effect: Effect): boolean;
  /** The items of the final score. Those of one seat with one label are added up. */
  scoreItems(view: MatchView, events: Event[]): ScoreItem[];
}

export interface BoardProps {
  game: GameInfo;
  /** It has a state. It has legal moves only when the viewer may play them. */
  view: MatchView;
  /** The moves of the last turn and of the turn in play, oldest first. */
  recent: Event[];
  /** A hint's move to point out, or empty. */
  hinted: string;
  play(move: string): void;
}

export interface ScoreItem {
  seat: number;
  label: string;
  points: number;
}
