import type { MatchView } from "turnfold-client";
import { useServerNow } from "../serverTime";
import { duration } from "../words";
import type { Match } from "./match";

const HURRY_S = 10;

export function clockRule({ clock }: MatchView): string {
  if (!clock) return "";
  const fate = clock.handToAi ? "the AI takes over the seat for good" : "the player forfeits";
  return `Each turn may take ${duration(clock.turnS)}. If time runs out, ${fate}.`;
}

export function Clock({ match: { view, givenBack } }: { match: Match }) {
  const nowMs = useServerNow(250);
  const deadlineMs = Number(view.deadlineMs) + (givenBack?.seq === view.seq ? givenBack.ms : 0);
  const leftS = Math.max(0, Math.ceil((deadlineMs - nowMs) / 1000));
  // It keeps its place while an AI is to move.
  if (!view.deadlineMs) return <span class="clock idle" />;
  return (
    <span class={leftS <= HURRY_S ? "clock hurry" : "clock"}>
      <b role="timer" aria-label="Time left">
        {duration(leftS)}
      </b>
      {view.clock?.handToAi ? "or AI plays" : "or forfeit"}
    </span>
  );
}
