/** Cinque Terre's moves and effects, in the words of its rules. */

import type { Effect, GameInfo, MatchView } from "turnfold-client";
import {
  type CinqueTerreComponents,
  type CinqueTerreOrder,
  CinqueTerrePhase,
} from "turnfold-client/v1/cinque_terre_pb";
import { capitalised, counted, listed, one, spaced } from "../../words";
import { componentsOf, stateOf } from "./messages";
import { deedOf } from "./scene";

export function orderNumbered(number: number, game: GameInfo): CinqueTerreOrder | undefined {
  return componentsOf(game).orders.find((order) => order.number === number);
}

export function placeName(name: string, { road }: CinqueTerreComponents): string {
  return road.find((space) => space.name === name)?.village
    ? capitalised(name)
    : `the ${name} field`;
}

export function orderInWords(order?: CinqueTerreOrder): string {
  return listed(
    order?.parts.map(({ village, produce }) => `${produce} in ${capitalised(village)}`) ?? [],
  );
}

const DEEDS = {
  take: "take a card",
  move: "move",
  harvest: "harvest",
  sell: "sell",
  end: "end the turn",
};

export function task(view: MatchView): string {
  const { phase, actionsLeft, openAction, ending } = stateOf(view);
  if (phase === CinqueTerrePhase.START) return "Start your cart at one of the fields.";
  if (phase === CinqueTerrePhase.CLAIM) return "Pick the order to win.";
  if (phase === CinqueTerrePhase.KEEP)
    return "Kept, this order earns its lire if you meet it, and costs them if not.";
  const deeds = Object.entries(DEEDS)
    .filter(([verb]) => view.legalMoves.some((move) => move.startsWith(verb)))
    .map(([verb, deed]) => (verb === openAction ? `${deed} more for free` : deed));
  const list = listed(deeds, "disjunction");
  const left = actionsLeft ? `${counted(actionsLeft, "action")} left: ${list}` : capitalised(list);
  return `${ending ? "It is your last. " : ""}${left}.`;
}

export function describe(move: string, view: MatchView, game: GameInfo): string {
  const components = componentsOf(game);
  const { players, drawnOrder } = stateOf(view);
  const [verb, word = "", , pair] = move.split(" ");
  switch (verb) {
    case "start":
      return `Start at ${placeName(word, components)}`;
    case "take":
      return word === "deck" ? "Take a card from the deck" : `Take the ${word} card`;
    case "move": {
      const { road } = components;
      const here = road.findIndex(({ name }) => name === players[view.mySeat ?? 0]?.space);
      return `Move to ${placeName(road[(here + Number(word)) % road.length]?.name ?? "", components)}`;
    }
    case "harvest":
      return `Harvest ${word} for ${pair ? `two ${pair} cards` : `one ${word} card`}`;
    case "sell":
      return `Sell ${word}`;
    case "claim":
      return `Win the order for ${orderInWords(orderNumbered(Number(word), game))}`;
    case "keep": {
      const lire = orderNumbered(drawnOrder, game)?.lire;
      return `Keep it private: +${lire} if you meet it by the end, −${lire} if not`;
    }
    case "show":
      return "Show the order, for anybody to win";
    default:
      return "End the turn";
  }
}

export function narrate(effect: Effect, game: GameInfo): string {
  const deed = deedOf(effect);
  const parts = (number: number) => orderInWords(orderNumbered(number, game));
  if (deed.case === "sold")
    return `sells ${deed.value.produce} in ${capitalised(deed.value.village)}`;
  if (deed.case === "harvested") {
    const { produce, cards } = deed.value;
    return `harvests ${produce}${cards.length > 1 ? ` for two ${cards[0]} cards` : ""}`;
  }
  if (deed.case === "orderTurnedUp") return `shows an order for ${parts(deed.value)}`;
  if (deed.case === "orderKept") {
    return `keeps a private order${deed.value.order ? ` for ${parts(deed.value.order)}` : ""}`;
  }
  if (deed.case !== "scored") return effect.text;
  const { source, village, order, missingParts } = deed.value;
  if (source === "vendor") return `becomes the Most Popular Vendor of ${capitalised(village)}`;
  return `${missingParts ? "misses" : "meets"} ${one(spaced(source))} for ${parts(order)}`;
}

export function foretell(effect: Effect): string {
  const deed = deedOf(effect);
  if (deed.case === "ending") return "everybody then has one last turn";
  if (deed.case !== "scored" || !["vendor", "public-order"].includes(deed.value.source)) return "";
  return deed.value.source === "vendor" ? "Most Popular Vendor" : "a public order";
}
