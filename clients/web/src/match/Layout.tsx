/** The table itself, for a match in play and for a replay. On a phone, all of it fits the screen. */

import type { ComponentChildren } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import type { MatchView, Update } from "turnfold-client";
import { useArrowKeys } from "../board/keyboard";
import type { BoardProps } from "../board/table";
import { tableOf } from "../board/tables";
import { Dialog } from "../Page";
import { COMPACT, useMedia } from "../screen";
import { Guide } from "../teaching/Guide";
import { Clock, clockRule } from "./Clock";
import { Frame } from "./Frame";
import { Log } from "./Log";
import { type Match, recentTurns, turnsOf } from "./match";
import { News } from "./News";
import { Players, Standings } from "./Players";

interface LayoutProps extends Pick<BoardProps, "preview" | "isBorrowed" | "played"> {
  match: Match;
  /** Those that are shown, which in a replay are not the match's latest. */
  view: MatchView;
  history: Update[];
  bar: ComponentChildren;
  /** In place of the news. */
  note?: ComponentChildren;
  /** Beside the news. */
  tools?: ComponentChildren;
  /** At the top of the side column, where there is one. */
  panel?: ComponentChildren;
  hinted?: string;
  isBusy?: boolean;
  /** Without it, the board is only shown. */
  play?(move: string): void;
  children?: ComponentChildren;
}

export function Layout({ match, view, history, hinted = "", played, play, ...props }: LayoutProps) {
  const { game } = match;
  const { Board } = tableOf(game.name);
  const board = useRef<HTMLElement>(null);
  useArrowKeys(board);
  const isCompact = useMedia(COMPACT);
  const [isSideOpen, setIsSideOpen] = useState(false);
  const turns = useMemo(() => turnsOf(history, view.seq), [history, view.seq]);
  const recent = recentTurns(turns, view).flatMap((turn) => turn.events);

  const side = useMemo(
    () => (
      <>
        <Players game={game} view={view} me={match.view.mySeat} />
        {view.clock && view.toMove !== undefined && <small>{clockRule(view)}</small>}
        <Log turns={turns} view={view} game={game} />
      </>
    ),
    [turns, view, game, match.view.mySeat],
  );
  const status = (
    <>
      {isCompact && (
        <Standings view={view} me={match.view.mySeat} onClick={() => setIsSideOpen(true)} />
      )}
      {/* On a phone the banks are beside the scores, and need the room. */}
      {play && view.clock && (view.clock.turnS > 0 || !isCompact) && <Clock view={view} />}
    </>
  );
  return (
    <Frame match={match} status={status}>
      <main
        class={play && match.saved.taught ? "match guided" : "match"}
        data-game={game.name}
        data-seq={view.seq}
        aria-busy={props.isBusy}
      >
        {props.bar}
        <div class="note">
          {props.note ||
            (history.length > 0 ? (
              <News turns={turns} view={view} game={game} me={match.view.mySeat} />
            ) : (
              <p />
            ))}
          {props.tools}
        </div>
        <section ref={board} class={play ? "board" : "board shown"} aria-label="Board">
          <Board
            game={game}
            view={play ? view : { ...view, legalMoves: [hinted, played ?? ""].filter(Boolean) }}
            recent={recent}
            hinted={hinted}
            played={played}
            preview={props.preview}
            isBorrowed={props.isBorrowed}
            play={(move) => play?.(move)}
          />
        </section>
        {!isCompact && (
          <div class="side">
            {props.panel}
            {side}
          </div>
        )}
        {isCompact && isSideOpen && (
          <Dialog title="Players and moves" class="felt" onClose={() => setIsSideOpen(false)}>
            {side}
          </Dialog>
        )}
        {play && <Guide match={match} recent={recent} />}
        {props.children}
      </main>
    </Frame>
  );
}
