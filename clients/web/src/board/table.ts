/** What a game gives the page. docs/guides/adding-a-board.md explains how to add one. */

import type { Any } from "@bufbuild/protobuf/wkt";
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
  tell(move: string, view: MatchView): string;
  /** A move's effects for the log, with any that belong together made one. */
  condense?(effects: Effect[]): Effect[];
  /** Whether the log shows an effect. */
  isNews(effect: Effect): boolean;
  /** The items of the final score. Those of one seat with one label are added up. */
  scoreItems(view: MatchView, events: Event[]): ScoreItem[];
  /** A legal move as an order, for a preview, a hint or a review: "Settle a farmer on c4". */
  describe?(move: string, view: MatchView, game: GameInfo): string;
  /** An effect in the log, in place of its own text. */
  narrate?(effect: Effect, game: GameInfo): string;
  /** What a preview says of an effect that happens `times` times. Empty to leave it out. */
  foretell?(effect: Effect, times: number): string;
  /** Whether the previewed move that leads to this state ends the viewer's turn. */
  endsTurn?(after: Any, view: MatchView): boolean;
  /** In a guided game, a warning about the previewed move that leads to this state. Or empty. */
  warn?(after: Any): string;
  /**
   * One seat's moves in a few words, after its player's name. `isBrief` if those did not fit the
   * line. A text is one deed, which gets all the turn's points.
   */
  sumUp?(moves: Event[], isBrief: boolean): string | Summary[];
  /** What decides between equal scores, and how much of it a seat has at the end. */
  tieBreak?: { rule: string; count?(view: MatchView, seat: number): number };
  /** Why the game ended, as a sentence, by its end reason. */
  endings?: Record<string, string>;
  /** For the result: what a seat kept hidden. The view is that seat's own. */
  Secrets?: ComponentType<{ view: MatchView; game: GameInfo; seat: number }>;
  /** The rules, in the order in which to read them. With these, the game has a guided first game. */
  lessons?: Lesson[];
}

/** A deed in the news, with the points that it alone earned its player. */
export interface Summary {
  text: string;
  points: number;
}

export interface Lesson {
  title: string;
  /** There is a view only in a match that has started. */
  text(game: GameInfo, view?: MatchView): string;
  /** The contents of an SVG of 320 by 120. */
  Picture: ComponentType<{ game: GameInfo; view?: MatchView }>;
  /** Whether the rule matters now. The viewer is to move. */
  isDue(view: MatchView, recent: Event[]): boolean;
}

export interface BoardProps {
  game: GameInfo;
  /** It has a state. It has legal moves only when the viewer may play them. */
  view: MatchView;
  /** The others' moves since the viewer's last turn, and the turn in play, oldest first. */
  recent: Event[];
  /** A hint's move to point out, or empty. */
  hinted: string;
  /** In a review, the move that was played from this view. */
  played?: string;
  /** The move that the viewer has chosen or points at, and has not yet played. */
  preview?: Preview;
  /** The view is another player's, in a replay. */
  isBorrowed?: boolean;
  /**
   * For a finger it only chooses the move, which the player then confirms. Several moves, one on
   * each line, are made as one choice.
   */
  play(move: string): void;
}

export interface Preview {
  move: string;
  /** As much as is certain. Undefined until the service has said. */
  outcome?: { effects: Effect[]; state?: Any; endsGame: boolean };
}

export interface ScoreItem {
  seat: number;
  label: string;
  points: number;
}
