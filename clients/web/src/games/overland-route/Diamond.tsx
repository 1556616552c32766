import { unpack } from "turnfold-client";
import {
  type OverlandRouteComponents,
  OverlandRouteEffectSchema,
  type OverlandRoutePlace,
  type OverlandRouteView,
} from "turnfold-client/v1/overland_route_pb";
import { Spot } from "../../board/controls";
import type { BoardProps } from "../../board/table";
import { Card, Country, Depot, HEIGHT, Miniature, segmentPath, Terminus, WIDTH } from "./art";
import { type Change, faceInWords, faceOf, otherSideOf } from "./changes";

const PADDING = 14;
const SIZE = { width: 7 * WIDTH + 2 * PADDING, height: 4 * HEIGHT + 2 * PADDING };
const JOINED = "#fbd97c";
const ROUTE = "#ffc21a";
const OPPOSITE: Record<string, string> = { ne: "sw", se: "nw", nw: "se", sw: "ne" };
const FRAME = { x: 3 - WIDTH / 2, y: 3 - HEIGHT / 2, width: WIDTH - 6, height: HEIGHT - 6, rx: 8 };

interface DiamondProps {
  board: BoardProps;
  components: OverlandRouteComponents;
  state: OverlandRouteView;
  changes: Change[];
  chosen?: string;
  previewed?: Change;
  choose(place: string): void;
}

export function Diamond({
  board,
  components,
  state,
  changes,
  chosen,
  previewed,
  choose,
}: DiamondProps) {
  const routes = state.lines.filter((line) => line.isRoute);
  const lit = (routes.length > 0 ? routes : state.lines).flatMap((line) => line.steps);
  const glow = routes.length > 0 ? ROUTE : JOINED;
  const placeNamed = (name: string) => components.places.find((place) => place.name === name);
  const changed = board.recent
    .flatMap((event) => event.effects)
    .map((effect) => unpack(effect.detail, OverlandRouteEffectSchema).kind)
    .findLast((kind) => kind.case === "changed")?.value.after?.place;

  const isLit = (place?: string, end?: string) =>
    lit.some(
      ({ place: at, segment }) => at === place && [segment?.fromEnd, segment?.toEnd].includes(end),
    );

  function draw(place: OverlandRoutePlace) {
    const laid = state.diamond.find((card) => card.place === place.name);
    if (!laid)
      return (
        <Terminus
          title={place.title}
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
          bedOf={(segment) => (!isPreview && isLit(place.name, segment.fromEnd) ? glow : undefined)}
        />
        {place.seat !== undefined && <Depot seat={place.seat} />}
        <text class="place-name" x="-53" y="-45">
          {place.name}
        </text>
        <g transform="translate(0 47) scale(.15)">
          <Miniature face={otherSideOf(lay, components)} />
        </g>
        {isPreview && (
          <text class="preview" y="-44">
            preview
          </text>
        )}
        {state.banned === place.name && board.view.toMove !== undefined && <Padlock />}
      </g>
    );
  }

  return (
    // biome-ignore lint/a11y/noSvgWithoutTitle: a title would be a tooltip over the whole board.
    <svg class="diamond" viewBox={`0 0 ${SIZE.width} ${SIZE.height}`}>
      <Country {...SIZE} />
      <text class="moves-left" x={SIZE.width - 100} y="48">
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
        .filter(({ place }) => changes.some((change) => change.place === place))
        .map((laid) => (
          <Spot
            key={laid.place}
            label={`Change ${laid.place}: ${faceInWords(faceOf(laid, components))}`}
            transform={at(placeNamed(laid.place))}
            isChosen={laid.place === chosen}
            isHinted={laid.place === board.hinted.split(" ")[1]}
            onPick={() => choose(laid.place)}
          >
            <rect class="halo" {...FRAME} />
          </Spot>
        ))}
    </svg>
  );
}

function at({ column, row }: { column: number; row: number } = { column: 0, row: 0 }): string {
  return `translate(${PADDING + (column + 0.5) * WIDTH} ${PADDING + ((row + 1) * HEIGHT) / 2})`;
}

function Padlock() {
  return (
    <g>
      <title>Just changed, so banned for this turn</title>
      <rect
        {...FRAME}
        fill="#33261d22"
        stroke="#33261d"
        stroke-width="2.5"
        stroke-dasharray="7 5"
      />
      <g transform="translate(0 -50)">
        <circle r="14" fill="#33261d" />
        <path d="M-4-1v-3a4 4 0 0 1 8 0v3" fill="none" stroke="#fff" stroke-width="2" />
        <rect x="-6.5" y="-1.5" width="13" height="9.5" rx="2" fill="#fff" />
      </g>
    </g>
  );
}
