import type {
  OverlandRouteComponents,
  OverlandRoutePlace,
  OverlandRouteView,
} from "turnfold-client/v1/overland_route_pb";
import { Spot } from "../../board/controls";
import { Scene } from "../../board/Scene";
import type { BoardProps } from "../../board/table";
import {
  Card,
  Country,
  Depot,
  FRAME,
  HEIGHT,
  Miniature,
  Padlock,
  segmentPath,
  Terminus,
  WIDTH,
} from "./art";
import { type Change, faceInWords, faceOf, otherSideOf } from "./changes";
import { kindOf, stateOf } from "./messages";

const PADDING = 14;
const SIZE = { width: 7 * WIDTH + 2 * PADDING, height: 4 * HEIGHT + 2 * PADDING };
const COUNTRY = <Country {...SIZE} />;
const JOINED = "#fbd97c";
const ROUTE = "#ffc21a";
const OPPOSITE: Record<string, string> = { ne: "sw", se: "nw", nw: "se", sw: "ne" };

interface DiamondProps {
  board: BoardProps;
  components: OverlandRouteComponents;
  state: OverlandRouteView;
  chosen?: string;
  previewed?: Change;
  choose(place: string): void;
}

export function Diamond({ board, components, state, chosen, previewed, choose }: DiamondProps) {
  // A preview lights the track as it would be, and none until the service has said.
  const after = board.preview?.outcome;
  const lines = after?.state ? stateOf(after).lines : previewed ? [] : state.lines;
  const routes = lines.filter((line) => line.isRoute);
  const lit = (routes.length > 0 ? routes : lines).flatMap((line) => line.steps);
  const glow = routes.length > 0 ? ROUTE : JOINED;
  const placeNamed = (name: string) => components.places.find((place) => place.name === name);
  const changed = board.recent
    .flatMap((event) => event.effects)
    .map(kindOf)
    .findLast((kind) => kind.case === "changed")?.value.after?.place;

  const [hinted, played] = [board.hinted, board.played].map((move) => move?.split(" ")[1]);

  const isLit = (place?: string, end?: string) =>
    lit.some(
      ({ place: at, segment }) => at === place && [segment?.fromEnd, segment?.toEnd].includes(end),
    );

  function draw(place: OverlandRoutePlace) {
    const laid = state.diamond.find((card) => card.place === place.name);
    if (!laid)
      return (
        <Terminus
          seat={place.seat ?? 0}
          isWest={place.column === 0}
          bedOf={(side) => {
            const end = (side < 0 ? "n" : "s") + (place.column === 0 ? "e" : "w");
            return isLit(place.neighbours[end], OPPOSITE[end]) ? glow : undefined;
          }}
        />
      );
    const isPreview = previewed?.place === place.name;
    const lay = isPreview ? previewed : laid;
    return (
      <g
        key={`${lay.card} ${lay.way}`}
        class={isPreview || changed === place.name ? "turning" : undefined}
      >
        <title>{`${place.name}: ${faceInWords(faceOf(lay, components))}`}</title>
        <Card
          face={faceOf(lay, components)}
          bedOf={(segment) => (isLit(place.name, segment.fromEnd) ? glow : undefined)}
        />
        {place.seat !== undefined && <Depot seat={place.seat} />}
        <g class="other-side" transform="translate(0 47) scale(.15)">
          <Miniature face={otherSideOf(lay, components)} />
        </g>
        {state.banned === place.name && board.view.toMove !== undefined && <Padlock />}
      </g>
    );
  }

  return (
    <Scene class="diamond" {...SIZE} target={HEIGHT} subject={state.movesPlayed}>
      {COUNTRY}
      <text class="moves-left" x={SIZE.width - 20} y="44">
        {state.movesPlayed} of {components.moveLimit} moves
      </text>
      {components.places.map((place) => (
        <g key={place.name} transform={at(place)}>
          {draw(place)}
        </g>
      ))}
      {routes
        .flatMap((route) => route.steps)
        .map(({ place, segment }, index) => (
          <path
            key={index}
            class="route"
            transform={at(placeNamed(place))}
            d={segment && segmentPath(segment)}
          />
        ))}
      {state.diamond
        .filter(({ place }) => board.view.legalMoves.some((move) => move.split(" ")[1] === place))
        .map((laid) => (
          <Spot
            key={laid.place}
            label={`Change ${laid.place}: ${faceInWords(faceOf(laid, components))}`}
            transform={at(placeNamed(laid.place))}
            isChosen={laid.place === chosen}
            isHinted={laid.place === hinted}
            isPlayed={laid.place === played}
            onPick={() => choose(laid.place)}
          >
            <rect x={-WIDTH / 2} y={-HEIGHT / 2} width={WIDTH} height={HEIGHT} fill="transparent" />
            <rect class="rim" {...FRAME} />
            <rect class="halo" {...FRAME} />
          </Spot>
        ))}
      {components.places.map((place) => (
        <g key={place.name} transform={at(place)}>
          {place.kind === "terminus" ? (
            <City place={place} />
          ) : (
            <text
              class={
                [chosen, changed, hinted, played].includes(place.name)
                  ? "place-name marked"
                  : "place-name"
              }
              x="-53"
              y="-54"
            >
              {place.name}
            </text>
          )}
        </g>
      ))}
    </Scene>
  );
}

function at({ column, row }: { column: number; row: number } = { column: 0, row: 0 }): string {
  return `translate(${PADDING + (column + 0.5) * WIDTH} ${PADDING + ((row + 1) * HEIGHT) / 2})`;
}

/** Its name stands below it, where there is room to be read on a phone. */
function City({ place }: { place: OverlandRoutePlace }) {
  const side = place.column === 0 ? -1 : 1;
  return (
    <text
      class="city"
      x={(side * WIDTH) / 2}
      y={HEIGHT * 1.3}
      text-anchor={side < 0 ? "start" : "end"}
    >
      {place.title}
    </text>
  );
}
