/** A match in play. */

import { useState } from "preact/hooks";
import type { AnalyzeResponse } from "turnfold-client/v1/match_service_pb";
import { Name, SeatBadge } from "../board/seats";
import { tableOf } from "../board/tables";
import { Problem } from "../Page";
import { client } from "../service";
import { useAction } from "../useAction";
import { Clock } from "./Clock";
import { Layout } from "./Layout";
import type { Match } from "./match";
import { Names } from "./Players";
import { deadlineHere } from "./useMatch";

const HINTS_SHOWN = 3;

export function Playing({ match }: { match: Match }) {
  const { view, token, show } = match;
  const moving = useAction();
  const asking = useAction();
  const [analysis, setAnalysis] = useState<AnalyzeResponse>();
  const [pointed, setPointed] = useState(0);
  const isMyTurn = view.legalMoves.length > 0;
  const isCurrent = analysis && isMyTurn && analysis.seq >= (view.roundSeq || view.seq);
  const hints = isCurrent ? analysis.moves.slice(0, HINTS_SHOWN) : [];
  const isAiToMove = [view.toMove ?? -1, ...view.movers].some((seat) => view.seats[seat]?.ai);

  const play = (move: string) =>
    moving.run(async () => show(await client.submitMove(view, move, token)));
  const undo = async () => show(await client.undoMove(view, token));
  async function askForHint() {
    setPointed(0);
    await client.analyze(view.matchId, token).then(setAnalysis, (failure) => {
      // Moving without waiting for the hint is no error.
      if (!["STALE_SEQ", "NOT_YOUR_TURN", "MATCH_OVER"].includes(failure.reason)) throw failure;
    });
  }

  const bar = (
    <div class="dock">
      <div class={isMyTurn ? "bar mine" : "bar"}>
        {view.toMove !== undefined && <SeatBadge game={view.game} seat={view.toMove} />}
        <p role="status">
          {isMyTurn ? (
            <>
              <strong>Your turn.</strong> {tableOf(view.game).task(view)}
              {view.roundSeq > 0 && " It stays sealed until all have chosen."}
            </>
          ) : view.roundSeq > 0 ? (
            <span class="waiting">
              {view.sealedMove && `You chose ${view.sealedMove}. `}
              Waiting for <Names view={view} seats={view.movers} />
            </span>
          ) : (
            view.toMove !== undefined && (
              <span class="waiting">
                <Name view={view} seat={view.toMove} /> {isAiToMove ? "is thinking" : "is to move"}
              </span>
            )
          )}
        </p>
        {view.deadlineMs > 0 && <Clock deadlineMs={deadlineHere(view, match)} />}
        {view.canUndo && (
          <button type="button" class="button" onClick={() => moving.run(undo)}>
            Undo
          </button>
        )}
        {isMyTurn && view.hints && (
          <button type="button" class="button" onClick={() => asking.run(askForHint)}>
            {asking.isBusy ? <span class="waiting">Hint</span> : "Hint"}
          </button>
        )}
      </div>
      <Problem text={moving.problem || (isMyTurn ? asking.problem : "")} />
      {view.seats[view.mySeat ?? -1]?.left && (
        <p class="bar">The AI plays your seat from here on. You can stay and watch.</p>
      )}
      {match.noWorker && isAiToMove && (
        <Problem text="No AI worker is connected. The match goes on once the server's operator starts one." />
      )}
    </div>
  );

  const notes = hints.length > 0 && (
    <section class="paper hints" aria-label="Hints">
      <div class="row spread">
        <h2>The AI would play</h2>
        <small>chance to win</small>
      </div>
      {hints.map(({ move, chanceToWin }, rank) => (
        <button
          key={move}
          type="button"
          class="button"
          onClick={() => play(move)}
          onPointerEnter={() => setPointed(rank)}
          onFocus={() => setPointed(rank)}
        >
          {move} <b>{Math.round(chanceToWin * 100)}%</b>
        </button>
      ))}
    </section>
  );

  return (
    <Layout
      {...match}
      bar={bar}
      notes={notes}
      hinted={hints[pointed]?.move}
      isBusy={moving.isBusy}
      play={play}
    />
  );
}
