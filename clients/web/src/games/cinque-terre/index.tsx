import "./style.css";
import { useMemo } from "preact/hooks";
import { type Effect, type GameInfo, type MatchView, unpack } from "turnfold-client";
import {
  CinqueTerreComponentsSchema,
  CinqueTerreEffectSchema,
  CinqueTerrePhase,
  CinqueTerreViewSchema,
} from "turnfold-client/v1/cinque_terre_pb";
import { Piece } from "../../board/controls";
import type { ScoreItem, Table } from "../../board/table";
import { capitalised, counted, range } from "../../words";
import { Cover, Produce } from "./art";
import { Board } from "./Board";

export const table: Table = {
  blurb: "Harvest in the hills, and cart it to the seaside village that pays best.",
  Cover,
  Board,
  Holdings,
  task,
  // Each move's effects tell it better than its notation does.
  tell: () => "",
  isNews,
  scoreItems,
};

function Holdings({ game, view, seat }: { game: GameInfo; view: MatchView; seat: number }) {
  const { cartSize, cardsToEnd } = useMemo(
    () => unpack(game.components, CinqueTerreComponentsSchema),
    [game],
  );
  const player = unpack(view.state, CinqueTerreViewSchema).players[seat];
  if (!player) return null;
  const { cart, handSize, seenCards, cardsWon, privateOrderCount } = player;
  return (
    <>
      <Piece class="load" label={`In the cart: ${cart.join(", ") || "nothing"}`}>
        {range(cartSize).map((slot) => (
          <span key={slot} class="slot">
            {cart[slot] && <Produce name={cart[slot]} />}
          </span>
        ))}
      </Piece>
      <span title={`Seen taken: ${seenCards.join(", ") || "none"}`}>
        {counted(handSize, "card")}
      </span>
      <span title="Public orders and vendor cards, which bring the end">
        {cardsWon}/{cardsToEnd} won
      </span>
      {privateOrderCount > 0 && <span title="Private orders">{privateOrderCount} kept</span>}
    </>
  );
}

const DEEDS = {
  take: "take a card",
  move: "drive",
  harvest: "harvest",
  sell: "sell",
  end: "end the turn",
};

function task(view: MatchView): string {
  const { phase, actionsLeft, openAction, ending } = unpack(view.state, CinqueTerreViewSchema);
  if (phase === CinqueTerrePhase.START) return "Start your cart at one of the fields.";
  if (phase === CinqueTerrePhase.CLAIM) return "Pick the order to claim.";
  if (phase === CinqueTerrePhase.KEEP) return "Keep this order, or lay it face up.";
  const deeds = Object.entries(DEEDS)
    .filter(([verb]) => view.legalMoves.some((move) => move.startsWith(verb)))
    .map(([verb, deed]) => (verb === openAction ? `${deed} more for free` : deed));
  const list = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(deeds);
  const left = actionsLeft ? `${counted(actionsLeft, "action")} left: ${list}` : capitalised(list);
  return `${ending ? "It is your last. " : ""}${left}.`;
}

function isNews({ seat, detail }: Effect): boolean {
  const { kind } = unpack(detail, CinqueTerreEffectSchema);
  return kind.case === "ending" || (seat !== undefined && kind.case !== "orderDrawn");
}

const SOURCES: Record<string, string> = {
  vendor: "Vendor cards",
  "public-order": "Public orders",
  "private-order": "Private orders",
  "starting-order": "Starting order",
};

function scoreItems(view: MatchView): ScoreItem[] {
  return unpack(view.state, CinqueTerreViewSchema).players.flatMap(({ finalScore }, seat) =>
    finalScore.map(({ source, village, lire }) => ({
      seat,
      points: lire,
      label: SOURCES[source] ?? capitalised(village),
    })),
  );
}
