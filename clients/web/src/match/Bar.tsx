/** Says what is to be decided, or how the chosen move would turn out, and confirms it. */

import { Button } from "../Button";
import { startAfresh } from "../board/choosing";
import { Name, Names } from "../board/seats";
import type { Preview } from "../board/table";
import { describe, tableOf } from "../board/tables";
import { GlyphButton } from "../Glyph";
import { useMedia } from "../screen";
import type { Match } from "./match";
import { Outlook } from "./Outlook";
import type { Pending, useMoves } from "./useMoves";

interface BarProps {
  match: Match;
  moves: ReturnType<typeof useMoves>;
  preview?: Preview;
}

export function Bar({ match, moves, preview }: BarProps) {
  const { view } = match;
  const isMyTurn = view.legalMoves.length > 0;
  const mayConfirm = Boolean(moves.chosen) && moves.chosen === moves.shown;
  // For a finger the button never leaves, so that a second tap on it can hit nothing else.
  const hasConfirm = (useMedia("(any-pointer: coarse)") && view.mySeat !== undefined) || mayConfirm;
  if (moves.stalled) return <Stalled pending={moves.stalled} onWithdraw={moves.withdraw} />;
  return (
    <div class={isMyTurn ? "bar mine" : "bar"}>
      <p role="status">
        {preview ? <Outlook match={match} preview={preview} /> : <Prompt match={match} />}
      </p>
      {mayConfirm && !moves.isBusy && (
        <GlyphButton name="cancel" label="Cancel" onClick={startAfresh} />
      )}
      {hasConfirm && (
        <Button kind="primary" disabled={!mayConfirm || moves.isBusy} onClick={moves.confirm}>
          <span class={moves.isBusy ? "thinking" : undefined}>Confirm</span>
        </Button>
      )}
    </div>
  );
}

/** Its button is at the left, so that an impatient tap on Confirm withdraws nothing. */
function Stalled({ pending, onWithdraw }: { pending: Pending; onWithdraw(): void }) {
  return (
    <div class="bar stalled">
      <Button disabled={pending.isWithdrawn} onClick={onWithdraw}>
        Withdraw
      </Button>
      <p role="status" class="waiting">
        <strong>{pending.isWithdrawn ? "Withdrawing" : "Still sending"}:</strong> {pending.what}
      </p>
    </div>
  );
}

function Prompt({ match: { view, game, noWorker } }: { match: Match }) {
  const isAiToMove = view.movers.some((seat) => view.seats[seat]?.ai);
  if (view.legalMoves.length > 0) {
    return (
      <>
        <strong>Your turn.</strong> {tableOf(view.game).task(view)}
        {view.roundSeq > 0 && " It stays sealed until all have chosen."}
      </>
    );
  }
  if (noWorker && isAiToMove) {
    return "No AI worker is connected. The match goes on once the server's operator starts one.";
  }
  return (
    <span class="waiting">
      {view.seats[view.mySeat ?? -1]?.left && "The AI plays your seat from here on. "}
      {view.sealedMove && `You chose: ${describe(view.sealedMove, view, game)}. `}
      {view.roundSeq > 0 ? (
        <>
          Waiting for <Names view={view} seats={view.movers} />
        </>
      ) : (
        view.toMove !== undefined && (
          <>
            <Name view={view} seat={view.toMove} /> {isAiToMove ? "is thinking" : "is to move"}
          </>
        )
      )}
    </span>
  );
}
