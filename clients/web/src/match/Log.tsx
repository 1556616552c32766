/** The last turns, newest first, and why they scored. */

import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { Event, GameInfo, MatchView } from "turnfold-client";
import { Chooser } from "turnfold-client/v1/event_pb";
import { Name, SeatBadge } from "../board/seats";
import { tableOf } from "../board/tables";
import { signed } from "../words";
import { announcementsOf } from "./announcements";
import type { Turn } from "./match";

const TURNS_SHOWN = 30;

interface Shown {
  view: MatchView;
  game: GameInfo;
}

export function Log({ turns, ...shown }: Shown & { turns: Turn[] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls.
    <section class="log" role="log" aria-label="Moves" aria-live="off" tabIndex={0}>
      {turns
        .slice(-TURNS_SHOWN)
        .reverse()
        .map((turn) => (
          <Entry key={turn.seq} turn={turn} {...shown} />
        ))}
    </section>
  );
}

/** Only the last entry grows, so the others are drawn once. */
function Entry({ turn, view, game }: Shown & { turn: Turn }) {
  const names = JSON.stringify(view.seats.map((seat) => seat.name));
  return useMemo(
    () => entryOf(turn, { view, game }),
    [turn.events.length, turn.events.at(-1), names, view.mySeat],
  );
}

function entryOf({ seat, events, view: then }: Turn, { view, game }: Shown) {
  if (seat === undefined) {
    return events
      .flatMap((event) => announcementsOf(event, then))
      .map((said, place) => (
        <p key={place} class="announcement">
          {said.seat !== undefined && <Name view={view} seat={said.seat} />} {said.text}.
        </p>
      ));
  }
  const lines = events.flatMap((event) => linesOf(event, { view, game }));
  return (
    <div class="turn">
      <SeatBadge game={view.game} seat={seat} />
      <span>
        <Name view={view} seat={seat} /> {then.seats[seat]?.left && <small>played by the AI</small>}
      </span>
      {lines.length > 0 ? lines : <p>ends the turn</p>}
    </div>
  );
}

/** A move, after its player's name. Empty if its effects tell it. */
export function told({ kind }: Event, view: MatchView): string {
  if (kind.case !== "moved") return "";
  const { move, seat, sealed } = kind.value;
  return sealed && seat !== view.mySeat ? "has chosen" : tableOf(view.game).tell(move, view);
}

function linesOf(event: Event, { view, game }: Shown): ComponentChildren[] {
  const { kind, effects } = event;
  if (kind.case !== "moved") return [];
  const table = tableOf(view.game);
  const { seat: mover, by } = kind.value;
  const deed = told(event, view);
  const news = (table.condense?.(effects) ?? effects).filter(table.isNews);
  const touchesOthers = news.some(({ seat = mover }) => seat !== mover);
  return [
    deed && <p>{deed}</p>,
    by === Chooser.FALLBACK && <p class="effect">The AI failed, so the server chose a move.</p>,
    ...news.map((effect, index) => (
      <p key={index} class={deed ? "effect" : undefined}>
        <span>
          {effect.seat !== undefined && touchesOthers && <Name view={view} seat={effect.seat} />}{" "}
          {table.narrate?.(effect, game) ?? effect.text}
        </span>
        {effect.points !== 0 && <b>{signed(effect.points)}</b>}
      </p>
    )),
  ].filter(Boolean);
}
