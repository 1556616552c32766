/** The parts of requests. Each is built once, so that every retry sends the same request_id. */

import { type MatchView, OfferKind } from "./gen/turnfold/v1/match_pb.js";

/** "open", an AI (a level or "bot:NAME"), or a player's: reserved if `open`, or theirs at once. */
export type AskedSeat = string | { playerId?: string; open?: boolean; name?: string };

export function seatsOf(seats: readonly AskedSeat[]) {
  if (!Array.isArray(seats)) throw new TypeError('seats is an array, such as ["open", "hard"]');
  return seats.map((seat: AskedSeat) => {
    if (seat && typeof seat === "object") return seat;
    // An empty ai would ask for a person's seat that nobody joins, so have it rejected.
    return seat === "open" ? { open: true } : { ai: seat || "?" };
  });
}

/** A clock needs `turnS` or `bankS`. With both, whichever ends first counts. */
export interface AskedClock {
  turnS?: number;
  bankS?: number;
  incrementS?: number;
  handToAi?: boolean;
}

const OFFER_KINDS = { draw: OfferKind.DRAW, takeBack: OfferKind.TAKE_BACK, pause: OfferKind.PAUSE };
export type AskedOffer = keyof typeof OFFER_KINDS | OfferKind;

export function offerKind(asked: AskedOffer): OfferKind {
  if (typeof asked === "number") return asked;
  if (Object.hasOwn(OFFER_KINDS, asked)) return OFFER_KINDS[asked];
  throw new TypeError(`an offer is "draw", "takeBack" or "pause", not "${asked}"`);
}

export function randomBytes(): Uint8Array {
  return crypto.getRandomValues(new Uint8Array(16));
}

/** Not crypto.randomUUID, which a page served over plain HTTP to another machine lacks. */
export function newRequestId(): string {
  return Array.from(randomBytes(), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function basedOn(view: MatchView, requestId?: string) {
  return { matchId: view.matchId, expectedSeq: view.seq, requestId: requestId || newRequestId() };
}
