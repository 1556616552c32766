/** Says what is to be decided, or how the chosen move would turn out, and confirms it. */

import { Button } from "../Button";
import { startAfresh } from "../board/choosing";
import { Name, Names, seatName } from "../board/seats";
import type { Preview } from "../board/table";
import { describe, tableOf } from "../board/tables";
import { GlyphButton } from "../Glyph";
import { useMedia } from "../screen";
import { capitalised, signed } from "../words";
import type { Match } from "./match";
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

function Outlook({ match: { view, game }, preview }: { match: Match; preview: Preview }) {
  const table = tableOf(game.name);
  const { effects = [], endsGame } = preview.outcome ?? {};
  const gains = view.seats.flatMap((_, seat) => {
    const points = effects.reduce((sum, one) => sum + (one.seat === seat ? one.points : 0), 0);
    return points ? [{ seat, points }] : [];
  });
  const remarks = effects.flatMap((effect) => {
    const said =
      table.foretell?.(effect) ?? (effect.points || !table.isNews(effect) ? "" : effect.text);
    const { seat = view.mySeat ?? 0 } = effect;
    if (!said || seat === view.mySeat) return said ? [capitalised(said)] : [];
    // U+2068 and U+2069 isolate a name, as <bdi> does.
    return [`\u2068${seatName(view, seat)}\u2069: ${said}`];
  });
  return (
    <>
      <strong>{describe(preview.move, view, game)}.</strong>{" "}
      {gains.map(({ seat, points }) => (
        <span key={seat} class={seat === view.mySeat ? "gain own" : "gain"}>
          {seat === view.mySeat ? "You" : <Name view={view} seat={seat} />} {signed(points)}
        </span>
      ))}
      {[...new Set(remarks), ...(endsGame ? ["It ends the game"] : [])].map((said) => `${said}. `)}
    </>
  );
}
