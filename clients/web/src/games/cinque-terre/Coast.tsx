/** The fields above, the villages below, and the ring road between them. */

import type { ComponentChildren } from "preact";
import type { CinqueTerreField, CinqueTerreVillage } from "turnfold-client/v1/cinque_terre_pb";
import { Icon, Piece, playing } from "../../board/controls";
import { SeatBadge, seatName } from "../../board/seats";
import { capitalised, listed, range } from "../../words";
import { Cart, Hills, Produce, Skyline, Vineyard } from "./art";
import { type Scene, salesIn, unlistedPrice } from "./scene";
import { placeName } from "./wording";

// Made once, so that no render goes through them again.
const [HILLS, VINEYARD] = [<Hills key="hills" />, <Vineyard key="vineyard" />];

export function Coast({ scene }: { scene: Scene }) {
  const { fields } = scene.state;
  // The road runs east along the fields, and back west along the villages.
  const villages = scene.state.villages.toReversed();
  // A field is as wide as its kinds need, and its stop on the road stays in line with it.
  const widths = fields.map(({ supply }) => `minmax(0, ${Object.keys(supply).length + 2}fr)`);
  return (
    <div class="coast" style={{ "--fields": widths.join(" ") }}>
      {HILLS}
      <div class="places eastward">
        {fields.map((field) => (
          <Field key={field.name} scene={scene} field={field} />
        ))}
      </div>
      <div class="road">
        {VINEYARD}
        {[fields, villages].map((side, lane) => (
          <div key={lane} class={lane ? "places westward" : "places eastward"}>
            {side.map(({ name }) => (
              <Stop key={name} scene={scene} name={name} />
            ))}
          </div>
        ))}
      </div>
      <div class="places">
        {villages.map((village, index) => (
          <Village key={village.name} scene={scene} village={village} variety={index} />
        ))}
      </div>
    </div>
  );
}

interface PlaceProps {
  scene: Scene;
  name: string;
  class: string;
  /** What is there, for a screen reader. */
  contents: string;
  children: ComponentChildren;
}

/** A field or a village. If the cart may go there, all of it is the target. */
function Place({ scene: { board, components, me }, name, ...props }: PlaceProps) {
  const { road } = components;
  const [here = -1, there = 0] = [me?.space, name].map((one) =>
    road.findIndex((space) => space.name === one),
  );
  const distance = (there - here + road.length) % road.length;
  const target = playing(board, here < 0 ? `start ${name}` : `move ${distance}`);
  const place = placeName(name, components);
  return (
    <div class="place">
      <Piece class={props.class} label={`${capitalised(place)}: ${props.contents}`}>
        {props.children}
      </Piece>
      {target.onPick && (
        <Piece label={`${here < 0 ? "Start at" : "Move to"} ${place}`} {...target} />
      )}
    </div>
  );
}

function Field({ scene, field: { name, supply } }: { scene: Scene; field: CinqueTerreField }) {
  const kinds = scene.components.produce.filter((produce) => produce in supply);
  const harvested = scene.lately.flatMap((deed) =>
    deed.case === "harvested" ? deed.value.produce : [],
  );
  return (
    <Place
      scene={scene}
      name={name}
      class="plot"
      contents={listed(kinds.map((kind) => `${supply[kind]} ${kind}`))}
    >
      <b>{capitalised(name)}</b>
      <span class="crops">
        {kinds.map((produce) => (
          <span key={produce} class={harvested.includes(produce) ? "crop lately" : "crop"}>
            <Produce name={produce} />
            {supply[produce]}
          </span>
        ))}
      </span>
    </Place>
  );
}

function Stop({
  scene: { board, components, state, lately, coming },
  name,
}: {
  scene: Scene;
  name: string;
}) {
  const arrival = coming.find((deed) => deed.case === "arrived" && deed.value === name);
  const hasMoved = (seat: number) =>
    lately.some((deed) => deed.case === "arrived" && deed.seat === seat);
  return (
    <span class="stop">
      {state.players.map(
        ({ space }, seat) =>
          space === name && (
            <Piece
              key={seat}
              class={`cart ${seat === board.view.mySeat ? "own" : hasMoved(seat) ? "lately" : ""}`}
              label={`${seatName(board.view, seat)}'s cart is at ${placeName(name, components)}`}
            >
              <Icon>
                <Cart seat={seat} />
              </Icon>
            </Piece>
          ),
      )}
      {arrival && (
        <span class="cart ghost">
          <Icon>
            <Cart seat={arrival.seat ?? 0} />
          </Icon>
        </span>
      )}
    </span>
  );
}

function Village(props: { scene: Scene; village: CinqueTerreVillage; variety: number }) {
  const { scene, village, variety } = props;
  const { board, components, state } = scene;
  const { name, dice, vendor } = village;
  const lire = components.road.find((space) => space.name === name)?.vendorLire;
  const prices = Object.entries(dice).sort(
    ([a, pipsA], [b, pipsB]) => pipsB - pipsA || a.localeCompare(b),
  );
  const rows = state.players.map(
    (player) => player.rows.find((row) => row.village === name)?.cubes ?? [],
  );
  const contents = [
    `pays ${listed([...prices.map(([produce, pips]) => `${pips} for ${produce}`), `${unlistedPrice(state)} for any other produce`])}`,
    `Most Popular Vendor card: ${vendor === undefined ? `${lire} lire` : `won by ${seatName(board.view, vendor)}`}`,
    ...rows.flatMap((cubes, seat) =>
      cubes.length > 0 ? `${seatName(board.view, seat)} has sold ${listed(cubes)}` : [],
    ),
  ];
  return (
    <div class="village">
      <Skyline variety={variety} />
      <Place scene={scene} name={name} class="stall" contents={contents.join(". ")}>
        <span class="vendor">
          {vendor === undefined ? lire : <SeatBadge game={board.game.name} seat={vendor} />}
        </span>
        <b>{capitalised(name)}</b>
        <span class="prices">
          {prices.map(([produce, pips]) => (
            <span key={produce}>
              <Produce name={produce} />
              {pips}
            </span>
          ))}
        </span>
        <span class="rows">
          {rows.map((cubes, seat) => (
            <Row key={seat} {...{ scene, cubes, seat }} village={name} />
          ))}
        </span>
      </Place>
    </div>
  );
}

/** One player's sales in a village. On a phone, only the viewer's shows more than its count. */
function Row({
  scene,
  village,
  cubes,
  seat,
}: {
  scene: Scene;
  village: string;
  cubes: string[];
  seat: number;
}) {
  const { board, components } = scene;
  const [lately, coming] = [
    salesIn(scene.lately, village, seat),
    salesIn(scene.coming, village, seat),
  ];
  const shown = [...cubes, ...coming];
  const isNew = (slot: number) => {
    const alike = (some: string[]) => some.filter((cube) => cube === cubes[slot]).length;
    return alike(cubes.slice(slot)) <= alike(lately);
  };
  return (
    <span class={`sold ${seat === board.view.mySeat ? "own" : ""} ${cubes.length ? "" : "none"}`}>
      <SeatBadge game={board.game.name} seat={seat} />
      <span class={lately.length > 0 ? "count lately" : "count"}>{cubes.length}</span>
      {range(components.rowSize).map((slot) => (
        <span
          key={slot}
          class={`slot ${slot >= cubes.length ? "ghost" : isNew(slot) ? "lately" : ""}`}
        >
          {shown[slot] && <Produce name={shown[slot]} />}
        </span>
      ))}
    </span>
  );
}
