/** The seats, the shared zones and the viewer's hand. */

import { useState } from "preact/hooks";
import type { MatchView } from "turnfold-client";
import { Piece } from "../board/controls";
import { Value } from "../board/Fields";
import { Name, SeatBadge, seatName } from "../board/seats";
import type { BoardProps } from "../board/table";
import { Dialog } from "../Page";
import { Cards, type Drawing, Grid, Market, Pile, Spread, titleOf } from "./areas";
import { Card } from "./Card";
import { type Kit, positionOf, stacked, type ZoneSpec } from "./model";
import { tapOn } from "./moves";
import { useTaps } from "./useTaps";

export function Board({ kit, ...board }: BoardProps & { kit: Kit }) {
  const { view } = board;
  const taps = useTaps(kit, board);
  const [opened, open] = useState<{ title: string; cards: string[] }>();
  const position = positionOf(view.state);
  const moves = board.recent.map(({ kind }) => (kind.case === "moved" ? kind.value.move : ""));
  const drawing: Drawing = {
    ...{ kit, position, taps, me: view.mySeat },
    recent: new Set(moves.flatMap((move) => move.split(" "))),
    lookThrough: (title, cards) => open({ title, cards }),
  };
  const shared = kit.zones.filter(
    ({ name, by_seat }) => !by_seat && (name in position || name === "draw_pile"),
  );
  // With no market and no grid, the middle has room for whole cards: first, those that seats lay.
  const hasRoom = kit.zones.every(({ kind }) => kind === "cards");
  const laid = kit.zones.find((zone) => hasRoom && zone.by_seat && zone.seen_by === "all");
  const areSpread = hasRoom && !laid;
  const hand = kit.zones.find((zone) => zone.name === "hands");
  const counters = kit.counters.filter(({ by_seat }) => !by_seat);
  const glossary = kit.faces.filter((face) => face.text).map((face) => face.name);
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it may scroll. */}
      <section class="scene zones" aria-label="Table" tabIndex={0}>
        <ul class="seats" data-seats={view.seats.length}>
          {view.seats.map((_, seat) => (
            <Seat key={seat} {...{ drawing, view, seat, laid }} />
          ))}
        </ul>
        <div class="centre">
          {shared.map((zone) =>
            zone.kind === "market" ? (
              <Market key={zone.name} {...{ drawing, zone }} />
            ) : (
              zone.kind === "grid" && <Grid key={zone.name} {...{ drawing, zone }} />
            ),
          )}
          {hasRoom && (
            <div class="middle">
              {laid
                ? view.seats.map((_, seat) => (
                    <Spread
                      key={seat}
                      {...{ drawing, zone: laid, seat }}
                      caption={
                        <>
                          <SeatBadge game={view.game} seat={seat} />
                          <Name view={view} seat={seat} />
                        </>
                      }
                    />
                  ))
                : shared.map((zone) => <Spread key={zone.name} {...{ drawing, zone }} />)}
            </div>
          )}
          <div class="shared">
            {counters.map((one) => (
              <Counter key={one.name} name={one.name} value={position[one.name]} />
            ))}
            {shared.map(
              (zone) =>
                zone.kind === "cards" &&
                !areSpread && <Pile key={zone.name} {...{ drawing, zone }} most={6} />,
            )}
            {glossary.length > 0 && (
              <button
                type="button"
                class="pile"
                onClick={() => open({ title: "The cards", cards: glossary })}
              >
                All cards
              </button>
            )}
          </div>
        </div>
      </section>
      {view.mySeat !== undefined && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it may scroll.
        <section class="tray zones" aria-label="Your hand" tabIndex={0}>
          {hand && <Cards {...{ drawing, zone: hand, seat: view.mySeat }} size="full" />}
          <div class="choices">
            {taps.buttons.map(({ label, target }) => (
              <Piece key={label} class="button" label={label} {...target}>
                {label}
              </Piece>
            ))}
          </div>
        </section>
      )}
      {opened && (
        <Dialog title={opened.title} class="felt" onClose={() => open(undefined)}>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the dialog may scroll. */}
          <div class="cards browsed" tabIndex={0}>
            {stacked(opened.cards).map(([name, count], place) => (
              <Card key={place} {...{ kit, name, count }} />
            ))}
          </div>
        </Dialog>
      )}
    </>
  );
}

function Seat(props: { drawing: Drawing; view: MatchView; seat: number; laid?: ZoneSpec }) {
  const { drawing, view, seat, laid } = props;
  const { kit, position, me } = drawing;
  const { teams = [], out = [] } = position._table;
  const team = teams.findIndex((seats) => seats.includes(seat));
  const isOut = out.includes(seat);
  const myTeam = teams.findIndex((seats) => seats.includes(me ?? -1));
  const rival = myTeam >= 0 && teams.length === 2 ? "opponent" : `team ${team + 1}`;
  const note = seat === me ? "you" : team >= 0 && (team === myTeam ? "partner" : rival);
  const target = drawing.taps.target(tapOn.seat(seat));
  const heading = (
    <>
      <SeatBadge game={view.game} seat={seat} />
      <Name view={view} seat={seat} /> {isOut ? <b class="out">Out</b> : <small>{note}</small>}
    </>
  );
  const zones = kit.zones.filter(
    ({ name, by_seat }) =>
      by_seat && name in position && name !== laid?.name && !(name === "hands" && seat === me),
  );
  return (
    <li class={isOut ? "is-out" : ""} data-team={team} aria-current={view.movers.includes(seat)}>
      {target.onPick ? (
        <Piece
          class="heading"
          label={[seatName(view, seat), isOut ? "Out" : note].filter(Boolean).join(", ")}
          {...target}
        >
          {heading}
        </Piece>
      ) : (
        <div class="heading">{heading}</div>
      )}
      <div class="holding">
        {kit.counters.map(({ name, by_seat }) => {
          const value = by_seat ? (position[name] as unknown[] | null)?.[seat] : undefined;
          return value !== undefined && <Counter key={name} {...{ name, value }} />;
        })}
        {zones.map((zone) => (
          <Pile
            key={zone.name}
            {...{ drawing, zone, seat }}
            most={zone.name === "hands" ? 13 : 1}
          />
        ))}
      </div>
    </li>
  );
}

/** A flag shows only while it is set, and a list only while it has something. */
function Counter({ name, value }: { name: string; value: unknown }) {
  if (value === false || value === null || value === undefined || String(value) === "") return null;
  return (
    <div class={value === true ? "counter flag" : "counter"}>
      {titleOf({ name })} {value !== true && <Value value={value} />}
    </div>
  );
}
