/** One match, from its waiting room to its replay. */

import "./match.css";
import { useEffect, useState } from "preact/hooks";
import { type GameInfo, MatchStatus } from "turnfold-client";
import { reasonOf } from "../advice";
import { DeadEnd, Page } from "../Page";
import { bestToken, forgetMatch, type SavedMatch, savedMatch, saveMatch } from "../saved";
import { Finished } from "./Finished";
import { Menu } from "./Menu";
import { Playing } from "./Playing";
import { useMatch } from "./useMatch";
import { WaitingRoom } from "./WaitingRoom";

export function MatchPage(props: { games: GameInfo[]; matchId: string; invitation: string }) {
  const { matchId, invitation } = props;
  const [stored, setStored] = useState(() => savedMatch(matchId));
  const saved = { ...stored, invitation: invitation || stored.invitation };
  const token = bestToken(saved);
  const [followed, show] = useMatch(matchId, token);
  const { view, failure } = followed;
  const save = (changes: Partial<SavedMatch>) => setStored(saveMatch(matchId, changes));

  // An invitation is kept once it has worked, so that the lobby can lead back here.
  useEffect(() => {
    if (view && invitation && token === invitation) save({ invitation });
  }, [Boolean(view)]);

  if (failure) {
    const isSeatLost = reasonOf(failure) === "WRONG_TOKEN" && stored.seatToken;
    const forget = () => {
      forgetMatch(matchId);
      location.reload();
    };
    return (
      <DeadEnd failure={failure}>
        {isSeatLost && (
          <button type="button" class="button" onClick={forget}>
            Forget my seat and watch
          </button>
        )}
      </DeadEnd>
    );
  }
  if (!view) return <Page />;
  const game = props.games.find(({ name }) => name === view.game);
  if (!game) return <DeadEnd failure={`this server no longer lists ${view.game}`} />;

  const match = { ...followed, view, game, saved, token, show };
  return (
    <Page
      heading={game.title}
      alert={view.legalMoves.length > 0 ? "Your turn" : ""}
      menu={<Menu match={match} />}
    >
      {!view.state ? (
        <WaitingRoom match={match} onSeated={(seatToken) => save({ seatToken })} />
      ) : view.status === MatchStatus.FINISHED ? (
        <Finished match={match} />
      ) : (
        <Playing match={match} />
      )}
    </Page>
  );
}
