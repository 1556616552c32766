import type { ComponentChildren } from "preact";
import { reasonOf } from "../advice";
import { Button } from "../Button";
import type { Match } from "../match/match";
import { invitationTo } from "../match/ShareLink";
import { sit } from "../match/seating";
import { Problem } from "../Page";
import { matchLink } from "../routes";
import { saveMatch } from "../saved";
import { impatientClient, untilWithdrawn } from "../service";
import { useAction } from "../useAction";
import type { RematchOffer } from "./useRematchOffer";

interface RematchProps {
  match: Match;
  offer: RematchOffer;
  /** Further buttons. */
  children: ComponentChildren;
}

/** Offers, accepts or declines it. Each button acts on the offer that it shows, and no other. */
export function Rematch({ match, offer, children }: RematchProps) {
  const { view, access, saved } = match;
  const { next, isAsked, isCalledOff } = offer;
  const action = useAction();
  const isSeated = view.mySeat !== undefined;
  const run = (work: (signal: AbortSignal) => Promise<unknown>) => () =>
    action.run((signal) => work(signal).finally(offer.refresh));

  // A guided game may end before its last lesson, so the guide goes on in the rematch.
  const carryOver = (matchId: string) =>
    saveMatch(matchId, { invitation: invitationTo(match), taught: saved.taught });

  async function ask(signal: AbortSignal) {
    const token = untilWithdrawn(access.token, signal);
    const { view: made, seat } = await impatientClient.rematch(view.matchId, token);
    carryOver(made.matchId);
    if (made.seats[seat]?.open) await sit(made.matchId, access, { seat });
    location.hash = matchLink(made.matchId);
  }

  async function accept(matchId: string) {
    if (isAsked) {
      await sit(matchId, access, {}).catch((failure) => {
        if (reasonOf(failure) === "MATCH_OVER") throw new Error("that offer has been withdrawn");
        if (reasonOf(failure) !== "ALREADY_SEATED") throw failure;
      });
      carryOver(matchId);
    }
    location.hash = matchLink(matchId);
  }

  return (
    <>
      <div class="next-steps">
        {isSeated && (
          <Button
            kind="primary"
            disabled={isCalledOff}
            onClick={run(next ? () => accept(next.matchId) : ask)}
          >
            {labelOf(offer)}
          </Button>
        )}
        {!isSeated && next && (
          <a class="button primary" href={matchLink(next.matchId, invitationTo(match))}>
            Watch the rematch
          </a>
        )}
        {children}
        {isAsked && next && (
          <Button onClick={run(() => impatientClient.cancelMatch(next.matchId, access.token))}>
            Decline the rematch
          </Button>
        )}
      </div>
      <Problem text={action.problem} />
    </>
  );
}

function labelOf({ next, isAsked, isCalledOff }: RematchOffer): string {
  if (isCalledOff) return "Called off";
  if (!next) return "Rematch";
  return isAsked ? "Accept the rematch" : "Go to the rematch";
}
