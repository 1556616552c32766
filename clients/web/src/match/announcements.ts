/** The events that are no moves, in words. The log, the news and the result all tell them so. */

import { type Event, type MatchView, OfferKind } from "turnfold-client";
import type { Ruling } from "turnfold-client/v1/match_pb";
import { counted, duration } from "../words";

export const OFFER_NOUNS: Record<number, string> = {
  [OfferKind.DRAW]: "draw",
  [OfferKind.TAKE_BACK]: "take-back",
  [OfferKind.PAUSE]: "pause",
};

/** With a seat, the text follows its name. It has no full stop. */
export interface Announcement {
  seat?: number;
  text: string;
}

export function isDraw(endReason: string): boolean {
  return endReason === "agreed" || endReason === "ruled-draw";
}

export function proposal(kind: OfferKind): string {
  return `${kind === OfferKind.DRAW ? "offers" : "asks for"} a ${OFFER_NOUNS[kind]}`;
}

/** `view` is the match just after the event. */
export function announcementsOf({ kind }: Event, view: MatchView): Announcement[] {
  const leaving = (verb: string) => (seat: number) => ({
    seat,
    text: view.seats[seat]?.ai ? `${verb}, and the AI takes the seat` : verb,
  });
  switch (kind.case) {
    case "started":
      return [{ text: "The match starts" }];
    case "resigned":
      return [kind.value.seat].map(leaving("resigns"));
    case "timedOut":
      return [kind.value.seat, ...kind.value.others].map(leaving("runs out of time"));
    case "noShow":
      return kind.value.seats.map(leaving("forfeits for not coming"));
    case "reclaimed":
      return [{ seat: kind.value.seat, text: "is back, and takes over from the AI" }];
    case "offered":
      return [{ seat: kind.value.seat, text: proposal(kind.value.kind) }];
    case "answered": {
      const { seat, accept, withdrawn } = kind.value;
      const verb = withdrawn ? "withdraws" : accept ? "accepts" : "declines";
      return [{ seat, text: `${verb} the ${OFFER_NOUNS[kind.value.kind]}` }];
    }
    case "agreed": {
      const { moves } = kind.value;
      if (moves) return [{ text: `${counted(moves, "move")} taken back` }];
      return kind.value.kind === OfferKind.PAUSE ? [{ text: "The match is paused" }] : [];
    }
    case "resumed": {
      const { seat } = kind.value;
      return [{ seat, text: seat === undefined ? "The pause is over" : "ends the pause" }];
    }
    case "clockAdjusted": {
      const { seat, addS, ruling } = kind.value;
      return [{ seat, text: `gets ${duration(addS)} more from the referee${because(ruling)}` }];
    }
    case "ruled":
      return [{ text: `The referee ends the match${because(kind.value.ruling)}` }];
    case "ended":
      return [{ text: "The match is over" }];
    default:
      return [];
  }
}

/** The marks isolate the referee's words, which may be written from right to left. */
export function because(ruling?: Ruling): string {
  return ruling?.reason ? `: “\u2068${ruling.reason}\u2069”` : "";
}
