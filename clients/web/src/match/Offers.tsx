/** Making an offer, and answering one. */

import { useEffect, useState } from "preact/hooks";
import { type MatchView, OfferKind, type Token } from "turnfold-client";
import { Button } from "../Button";
import { Name, Names } from "../board/seats";
import { Dialog, Problem } from "../Page";
import { impatientClient } from "../service";
import { duration } from "../words";
import { OFFER_NOUNS, proposal } from "./announcements";
import type { Match } from "./match";
import { type SeatAction, useSeatAction } from "./useSeatAction";

/** The buttons come up where others were, so a tap that was on its way must not answer. */
const ARMED_AFTER_MS = 700;

const LABELS: Record<number, string> = {
  [OfferKind.DRAW]: "Offer a draw",
  [OfferKind.TAKE_BACK]: "Take back my last move",
  [OfferKind.PAUSE]: "Ask for a pause",
};

export function OfferDialog({ match, onClose }: { match: Match; onClose(): void }) {
  const { view } = match;
  const action = useSeatAction(match);
  const offer = (kind: OfferKind) => (token: Token) =>
    impatientClient.makeOffer(view.matchId, kind, token);
  return (
    <Dialog title="Make an offer" onClose={onClose}>
      {view.offers.map((kind) => (
        <div key={kind} class="offer-kind">
          <Button
            disabled={action.isBusy || !view.canOffer.includes(kind)}
            onClick={() => action.send(offer(kind), onClose)}
          >
            {LABELS[kind]}
          </Button>
          <small>{explained(kind, view)}</small>
        </div>
      ))}
      <Problem text={action.problem} />
    </Dialog>
  );
}

function explained(kind: OfferKind, view: MatchView): string {
  if (view.offer) return "The open offer must be settled first.";
  if (view.pausedUntilMs && kind !== OfferKind.DRAW) return "The match is paused.";
  if (view.canOffer.length === 0 && view.offers.some((one) => one !== OfferKind.TAKE_BACK)) {
    return "You have used up your offers.";
  }
  if (kind === OfferKind.DRAW) return "Everybody must accept. An AI never does.";
  if (kind === OfferKind.PAUSE)
    return `It lasts up to ${duration(view.pauseS)}, and anybody can end it.`;
  return view.canOffer.includes(kind)
    ? "Any moves since are taken back too."
    : "It needs a move of yours, with nothing drawn or shown since.";
}

/** In place of the news, while an offer is open. */
export function OpenOffer({ view }: { view: MatchView }) {
  const { seat = 0, kind = 0, awaited = [] } = view.offer ?? {};
  return (
    <p class="offered" role="status">
      {seat === view.mySeat ? (
        <span class="waiting">
          The {OFFER_NOUNS[kind]} waits for <Names view={view} seats={awaited} />
        </span>
      ) : (
        <>
          <Name view={view} seat={seat} /> {proposal(kind)}.
        </>
      )}
    </p>
  );
}

export function hasSayInOffer({ offer, mySeat = -1 }: MatchView): boolean {
  return offer !== undefined && (offer.seat === mySeat || offer.awaited.includes(mySeat));
}

export function OfferButtons({ view, action }: { view: MatchView; action: SeatAction }) {
  const [armedFor, arm] = useState(0);
  const seq = view.offer?.seq ?? 0;
  useEffect(() => {
    const timer = setTimeout(() => arm(seq), ARMED_AFTER_MS);
    return () => clearTimeout(timer);
  }, [seq]);
  const button = (label: string, accept: boolean) => (
    <Button
      kind={accept ? "primary" : undefined}
      disabled={armedFor !== seq || action.isBusy}
      onClick={() => action.send((token) => impatientClient.answerOffer(view, accept, token))}
    >
      {label}
    </Button>
  );
  if (view.offer?.seat === view.mySeat) return button("Withdraw", false);
  return (
    <>
      {button("Accept", true)}
      {button("Decline", false)}
    </>
  );
}
