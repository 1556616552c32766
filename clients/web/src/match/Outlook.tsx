/** How a move would turn out, in words. */

import type { Effect, MatchView } from "turnfold-client";
import { Name, seatName } from "../board/seats";
import type { Preview } from "../board/table";
import { describe, tableOf } from "../board/tables";
import { capitalised, signed } from "../words";
import { type Match, pointsOf } from "./match";

export function Outlook({ match, preview }: { match: Match; preview: Preview }) {
  const { view, game } = match;
  const { move, outcome } = preview;
  const effects = outcome?.effects ?? [];
  const remarks = outcome ? [...foretold(effects, view), ...cautions(outcome, match)] : [];
  return (
    <>
      <strong>{describe(move, view, game)}.</strong>{" "}
      {view.seats.map((_, seat) => {
        const points = pointsOf(seat, effects);
        return (
          points !== 0 && (
            <span key={seat} class={seat === view.mySeat ? "gain own" : "gain"}>
              {seat === view.mySeat ? "You" : <Name view={view} seat={seat} />} {signed(points)}
            </span>
          )
        );
      })}
      {remarks.map((said) => `${said}. `)}
    </>
  );
}

/** Effects that read alike are told once, with their number. */
function foretold(effects: Effect[], view: MatchView): string[] {
  const { foretell, isNews } = tableOf(view.game);
  function said(effect: Effect, times = 1): string {
    const words =
      foretell?.(effect, times) ?? (effect.points || !isNews(effect) ? "" : effect.text);
    const { seat = view.mySeat ?? 0 } = effect;
    if (!words || seat === view.mySeat) return capitalised(words);
    // U+2068 and U+2069 isolate a name, as <bdi> does.
    return `\u2068${seatName(view, seat)}\u2069: ${words}`;
  }
  const singly = effects.map((effect) => said(effect));
  return effects.flatMap((effect, place) => {
    const once = singly[place];
    if (!once || singly.indexOf(once) < place) return [];
    const times = singly.filter((other) => other === once).length;
    const together = said(effect, times);
    return times > 1 && together === once ? `${once} ×${times}` : together;
  });
}

function cautions(outcome: NonNullable<Preview["outcome"]>, { view, saved }: Match): string[] {
  const { endsTurn, warn } = tableOf(view.game);
  const { state, endsGame } = outcome;
  if (endsGame) return ["It ends the game"];
  // The service gives no state if a draw or a reveal follows, and either of those bars an undo.
  if (!state) return ["No undo"];
  const warning = saved.taught && warn?.(state);
  if (!endsTurn?.(state, view)) return warning ? [warning] : [];
  return warning ? [warning, "No undo"] : ["Ends your turn, with no undo"];
}
