import "./style.css";
import type { Effect, Event, GameInfo, MatchView } from "turnfold-client";
import { Piece } from "../../board/controls";
import type { ScoreItem, Table } from "../../board/table";
import { capitalised, counted, listed, range } from "../../words";
import { Cover, Produce } from "./art";
import { Board } from "./Board";
import { lessons } from "./lessons";
import { componentsOf, stateOf } from "./messages";
import { sumUp } from "./news";
import { deedOf } from "./scene";
import { describe, foretell, narrate, orderInWords, orderNumbered, task } from "./wording";

export const table: Table = {
  blurb: "Harvest in the hills, and cart it to the seaside village that pays best.",
  ...{ Cover, Board, Holdings, Secrets, lessons },
  ...{ task, describe, narrate, foretell, sumUp, isNews, scoreItems },
  // Each move's effects tell it better than its notation does.
  tell: () => "",
  endsTurn: (state, { mySeat }) => stateOf({ state }).turn !== mySeat,
  tieBreak: {
    rule: "the most cards won",
    count: (view, seat) => stateOf(view).players[seat]?.cardsWon ?? 0,
  },
  endings: {
    "fifth-card": "A player won their fifth card.",
    "produce-gone": "Two kinds of produce ran out.",
    "round-limit": "The last round was played.",
  },
};

interface SeatProps {
  game: GameInfo;
  view: MatchView;
  seat: number;
}

function Holdings({ game, view, seat }: SeatProps) {
  const { cartSize, cardsToEnd } = componentsOf(game);
  const player = stateOf(view).players[seat];
  if (!player) return null;
  const { cart, rows, handSize, seenCards, cardsWon, privateOrderCount } = player;
  const cubes = (names: string[]) =>
    names.map((name, index) => <Produce key={index} name={name} />);
  return (
    <>
      <Piece label={`In the cart: ${listed(cart) || "nothing"}`}>
        Cart
        {range(cartSize).map((slot) => (
          <span key={slot} class="slot">
            {cart[slot] && <Produce name={cart[slot]} />}
          </span>
        ))}
      </Piece>
      <Piece
        label={`${counted(handSize, "card")} in hand. Seen taken: ${listed(seenCards) || "none"}`}
      >
        {handSize} in hand{seenCards.length > 0 && ", with"}
        {cubes(seenCards)}
      </Piece>
      <span>{cardsWon < cardsToEnd ? `${cardsWon} of ${cardsToEnd}` : cardsWon} cards won</span>
      {privateOrderCount > 0 && <span>{counted(privateOrderCount, "private order")}</span>}
      {rows.map(
        ({ village, cubes: sold }) =>
          sold.length > 0 && (
            <Piece
              key={village}
              class="cramped"
              label={`Sold in ${capitalised(village)}: ${listed(sold)}`}
            >
              {capitalised(village)}
              {cubes(sold)}
            </Piece>
          ),
      )}
    </>
  );
}

function Secrets({ game, view, seat }: SeatProps) {
  const player = stateOf(view).players[seat];
  return [player?.startingOrder ?? 0, ...(player?.privateOrders ?? [])].map((number) => {
    const order = orderNumbered(number, game);
    const lire = player?.finalScore.find((item) => item.order === number)?.lire;
    return (
      <p key={number}>
        <b>
          {order?.starting ? "Starting" : "Private"} order,{" "}
          {lire === undefined
            ? "not scored"
            : lire > 0
              ? `met for ${lire}`
              : `missed, costs ${-lire}`}
          :
        </b>{" "}
        {orderInWords(order)}.
      </p>
    );
  });
}

function isNews(effect: Effect): boolean {
  const deed = deedOf(effect);
  return deed.case === "ending" || (deed.seat !== undefined && deed.case !== "orderDrawn");
}

const SOURCES: Record<string, string> = {
  vendor: "Vendor cards",
  "public-order": "Public orders",
  "private-order": "Private orders",
  "starting-order": "Starting order",
};

/** From the events, since a match that was cut short has no final score in its view. */
function scoreItems(_: MatchView, events: Event[]): ScoreItem[] {
  const deeds = events.flatMap((event) => event.effects.map(deedOf));
  const items = (isSale: boolean) =>
    deeds.flatMap(({ seat = 0, points, ...deed }) => {
      if (isSale)
        return deed.case === "sold" ? { seat, points, label: capitalised(deed.value.village) } : [];
      return deed.case === "scored"
        ? { seat, points, label: SOURCES[deed.value.source] ?? "" }
        : [];
    });
  return [...items(true), ...items(false)];
}
