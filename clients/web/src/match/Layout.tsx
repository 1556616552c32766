/** The table itself, for a match in play and for a replay. */

import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import type { GameInfo, MatchView, Update } from "turnfold-client";
import { useArrowKeys } from "../board/keyboard";
import { tableOf } from "../board/tables";
import { Log } from "./Log";
import { recentMoves, turnsOf } from "./match";
import { Players, Standings } from "./Players";
import { useOnce } from "./useOnce";

interface LayoutProps {
  game: GameInfo;
  view: MatchView;
  history: Update[];
  bar: ComponentChildren;
  /** Goes at the top of the side column. */
  notes?: ComponentChildren;
  hinted?: string;
  isBusy?: boolean;
  play?(move: string): void;
}

export function Layout({ game, view, history, hinted = "", play, ...props }: LayoutProps) {
  const { Board } = tableOf(game.name);
  const board = useRef<HTMLElement>(null);
  useArrowKeys(board);
  const once = useOnce(view.seq);
  const turns = turnsOf(history, view.seq);
  return (
    <main
      class="match"
      data-game={game.name}
      data-seq={view.seq}
      aria-busy={props.isBusy}
      {...(play && once)}
    >
      <div class="stage">
        {props.bar}
        <Standings view={view} />
        <section ref={board} class="board" aria-label="Board">
          <Board
            game={game}
            view={play ? view : { ...view, legalMoves: [] }}
            recent={recentMoves(turns, view)}
            hinted={hinted}
            play={(move) => play?.(move)}
          />
        </section>
      </div>
      <aside>
        {props.notes}
        <Players game={game} view={view} />
        <Log turns={turns} view={view} />
      </aside>
    </main>
  );
}
