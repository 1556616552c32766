/** The running clock, and each seat's bank. */

import { useContext } from "preact/hooks";
import type { MatchView } from "turnfold-client";
import { useServerNow } from "../serverTime";
import { connection } from "../service";
import { useSignal } from "../signal";
import { duration } from "../words";
import { Live } from "./live";

const HURRY_S = 10;
/** Out of touch, the page cannot know whether the clocks are running. */
const UNKNOWN_TIME = "–:––";

export function clockRule({ clock }: MatchView): string {
  if (!clock) return "";
  const { turnS, bankS, incrementS, handToAi } = clock;
  const increment = incrementS ? `, and gains ${duration(incrementS)} a turn` : "";
  return [
    bankS && `Each player has ${duration(bankS)} in all${increment}.`,
    turnS && `Each turn may take ${duration(turnS)}.`,
    `If time runs out, ${handToAi ? "the AI plays until the player is back" : "the player forfeits"}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** The seconds until a time that this view gave, which any outage since has put off. */
function useSecondsLeft(view: MatchView, untilMs: bigint): number | undefined {
  const { deadline } = useContext(Live) ?? {};
  const nowMs = useServerNow(250);
  if (!useSignal(connection)) return undefined;
  const told = deadline?.seq === view.seq ? deadline : undefined;
  const givenBackMs = told ? told.ms - Number(view.deadlineMs || view.startByMs) : 0;
  const leftMs = Number(untilMs) + givenBackMs - (told?.stoppedAtMs ?? nowMs);
  return Math.max(0, Math.ceil(leftMs / 1000));
}

export function Countdown({ view, untilMs }: { view: MatchView; untilMs: bigint }) {
  const leftS = useSecondsLeft(view, untilMs);
  return <span role="timer">{leftS === undefined ? UNKNOWN_TIME : duration(leftS)}</span>;
}

export function Clock({ view }: { view: MatchView }) {
  const leftS = useSecondsLeft(view, view.deadlineMs);
  const isStopped = useContext(Live)?.deadline?.stoppedAtMs;
  // It keeps its place while an AI is to move.
  if (!view.deadlineMs) return <span class="clock idle" />;
  return (
    <span class={isShort(leftS) ? "clock hurry" : "clock"}>
      <b role="timer" aria-label="Time left">
        {leftS === undefined ? UNKNOWN_TIME : duration(leftS)}
      </b>
      {isStopped ? "stopped" : view.clock?.handToAi ? "or AI plays" : "or forfeit"}
    </span>
  );
}

/** In a replay it shows what was left at that event. An AI has none. */
export function Bank({ view, seat }: { view: MatchView; seat: number }) {
  const remainingMs = view.remainingMs[seat];
  const isRunning = useContext(Live) && view.deadlineMs && view.movers.includes(seat);
  if (remainingMs === undefined || view.seats[seat]?.ai) return null;
  if (isRunning) return <RunningBank view={view} untilMs={view.runningSinceMs + remainingMs} />;
  return <span class="bank">{duration(Math.ceil(Number(remainingMs) / 1000))}</span>;
}

function RunningBank({ view, untilMs }: { view: MatchView; untilMs: bigint }) {
  const leftS = useSecondsLeft(view, untilMs);
  return (
    <span class={isShort(leftS) ? "bank running hurry" : "bank running"}>
      {leftS === undefined ? UNKNOWN_TIME : duration(leftS)}
    </span>
  );
}

function isShort(leftS?: number): boolean {
  return leftS !== undefined && leftS <= HURRY_S;
}
