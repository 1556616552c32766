/** Says what is to be decided, or how the chosen move would turn out, and confirms it. */

import type { MatchView } from "turnfold-client";
import { Button } from "../Button";
import { startAfresh } from "../board/choosing";
import { Name, Names } from "../board/seats";
import type { Preview } from "../board/table";
import { describe, tableOf } from "../board/tables";
import { GlyphButton } from "../Glyph";
import { useMedia } from "../screen";
import { impatientClient } from "../service";
import { counted } from "../words";
import { Countdown } from "./Clock";
import { useAway } from "./live";
import type { Match } from "./match";
import { Outlook } from "./Outlook";
import type { Pending, useMoves } from "./useMoves";
import type { SeatAction } from "./useSeatAction";

interface BarProps {
  match: Match;
  moves: ReturnType<typeof useMoves>;
  action: SeatAction;
  preview?: Preview;
}

export function Bar({ match, moves, action, preview }: BarProps) {
  const { view } = match;
  const isMyTurn = view.legalMoves.length > 0;
  const mayConfirm = Boolean(moves.chosen) && moves.chosen === moves.shown;
  // For a finger the button never leaves, so that a second tap on it can hit nothing else.
  const hasConfirm = (useMedia("(any-pointer: coarse)") && view.mySeat !== undefined) || mayConfirm;
  if (moves.stalled) return <Stalled pending={moves.stalled} onWithdraw={moves.withdraw} />;
  if (view.canReclaim || view.pausedUntilMs) return <Halted view={view} action={action} />;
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

/** As in `Stalled`, its button is away from where Confirm was. */
function Halted({ view, action }: { view: MatchView; action: SeatAction }) {
  const mine = view.seats[view.mySeat ?? -1];
  const call = view.canReclaim ? "reclaimSeat" : "resumeMatch";
  return (
    <div class="bar">
      {mine && (view.canReclaim || !mine.left) && (
        <Button
          kind="primary"
          disabled={action.isBusy}
          onClick={() => action.send((token) => impatientClient[call](view.matchId, token))}
        >
          {view.canReclaim ? "I am back" : "Resume"}
        </Button>
      )}
      {view.canReclaim ? (
        <p role="status">
          <strong>The AI is playing your seat.</strong> You can take it back{" "}
          {counted(mine?.reclaimsLeft ?? 0, "more time")}.
        </p>
      ) : (
        <p>
          <strong role="status">Paused.</strong> Play goes on in{" "}
          <Countdown view={view} untilMs={view.pausedUntilMs} />, or when a player resumes.
        </p>
      )}
    </div>
  );
}

function Prompt({ match: { view, game, noWorker } }: { match: Match }) {
  const isAway = useAway(view);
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
            {isAway(view.toMove) && ", but is not connected"}
          </>
        )
      )}
    </span>
  );
}
