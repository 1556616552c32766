/** Sorts the legal placements by what is placed, and where. */

import { listed, one } from "../../words";

export interface Placement {
  move: string;
  /** "farmer", or a kind of building. */
  piece: string;
  space: string;
  /** The landscape cards that pay for it. One may be "joker". */
  cards: string[];
}

export function placementOf(move: string): Placement | undefined {
  const [verb, ...words] = move.split(" ");
  if (verb !== "farmer" && verb !== "build" && verb !== "start") return undefined;
  const [piece = "", space = "", ...cards] = verb === "farmer" ? [verb, ...words] : words;
  return { move, piece, space, cards };
}

export function usesJoker({ cards }: Placement): boolean {
  return cards.includes("joker");
}

/** What the player has picked so far. */
export interface Choice {
  piece?: string;
  joker?: boolean;
  /** Set while there are several ways to pay for this space. */
  space?: string;
}

/** The placements that fit a choice. What is not chosen yet defaults to a farmer, with no joker. */
export function narrow(legalMoves: string[], choice: Choice) {
  const all = legalMoves.flatMap((move) => placementOf(move) ?? []);
  const plain = all.filter((placement) => !usesJoker(placement));
  const likeliest = plain.find(({ piece }) => piece === "farmer") ?? plain[0] ?? all[0];
  const piece = choice.piece ?? likeliest?.piece;
  const ofPiece = all.filter((placement) => placement.piece === piece);
  const hasBothWays = ofPiece.some(usesJoker) && !ofPiece.every(usesJoker);
  const joker = hasBothWays ? Boolean(choice.joker) : ofPiece.some(usesJoker);
  const fitting = ofPiece.filter((placement) => usesJoker(placement) === joker);
  return {
    pieces: new Set(all.map((placement) => placement.piece)),
    piece,
    joker,
    hasBothWays,
    fitting,
  };
}

/** The choice that lights a placement. */
export function choiceOf(placement?: Placement): Choice {
  return placement ? { piece: placement.piece, joker: usesJoker(placement) } : {};
}

export function paymentInWords({ cards }: Placement): string {
  return listed(cards.map((card) => (card === "joker" ? "the joker" : `${one(card)} card`)));
}
