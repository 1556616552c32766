import type { ComponentChildren } from "preact";
import { Button } from "../Button";
import type { Match } from "../match/match";
import { invitationTo } from "../match/ShareLink";
import { sit } from "../match/seating";
import { Problem } from "../Page";
import { matchLink } from "../routes";
import { savedMatch, saveMatch } from "../saved";
import { client, impatientClient } from "../service";
import { useAction } from "../useAction";
import { usePolled } from "../usePolled";

const POLL_MS = 2000;

/** Offers, accepts or declines it. `children` are further buttons. */
export function Rematch({ match, children }: { match: Match; children: ComponentChildren }) {
  const { view, access } = match;
  const action = useAction();
  const offer = usePolled(() => standingOffer(match), POLL_MS, action.isBusy);
  const isSeated = view.mySeat !== undefined;

  async function accept() {
    const { view: next, seat } = await impatientClient.rematch(view.matchId, access.token);
    if (next.seats[seat]?.open) await sit(next.matchId, access, { seat });
    saveMatch(next.matchId, { invitation: invitationTo(match) });
    location.hash = matchLink(next.matchId);
  }
  const decline = () => impatientClient.cancelMatch(offer?.matchId ?? "", access.token);

  const isAsked = isSeated && offer && offer.mySeat === undefined;
  return (
    <>
      <div class="next-steps">
        {isSeated && (
          <Button kind="primary" onClick={() => action.run(accept)}>
            {isAsked ? "Accept the rematch" : offer ? "Go to the rematch" : "Rematch"}
          </Button>
        )}
        {!isSeated && offer && (
          <a class="button primary" href={matchLink(offer.matchId, invitationTo(match))}>
            Watch the rematch
          </a>
        )}
        {children}
        {isAsked && <Button onClick={() => action.run(decline)}>Decline the rematch</Button>}
      </div>
      <Problem text={action.problem} />
    </>
  );
}

async function standingOffer({ view, access }: Match) {
  const { rematchId } = await client.getMatch(view.matchId, access);
  if (!rematchId) return undefined;
  const token = savedMatch(rematchId).seatToken ?? access.token;
  return (await client.getMatch(rematchId, { ...access, token })).view;
}
