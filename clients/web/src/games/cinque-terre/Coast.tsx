/** The fields above, the villages below, and the ring road between them. */

import type { CinqueTerreField, CinqueTerreVillage } from "turnfold-client/v1/cinque_terre_pb";
import { Icon, Piece, playing } from "../../board/controls";
import { SeatBadge, seatName } from "../../board/seats";
import { capitalised, range } from "../../words";
import { Cart, Die, Hills, Produce, Skyline } from "./art";
import { harvests, type Scene } from "./scene";

export function Coast({ scene, onHarvest }: { scene: Scene; onHarvest(produce: string): void }) {
  const { fields, villages } = scene.state;
  return (
    <div class="coast">
      <Hills />
      <div class="fields">
        {fields.map((field) => (
          <Field key={field.name} scene={scene} field={field} onHarvest={onHarvest} />
        ))}
      </div>
      <Road scene={scene} />
      <div class="villages">
        {villages
          .map((village, index) => (
            <Village key={village.name} scene={scene} village={village} variety={index} />
          ))
          .reverse()}
      </div>
    </div>
  );
}

function Field(props: { scene: Scene; field: CinqueTerreField; onHarvest(produce: string): void }) {
  const { board, components } = props.scene;
  const { name, supply } = props.field;
  return (
    <section class="plot" aria-label={`The ${name} field`}>
      <h3>{capitalised(name)}</h3>
      <div class="row">
        {components.produce
          .filter((produce) => produce in supply)
          .map((produce) => {
            const moves = harvests(board, produce);
            return (
              <Piece
                key={produce}
                class={supply[produce] ? "crop" : "crop gone"}
                label={`${moves.length > 0 ? "Harvest " : ""}${produce}, ${supply[produce]} left`}
                isHinted={moves.includes(board.hinted)}
                onPick={moves.length > 0 && (() => props.onHarvest(produce))}
              >
                <Produce name={produce} />
                {supply[produce]}
              </Piece>
            );
          })}
      </div>
    </section>
  );
}

function Road({ scene: { board, components, state, me } }: { scene: Scene }) {
  const { road } = components;
  const here = road.findIndex(({ name }) => name === me?.space);

  /** The fields run left to right along the top, and the villages back along the bottom. */
  function position(name: string) {
    const isVillage = road.find((space) => space.name === name)?.village;
    const side = road.filter((space) => space.village === isVillage);
    const along = (side.findIndex((space) => space.name === name) + 0.5) / side.length;
    return { left: `${100 * (isVillage ? 1 - along : along)}%`, top: isVillage ? "100%" : "0%" };
  }

  function drivingTo(name: string) {
    const there = road.findIndex((space) => space.name === name);
    const distance = (there - here + road.length) % road.length;
    return playing(board, here < 0 ? `start ${name}` : `move ${distance}`);
  }

  return (
    <div class="road">
      {["33%", "67%", "20%", "40%", "60%", "80%"].map((left, index) => (
        <span
          key={left}
          class="signpost"
          style={{ left, top: index < 2 ? "0%" : "100%" }}
          aria-hidden="true"
        >
          {index < 2 ? "›" : "‹"}
        </span>
      ))}
      {road.map(({ name }) => {
        const target = drivingTo(name);
        return (
          <span key={name} class="stop" style={position(name)}>
            {target.onPick && (
              <Piece
                class="drive"
                label={`${here < 0 ? "Start at" : "Drive to"} ${capitalised(name)}`}
                {...target}
              >
                {here < 0 ? "Start" : "Drive"}
              </Piece>
            )}
          </span>
        );
      })}
      {state.players.map(({ space }, seat) => {
        if (!space) return null;
        const parked = range(state.players.length).filter((n) => state.players[n]?.space === space);
        const place = position(space);
        const style = {
          ...place,
          "--parked": String(parked.length),
          "--slot": String(parked.indexOf(seat) - (parked.length - 1) / 2),
        };
        return (
          <span
            key={seat}
            class={`cart ${place.top === "0%" ? "" : "westward"} ${drivingTo(space).onPick ? "aside" : ""}`}
            style={style}
          >
            <Piece label={`${seatName(board.view, seat)}'s cart is at ${capitalised(space)}`}>
              <Icon>
                <Cart seat={seat} />
              </Icon>
            </Piece>
          </span>
        );
      })}
    </div>
  );
}

function Village({
  scene,
  village,
  variety,
}: {
  scene: Scene;
  village: CinqueTerreVillage;
  variety: number;
}) {
  const { board, components, state } = scene;
  const { name, dice, vendor } = village;
  const lire = components.road.find((space) => space.name === name)?.vendorLire;
  const holder =
    vendor === undefined ? "for the first full row" : `won by ${seatName(board.view, vendor)}`;
  return (
    <section class="village" aria-label={capitalised(name)}>
      <Skyline variety={variety} />
      <div class="stall">
        <h3>{capitalised(name)}</h3>
        <Piece class="vendor" label={`Most Popular Vendor: ${lire} lire, ${holder}`}>
          {vendor === undefined ? lire : <SeatBadge game={board.game.name} seat={vendor} />}
        </Piece>
        <div class="prices">
          {Object.entries(dice)
            .sort(([a, pipsA], [b, pipsB]) => pipsB - pipsA || a.localeCompare(b))
            .map(([produce, pips]) => (
              <Piece key={produce} label={`Pays ${pips} for ${produce}`}>
                <Produce name={produce} />
                <Die pips={pips} />
              </Piece>
            ))}
        </div>
        {state.players.map(({ rows }, seat) => {
          const cubes = rows.find((row) => row.village === name)?.cubes ?? [];
          return (
            <Piece
              key={seat}
              class="sold"
              label={`${seatName(board.view, seat)} has sold ${cubes.join(", ") || "nothing"} here`}
            >
              <SeatBadge game={board.game.name} seat={seat} />
              {range(components.rowSize).map((slot) => (
                <span key={slot} class="slot">
                  {cubes[slot] && <Produce name={cubes[slot]} />}
                </span>
              ))}
            </Piece>
          );
        })}
      </div>
    </section>
  );
}
