/** What each legal move would lay, read from the components. */

import type {
  OverlandRouteComponents,
  OverlandRouteFace,
  OverlandRouteView,
} from "turnfold-client/v1/overland_route_pb";

export interface Lay {
  card: string;
  way: string;
}

export interface Change extends Lay {
  move: string;
  place: string;
  isReplacement: boolean;
  caption: string;
}

export function changeOf(
  move: string,
  components: OverlandRouteComponents,
  state: OverlandRouteView,
): Change {
  const [verb, place = "", word = "", ...rest] = move.split(" ");
  if (verb === "replace") {
    const way = rest.join(" ");
    return { move, place, card: word, way, isReplacement: true, caption: way };
  }
  const laid = state.diamond.find((card) => card.place === place);
  const before = components.ways.find(({ name }) => name === laid?.way);
  const flipped = word === "vertical" ? before?.afterVerticalFlip : before?.afterHorizontalFlip;
  const way = (verb === "rotate" ? before?.afterRotate : flipped) ?? "";
  const caption = verb === "rotate" ? "Rotate" : `Flip ${word}ly`;
  return { move, place, card: laid?.card ?? "", way, isReplacement: false, caption };
}

export function faceOf(
  { card, way }: Lay,
  { cards }: OverlandRouteComponents,
): OverlandRouteFace | undefined {
  return cards.find(({ name }) => name === card)?.faces[way];
}

export function otherSideOf({ card, way }: Lay, components: OverlandRouteComponents) {
  const flipped = components.ways.find(({ name }) => name === way)?.afterHorizontalFlip ?? "";
  return faceOf({ card, way: flipped }, components);
}

const COLOUR_NAMES = ["red", "black"];

/** Such as "red above black". A face's first segment is the one at the top left. */
export function faceInWords(face?: OverlandRouteFace): string {
  const [first, second] = face?.segments.map(({ seat }) => COLOUR_NAMES[seat]) ?? [];
  const isPlain = first === second;
  if (face?.code.startsWith("x")) {
    return isPlain ? `a ${first} crossing` : `a crossing, ${first} from the top left`;
  }
  if (face?.code.startsWith("u"))
    return isPlain ? `two ${first} loops` : `a ${first} and a ${second} loop`;
  return isPlain ? `two ${first} tracks` : `${first} above ${second}`;
}
