import { useState } from "preact/hooks";
import { MatchStatus } from "turnfold-client";
import { Dialog, Problem } from "../Page";
import { client } from "../service";
import { useAction } from "../useAction";
import type { Match } from "./match";
import { Rules } from "./Rules";
import { SeatToken } from "./SeatToken";
import { ShareLink } from "./ShareLink";

export function Menu({ match, onSeated }: { match: Match; onSeated(token: string): void }) {
  const { view, token } = match;
  const [opened, setOpened] = useState("");
  const action = useAction();
  const close = () => setOpened("");
  const mine = view.mySeat === undefined ? undefined : view.seats[view.mySeat];
  const mayResign = view.status === MatchStatus.PLAYING && mine && !mine.forfeited;
  const mayReturn = !mine && view.seats.some((seat) => !seat.open && (!seat.ai || seat.left));
  const mayShare = view.state && (!view.private || match.saved.invitation);

  async function resign() {
    match.show(await client.resignMatch(view.matchId, token));
    close();
  }

  return (
    <>
      {["Rules", mayShare && "Share", mayResign && "Resign", mayReturn && "Lost seat?"].map(
        (name) =>
          name && (
            <button key={name} type="button" class="button quiet" onClick={() => setOpened(name)}>
              {name}
            </button>
          ),
      )}
      {opened === "Rules" && (
        <Dialog title="The rules" onClose={close}>
          <Rules text={match.game.rules} />
        </Dialog>
      )}
      {opened === "Share" && (
        <Dialog title="Share this match" onClose={close}>
          <ShareLink match={match} label="Anybody with this link can watch" />
        </Dialog>
      )}
      {opened === "Lost seat?" && mayReturn && (
        <Dialog title="Return to your seat" onClose={close}>
          <SeatToken matchId={view.matchId} onSeated={onSeated} />
        </Dialog>
      )}
      {opened === "Resign" && mayResign && (
        <Dialog title="Resign?" onClose={close}>
          <p>You will rank last. If the match goes on, the AI plays your seat.</p>
          <Problem text={action.problem} />
          <button type="button" class="button danger" onClick={() => action.run(resign)}>
            Yes, resign
          </button>
        </Dialog>
      )}
    </>
  );
}
