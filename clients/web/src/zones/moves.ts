/** Splits each move into the things that a player taps, in turn, to make it. */

import type { MatchView } from "turnfold-client";
import { seatName } from "../board/seats";
import { capitalised } from "../words";
import { cardsOf, faceOf, type Kit, type Position, positionOf } from "./model";

/** These take their card from a shared zone, if the viewer's hand has one of that name too. */
const TAKING = /^(buy|gain|take|draft|recruit|claim|hire|pick)$/;

interface Part {
  kind: "card" | "place" | "seat" | "word";
  text: string;
  /** What the game's grammar calls it. */
  meaning?: string;
}

export interface Path {
  move: string;
  taps: string[];
}

export const tapOn = {
  card: (zone: string, card: string) => `card\n${zone}\n${card}`,
  place: (place: string) => `place\n${place}`,
  seat: (seat: number | string) => `seat\n${seat}`,
  button: (label: string) => `button\n${label}`,
};

export function labelOf(tap: string): string | undefined {
  return tap.startsWith("button\n") ? tap.slice("button\n".length) : undefined;
}

function splitter(kit: Kit, view: MatchView): (move: string) => Part[] {
  const position = positionOf(view.state);
  const cards = new Set([
    ...kit.faces.map((face) => face.name),
    ...((position.unseen as string[] | undefined) ?? []),
    ...kit.zones.flatMap((zone) => view.seats.flatMap((_, n) => cardsOf(kit, position, zone, n))),
  ]);
  const grids = kit.zones.filter((zone) => zone.kind === "grid");
  const places = new Set(grids.flatMap(({ name }) => Object.keys(position[name] ?? {})));
  return (move) => {
    const words = move.split(" ");
    const meanings = kit.game.grammar.find(({ name }) => name === words[0])?.words ?? [];
    const parts: Part[] = [];
    while (words.length > 0) {
      const meaning = meanings[parts.length - 1];
      let length = words.length;
      while (length > 1 && !cards.has(words.slice(0, length).join(" "))) length -= 1;
      const text = words.splice(0, length).join(" ");
      const isSeat = meaning === "seat" && /^\d+$/.test(text);
      const kind = isSeat ? "seat" : places.has(text) ? "place" : cards.has(text) ? "card" : "word";
      parts.push({ kind, text, meaning });
    }
    return parts;
  };
}

/** The zone in which to tap a card: the grammar's, or else one that has all the verb's cards. */
function zoneFor(kit: Kit, view: MatchView, verb: string, part: Part, cards: string[]) {
  const position: Position = positionOf(view.state);
  const zones = kit.zones.filter((zone) =>
    cards.every((card) => cardsOf(kit, position, zone, view.mySeat).includes(card)),
  );
  const named = position._table.picks?.zone ?? part.meaning;
  if (kit.zones.some(({ name }) => name === named)) return zones.find(({ name }) => name === named);
  if (part.meaning && part.meaning !== "card") return undefined;
  const own = zones.find((zone) => zone.by_seat && zone.seen_by !== "nobody");
  const shared = zones.find((zone) => zone.kind === "market") ?? zones.findLast((z) => !z.by_seat);
  return TAKING.test(verb) ? (shared ?? own) : (own ?? shared);
}

export function pathsOf(kit: Kit, view: MatchView): Path[] {
  const split = splitter(kit, view);
  const moves = view.legalMoves.map((move) => ({ move, parts: split(move) }));
  const verbOf = ([first]: Part[]) => (first?.kind === "word" ? first.text : "");
  const zones = new Map<string, string | undefined>();
  function tapFor(parts: Part[], part: Part, index: number): string {
    if (part.kind === "place") return tapOn.place(part.text);
    if (part.kind === "seat") return tapOn.seat(part.text);
    const verb = verbOf(parts);
    const key = `${parts[0]?.text} ${index}`;
    if (part.kind === "card" && !zones.has(key)) {
      const alike = moves.filter((other) => other.parts[0]?.text === parts[0]?.text);
      const cards = new Set(alike.flatMap((other) => other.parts[index]?.text ?? []));
      zones.set(key, zoneFor(kit, view, verb, part, [...cards])?.name);
    }
    const zone = part.kind === "card" && zones.get(key);
    return zone ? tapOn.card(zone, part.text) : tapOn.button(capitalised(part.text));
  }
  const paths = moves.map(({ move, parts }) => {
    const taps = parts.map((part, n) => tapFor(parts, part, n)).slice(verbOf(parts) ? 1 : 0);
    const whole = tapOn.button(capitalised(worded(parts, view)));
    // A first tap is on the table, or else on a button that says the whole move.
    return { move, whole, taps: taps[0] && !labelOf(taps[0]) ? taps : [whole] };
  });
  // A move whose taps begin another's needs one more, which says which is meant.
  const starts = new Map<string, number>();
  for (const { taps } of paths) {
    for (const key of taps.map((_, n) => String(taps.slice(0, n + 1)))) {
      starts.set(key, (starts.get(key) ?? 0) + 1);
    }
  }
  return paths.map(({ move, taps, whole }) => ({
    move,
    taps: starts.get(String(taps)) === 1 ? taps : [...taps, whole],
  }));
}

function worded(parts: Part[], view: MatchView): string {
  const words = parts.map(({ kind, text, meaning }, index) => {
    // U+2068 and U+2069 isolate a name, as <bdi> does.
    if (kind === "seat") return `on \u2068${seatName(view, Number(text))}\u2069`;
    if (kind === "place" && index > 0) {
      const before = parts[index - 1]?.kind;
      return before === "card" ? `on ${text}` : before === "place" ? `to ${text}` : text;
    }
    return parts[index - 1]?.kind === "seat" && meaning ? `(${meaning}: ${text})` : text;
  });
  return [...(parts[0]?.kind === "word" ? [] : ["play"]), ...words].join(" ");
}

/** A move as an order. A choice of several cards is their moves, one on each line. */
export function ordered(kit: Kit, move: string, view: MatchView): string {
  const position = positionOf(view.state);
  const { picks } = position._table;
  if (picks) {
    const lines = move.split("\n").filter((line) => line !== "done");
    const cards = lines.map((line) => line.slice(picks.verb.length + 1));
    return capitalised(`${picks.verb} ${cards.join(", ") || "nothing more"}`);
  }
  const parts = splitter(kit, view)(move);
  const order = capitalised(worded(parts, view));
  // A phone has no room for the texts of a large hand, so the preview gives the card's.
  const hand = new Set((position.hands as string[][] | undefined)?.[view.mySeat ?? -1]);
  const card = parts.find((part) => hand.has(part.text) && !TAKING.test(parts[0]?.text ?? ""));
  const text = card && hand.size > 3 && faceOf(kit, card.text).text;
  return text ? `${order}: ${text.replace(/\.$/, "")}` : order;
}

/** A move after its player's name. */
export function told(kit: Kit, move: string, view: MatchView): string {
  if (move === "done") return "";
  const [verb = "", ...rest] = worded(splitter(kit, view)(move), view).split(" ");
  if (!/^[a-z]{2,}$/.test(verb) || /^(yes|no)$/.test(verb)) return `chooses ${move}`;
  const ending = /(s|sh|ch|x|z|o)$/.test(verb) ? "es" : "s";
  return [`${verb}${ending}`.replace(/([^aeiou])ys$/, "$1ies"), ...rest].join(" ");
}
