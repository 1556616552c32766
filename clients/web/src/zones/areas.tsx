/** Each kind of zone: a row of cards, a pile, a market and a grid. */

import type { ComponentChildren } from "preact";
import { Piece } from "../board/controls";
import { capitalised, counted, spaced } from "../words";
import { Card } from "./Card";
import { cardsOf, HIDDEN, type Kit, type Position, stacked, type ZoneSpec } from "./model";
import { tapOn } from "./moves";
import type { Taps } from "./useTaps";

/** What all the parts of the board draw from. */
export interface Drawing {
  kit: Kit;
  position: Position;
  taps: Taps;
  me?: number;
  /** The words of the latest moves, and of the one that is previewed. */
  recent: Set<string>;
  lookThrough(title: string, cards: string[]): void;
}

interface ZoneProps {
  drawing: Drawing;
  zone: ZoneSpec;
  seat?: number;
}

export function titleOf({ name }: { name: string }): string {
  return { hands: "Hand", draw_pile: "Deck" }[name] ?? capitalised(spaced(name));
}

export function isTappable({ drawing: { kit, position, taps, me }, zone, seat }: ZoneProps) {
  const cards = seat === undefined || seat === me ? cardsOf(kit, position, zone, seat) : [];
  return cards.some((card) => taps.target(tapOn.card(zone.name, card)).onPick);
}

export function Cards({ size, ...props }: ZoneProps & { size: "full" | "chip" }) {
  const { drawing, zone, seat } = props;
  const { kit, position, taps } = drawing;
  const cards = cardsOf(kit, position, zone, seat);
  const isOwn = seat === undefined || seat === drawing.me;
  const isSpread = isOwn && taps.pickedFrom === zone.name;
  const stacks = isSpread ? cards.map((card): [string, number] => [card, 1]) : stacked(cards);
  return (
    <div class={`cards ${stacks.length > 3 ? "many" : ""}`}>
      {stacks.map(([card, count], copy) => (
        <Card
          key={isSpread || zone.ordered ? `${card} ${copy}` : card}
          {...{ kit, size, count, name: card }}
          target={isOwn ? taps.target(tapOn.card(zone.name, card), copy) : undefined}
        />
      ))}
    </div>
  );
}

/** A few known cards are laid out. More, or face-down ones, are a pile with its number. */
export function Pile({ most, ...props }: ZoneProps & { most: number }) {
  const { drawing, zone, seat } = props;
  const cards = cardsOf(drawing.kit, drawing.position, zone, seat);
  const known = cards.filter((card) => card !== HIDDEN);
  const title = titleOf(zone);
  const isLaidOut = known.length > 0 && stacked(known).length <= most && zone.seen_by !== "nobody";
  if (isLaidOut || isTappable(props)) {
    return (
      <div class="laid-out">
        <small>{title}</small>
        <Cards {...props} size={isTappable(props) ? "full" : "chip"} />
      </div>
    );
  }
  if (known.length === 0) {
    return cards.length === 0 && zone.seen_by !== "nobody" ? null : (
      <span class="pile">
        <i class={cards.length ? "back" : ""} /> {title} <b>{cards.length}</b>
      </span>
    );
  }
  return (
    <button
      type="button"
      class="pile"
      aria-label={`${title}, ${counted(cards.length, "card")}: look through`}
      onClick={() => drawing.lookThrough(title, cards)}
    >
      <i class="open" /> {title} <b>{cards.length}</b>
    </button>
  );
}

/** A zone in the middle of a table that has room: a row, or a stack with its top card. */
export function Spread({ caption, ...props }: ZoneProps & { caption?: ComponentChildren }) {
  const { drawing, zone, seat } = props;
  const { kit } = drawing;
  const cards = cardsOf(kit, drawing.position, zone, seat);
  const title = titleOf(zone);
  const isRow = zone.seen_by === "all" && zone.name !== "discards" && stacked(cards).length <= 6;
  const top = zone.seen_by === "all" ? cards.at(-1) : cards[0] && HIDDEN;
  return (
    <div class="spread-out">
      {cards.length > 0 && (isRow || isTappable(props)) ? (
        <Cards {...props} size="full" />
      ) : top ? (
        <Card kit={kit} name={top} at={title} />
      ) : (
        <span class="face full vacant" />
      )}
      {!isRow && cards.some((card) => card !== HIDDEN) ? (
        <button type="button" class="pile" onClick={() => drawing.lookThrough(title, cards)}>
          {title} <b>{cards.length}</b>
        </button>
      ) : (
        <span class="pile">
          {caption ?? title} {!isRow && <b>{cards.length}</b>}
        </span>
      )}
    </div>
  );
}

export function Market({ drawing: { kit, position, taps, recent }, zone }: ZoneProps) {
  const stacks = position[zone.name] as Record<string, number>;
  const order = zone.order?.filter((card) => card in stacks) ?? [];
  return (
    <section class="market" aria-label={titleOf(zone)}>
      {[...new Set([...order, ...Object.keys(stacks)])].map((card) => (
        <Card
          key={card}
          {...{ kit, name: card, count: stacks[card] }}
          isOnSale
          isRecent={recent.has(card)}
          target={taps.target(tapOn.card(zone.name, card))}
        />
      ))}
    </section>
  );
}

export function Grid({ drawing: { kit, position, taps, recent }, zone }: ZoneProps) {
  const grid = position[zone.name] as Record<string, string>;
  const places = Object.keys(grid).sort(
    (a, b) => Number(a.slice(1)) - Number(b.slice(1)) || a.localeCompare(b),
  );
  const columns = new Set(places.map((place) => place[0])).size;
  const style = { "--columns": columns, "--rows": places.length / columns };
  return (
    <section class="grid" aria-label={titleOf(zone)} style={style}>
      {places.map((at) => {
        const name = grid[at];
        const own = taps.target(tapOn.place(at));
        const target = own.onPick || !name ? own : taps.target(tapOn.card(zone.name, name));
        return name ? (
          <Card key={at} {...{ kit, name, at, target }} size="tile" isRecent={recent.has(at)} />
        ) : (
          <Piece key={at} class="place" label={`${at}, empty`} {...target}>
            {at}
          </Piece>
        );
      })}
    </section>
  );
}
