/** The page of `turnfold dev`: the game's own table, with the designer's controls round it. */

import "../theme.css";
import "../match/match.css";
import "../zones/zones.css";
import "./dev.css";
import { render } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Button } from "../Button";
import { useArrowKeys } from "../board/keyboard";
import { Name, Names } from "../board/seats";
import { tableOf } from "../board/tables";
import { Log } from "../match/Log";
import { recentTurns, turnsOf } from "../match/match";
import { Controls } from "./Controls";
import { type Send, type Shown, useWorkbench, type Viewpoint } from "./useWorkbench";

/** This is long enough to see each of the AI's moves. */
const AI_PAUSE_MS = 300;

function DevPage() {
  const [viewpoint, look] = useState<Viewpoint>({ showsAll: false });
  const [bench, send, isConnected] = useWorkbench(viewpoint);
  const shown = bench?.table;
  const isAiDue = shown?.view.seats[shown.view.toMove ?? -1]?.ai && !bench?.isPaused;
  useEffect(() => {
    const timer = isAiDue ? setTimeout(() => send("ai"), AI_PAUSE_MS) : undefined;
    return () => clearTimeout(timer);
  }, [isAiDue, bench?.version]);
  return (
    <div class="page dev">
      <header class="row">
        <h1>{shown?.game.title ?? "Turnfold"}</h1>
        <p role="status">{isConnected ? bench?.notice : "turnfold dev is not running."}</p>
        <Button disabled={!shown?.moves} onClick={() => send("back")}>
          Step back
        </Button>
        <Button disabled={!bench?.canRedo} onClick={() => send("forward")}>
          Step forward
        </Button>
        <Button disabled={shown?.view.toMove === undefined} onClick={() => send("ai")}>
          AI move
        </Button>
        <Button disabled={!shown} onClick={() => send("save")}>
          Save as a test
        </Button>
      </header>
      {bench?.fault && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it may scroll.
        <pre class="fault" role="alert" tabIndex={0}>
          {bench.fault}
        </pre>
      )}
      {shown && (
        <Table {...{ shown, send }}>
          <Controls {...{ shown, send, viewpoint, look }} />
        </Table>
      )}
    </div>
  );
}

function Table(props: { shown: Shown; send: Send; children: preact.ComponentChildren }) {
  const { game, view, events, moves } = props.shown;
  const { Board, task } = tableOf(game.name);
  const board = useRef<HTMLElement>(null);
  useArrowKeys(board);
  const history = events.map((event, place) => ({ event, view: { ...view, seq: place + 1 } }));
  const turns = turnsOf(history, history.length);
  const isOwnTurn = view.legalMoves.length > 0;
  return (
    <main class="match" data-game={game.name} data-moves={moves}>
      <div class={isOwnTurn ? "bar mine" : "bar"}>
        {view.toMove === undefined ? (
          <p>
            The game is over. Won by{" "}
            {view.winners.length ? <Names view={view} seats={view.winners} /> : "nobody"}.
          </p>
        ) : (
          <p>
            <strong>
              <Name view={view} seat={view.toMove} /> is to move.
            </strong>{" "}
            {isOwnTurn && task(view)}
          </p>
        )}
      </div>
      <section ref={board} class="board" aria-label="Board">
        <Board
          {...{ game, view }}
          recent={recentTurns(turns, view).flatMap((turn) => turn.events)}
          hinted=""
          play={(move) => props.send("play", { moves: move.split("\n") })}
        />
      </section>
      <div class="side">
        {props.children}
        <Log {...{ turns, view, game }} />
      </div>
    </main>
  );
}

render(<DevPage />, document.body.appendChild(document.createElement("div")));
