/** One match, from its waiting room to its replay. */

import "./match.css";
import { useEffect, useMemo, useState } from "preact/hooks";
import { type GameInfo, MatchStatus } from "turnfold-client";
import { reasonOf } from "../advice";
import { DeadEnd, Page, Problem } from "../Page";
import { matchLink } from "../routes";
import { bestToken, isStored, type SavedMatch, savedMatch, saveMatch } from "../saved";
import { spaced } from "../words";
import { Finished } from "./Finished";
import { Menu } from "./Menu";
import { Playing } from "./Playing";
import { SeatToken } from "./SeatToken";
import { useMatch } from "./useMatch";
import { WaitingRoom } from "./WaitingRoom";

export function MatchPage(props: { games: GameInfo[]; matchId: string; invitation: string }) {
  const { matchId, invitation } = props;
  const [saved, setSaved] = useState(() => savedMatch(matchId));
  const token = bestToken({ ...saved, invitation: invitation || saved.invitation });
  const [followed, show] = useMatch(matchId, token);
  const { view, failure } = followed;
  const save = (changes: Partial<SavedMatch>) => setSaved(saveMatch(matchId, changes));

  const onSeated = (seatToken: string) => save({ seatToken });

  // An invitation is kept once it has worked, so that the lobby can lead back here.
  useEffect(() => {
    if (!view || !invitation || token !== invitation) return;
    // A seat's token in its place must not be passed on as an invitation.
    if (view.mySeat === undefined) save({ invitation });
    else onSeated(invitation);
  }, [Boolean(view)]);
  useEffect(() => {
    if (invitation && invitation === saved.seatToken) location.replace(matchLink(matchId));
  }, [saved.seatToken]);

  // Were this tab to take a seat too, its token would overwrite the other tab's.
  useEffect(() => {
    const reread = () => {
      const found = savedMatch(matchId);
      if (found.seatToken) setSaved(found);
    };
    addEventListener("storage", reread);
    return () => removeEventListener("storage", reread);
  }, []);

  // Boards draw a GameInfo, so the match's own components take the built-in ones' place in it.
  const game = useMemo(() => {
    const listed = props.games.find(({ name }) => name === view?.game);
    if (!listed || !view?.componentSet) return listed;
    return { ...listed, components: view.components, rules: view.rules };
  }, [props.games, view?.matchId]);

  if (failure) {
    const isSeatLost = reasonOf(failure) === "WRONG_TOKEN" && saved.seatToken;
    const needsToken = ["WRONG_TOKEN", "TOKEN_REQUIRED"].includes(reasonOf(failure) ?? "");
    const forget = () => save({ seatToken: undefined });
    return (
      <DeadEnd
        failure={failure}
        remedy={needsToken && <SeatToken matchId={matchId} onSeated={onSeated} />}
      >
        {isSeatLost && (
          <button type="button" class="button" onClick={forget}>
            Forget my seat and watch
          </button>
        )}
      </DeadEnd>
    );
  }
  if (!view) return <Page />;
  if (!game) return <DeadEnd failure={`this server no longer lists ${view.game}`} />;

  const match = { ...followed, view, game, saved, token, show };
  return (
    <Page
      heading={view.componentSet ? `${game.title}: ${spaced(view.componentSet)}` : game.title}
      alert={view.legalMoves.length > 0 ? "Your turn" : ""}
      menu={<Menu match={match} onSeated={onSeated} />}
    >
      {saved.seatToken && view.status !== MatchStatus.FINISHED && !isStored(matchId) && (
        <Problem text="This browser cannot store your seat. Do not reload or close this tab." />
      )}
      {!view.state ? (
        <WaitingRoom match={match} onSeated={onSeated} />
      ) : view.status === MatchStatus.FINISHED ? (
        <Finished key={view.mySeat} match={match} />
      ) : (
        <Playing match={match} />
      )}
    </Page>
  );
}
