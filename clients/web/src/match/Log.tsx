/** The last turns, newest first, and why they scored. */

import type { ComponentChildren } from "preact";
import type { Event, MatchView } from "turnfold-client";
import { Chooser } from "turnfold-client/v1/event_pb";
import { Name, SeatBadge } from "../board/seats";
import { tableOf } from "../board/tables";
import { signed, spaced } from "../words";
import type { Turn } from "./match";
import { Names } from "./Players";

const TURNS_SHOWN = 30;

export function Log({ turns, view }: { turns: Turn[]; view: MatchView }) {
  return (
    <section class="log" role="log" aria-label="Moves">
      {turns
        .slice(-TURNS_SHOWN)
        .reverse()
        .map((turn) => (
          <Entry key={turn.seq} turn={turn} view={view} />
        ))}
    </section>
  );
}

function Entry({ turn: { seat, events }, view }: { turn: Turn; view: MatchView }) {
  if (seat === undefined) {
    const said = events[0] && announcement(events[0], view);
    return said ? <p class="announcement">{said}</p> : null;
  }
  const lines = events.flatMap((event) => linesOf(event, view));
  return (
    <div class="turn">
      <SeatBadge game={view.game} seat={seat} />
      <Name view={view} seat={seat} />
      {lines.length > 0 ? lines : <p>ends the turn</p>}
    </div>
  );
}

function linesOf({ kind, effects }: Event, view: MatchView): ComponentChildren[] {
  if (kind.case !== "moved") return [];
  const table = tableOf(view.game);
  const { move, seat: mover, by, sealed } = kind.value;
  const told = sealed && mover !== view.mySeat ? "has chosen" : table.tell(move);
  const news = effects.filter(table.isNews);
  const touchesOthers = news.some(({ seat = mover }) => seat !== mover);
  return [
    told && <p>{told}</p>,
    by === Chooser.FALLBACK && <p class="effect">The AI failed, so the server chose a move.</p>,
    ...news.map(({ seat, text, points }, index) => (
      <p key={index} class={told ? "effect" : undefined}>
        <span>
          {seat !== undefined && touchesOthers && <Name view={view} seat={seat} />} {text}
        </span>
        {points !== 0 && <b>{signed(points)}</b>}
      </p>
    )),
  ].filter(Boolean);
}

function announcement({ kind }: Event, view: MatchView): ComponentChildren {
  switch (kind.case) {
    case "started":
      return "The match starts.";
    case "resigned":
      return (
        <>
          <Name view={view} seat={kind.value.seat} /> resigns.
        </>
      );
    case "timedOut":
      return (
        <>
          <Names view={view} seats={[kind.value.seat, ...kind.value.others]} />{" "}
          {kind.value.others.length > 0 ? "run" : "runs"} out of time.
        </>
      );
    case "ended":
      return `The match is over: ${spaced(kind.value.reason)}.`;
    default:
      return undefined;
  }
}
