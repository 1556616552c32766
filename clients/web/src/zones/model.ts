/** What a game on the card kit says of itself, in its components and in each observation. */

import type { Any } from "@bufbuild/protobuf/wkt";
import type { GameInfo } from "turnfold-client";
import { fieldsOf } from "../board/plain";

export const HIDDEN = "?";

export interface Face {
  name: string;
  text?: string;
  colour?: string;
  picture?: string;
  corner?: string | number;
  cost?: number;
}

export interface ZoneSpec {
  name: string;
  kind: "cards" | "market" | "grid";
  seen_by?: "all" | "owner" | "nobody";
  ordered?: boolean;
  by_seat?: boolean;
  order?: string[];
}

export interface Kit {
  game: GameInfo;
  zones: ZoneSpec[];
  counters: { name: string; by_seat: boolean }[];
  faces: Face[];
}

export interface Picks {
  verb: string;
  zone: string;
  least: number;
  most: number;
}

export interface Position {
  [field: string]: unknown;
  _table: {
    draw_pile: number | string[];
    teams?: number[][];
    out?: number[];
    prompt?: string;
    picks?: Picks;
  };
}

export function kitOf(game: GameInfo): Kit | undefined {
  const { zones, counters, faces } = fieldsOf(game.components) ?? {};
  return [zones, counters, faces].every(Array.isArray)
    ? ({ game, zones, counters, faces } as unknown as Kit)
    : undefined;
}

const positions = new WeakMap<Any, Position>();

export function positionOf(state?: Any): Position {
  if (!state) return { _table: { draw_pile: 0 } };
  if (!positions.has(state)) {
    positions.set(state, { _table: { draw_pile: 0 }, ...fieldsOf(state) } as Position);
  }
  return positions.get(state) as Position;
}

export function faceOf({ faces }: Kit, name: string): Face {
  return faces.find((face) => face.name === name) ?? { name };
}

/** The cards of a zone in the order in which to draw them, with HIDDEN for each that is unknown. */
export function cardsOf(kit: Kit, position: Position, zone: ZoneSpec, seat?: number): string[] {
  const field = zone.name === "draw_pile" ? position._table.draw_pile : position[zone.name];
  const held = zone.by_seat ? (field as unknown[] | undefined)?.[seat ?? -1] : field;
  if (typeof held === "number") return Array(held).fill(HIDDEN);
  if (!held) return [];
  if (zone.kind === "market") return sorted(kit, Object.keys(held));
  if (zone.kind === "grid") return Object.values(held).filter(Boolean);
  return zone.ordered ? (held as string[]) : sorted(kit, held as string[]);
}

function sorted({ faces }: Kit, cards: string[]): string[] {
  const rank = (name: string) => faces.findIndex((face) => face.name === name) >>> 0;
  const isHidden = (name: string) => Number(name === HIDDEN);
  return [...cards].sort(
    (a, b) =>
      isHidden(a) - isHidden(b) || rank(a) - rank(b) || a.localeCompare(b, "en", { numeric: true }),
  );
}

/** Each run of one card, with its length. */
export function stacked(cards: string[]): [string, number][] {
  const stacks: [string, number][] = [];
  for (const card of cards) {
    const last = stacks.at(-1);
    if (last?.[0] === card) last[1] += 1;
    else stacks.push([card, 1]);
  }
  return stacks;
}
