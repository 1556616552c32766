/** One match, from its waiting room to its replay. */

import "./match.css";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { type GameInfo, MatchStatus } from "turnfold-client";
import { isRejected } from "../advice";
import { Button } from "../Button";
import { useDrawnTable } from "../board/drawn";
import { withOwnComponents } from "../board/tables";
import { DeadEnd, Page } from "../Page";
import type { Player } from "../player/session";
import { Replay } from "../replay/Replay";
import { isShow } from "../replay/usePlayback";
import { matchLink } from "../routes";
import { accessTo, isAllStored, type SavedMatch, savedMatch, saveMatch } from "../saved";
import { client } from "../service";
import { Live } from "./live";
import { Playing } from "./Playing";
import { SeatToken } from "./SeatToken";
import { hasFreeSeat } from "./seating";
import { useMatch } from "./useMatch";
import { useSeeking } from "./useSeeking";
import { WaitingRoom } from "./WaitingRoom";

const PRIVATE = "this match is private. Ask a player for the whole invitation link";

const NO_LONGER_WAITING = "you no longer wait at this table. Press Play now to find another";

interface MatchPageProps {
  games: GameInfo[];
  player?: Player;
  matchId: string;
  invitation: string;
}

export function MatchPage(props: MatchPageProps) {
  const { matchId, invitation } = props;
  const [link, setLink] = useState<{ failure?: unknown } | undefined>(invitation ? undefined : {});
  useEffect(() => {
    if (link) return;
    keepInvitation(matchId, invitation).then(
      () => setLink({}),
      (failure) => setLink({ failure }),
    );
  }, []);
  return link ? <Table {...props} linkFailure={link.failure} /> : <Page />;
}

/** It is kept once it has worked, so that the lobby can lead back to the match. */
async function keepInvitation(matchId: string, invitation: string): Promise<void> {
  const { view } = await client.getMatch(matchId, { token: invitation });
  if (view.mySeat === undefined) return void saveMatch(matchId, { invitation });
  // A seat's token in its place must not be passed on as an invitation.
  saveMatch(matchId, { seatToken: invitation });
  location.replace(matchLink(matchId));
}

function Table({ games, player, matchId, linkFailure }: MatchPageProps & { linkFailure: unknown }) {
  const [saved, setSaved] = useState(() => savedMatch(matchId));
  const access = accessTo(saved, player?.token);
  const [followed, follower] = useMatch(matchId, access);
  const { view, failure } = followed;
  const save = (changes: Partial<SavedMatch>) => setSaved(saveMatch(matchId, changes));

  // Were this tab to take a seat too, its token would overwrite the other tab's.
  useEffect(() => {
    const reread = () => {
      const found = savedMatch(matchId);
      if (found.seatToken) setSaved(found);
    };
    addEventListener("storage", reread);
    return () => removeEventListener("storage", reread);
  }, []);

  const game = useMemo(() => withOwnComponents(games, view), [games, view?.matchId]);
  const isTableReady = useDrawnTable(game);

  const wasOfferedSeat = useRef(false);
  if (view && !saved.creatorToken && hasFreeSeat(view)) wasOfferedSeat.current = true;

  // Moving to another table frees this seat, and so ends this table's watch.
  if (useSeeking(followed, saved, game) && failure) return <Page />;
  if (failure) {
    const isLocked = isRejected(failure);
    if (isLocked && saved.isSought && !view?.state) return <DeadEnd failure={NO_LONGER_WAITING} />;
    const hasNoKey = isLocked && !saved.seatToken && !saved.invitation;
    return (
      <DeadEnd
        failure={hasNoKey ? (linkFailure ?? PRIVATE) : failure}
        remedy={isLocked && <SeatToken matchId={matchId} save={save} />}
      >
        {isLocked && saved.seatToken && (
          <Button onClick={() => save({ seatToken: undefined })}>Forget my seat and watch</Button>
        )}
      </DeadEnd>
    );
  }
  if (!view || !isTableReady) return <Page />;
  if (!game) return <DeadEnd failure={`this server no longer lists ${view.game}`} />;

  const match = { ...followed, view, game, player, access, saved, save, follower };
  const isSeated = view.mySeat !== undefined;
  let notice = "";
  if (isSeated && !isAllStored())
    notice = "This browser cannot store your seat. Keep this tab open.";
  if (!isSeated && wasOfferedSeat.current)
    notice = "Somebody else took the last seat. You can watch.";

  if (!view.state) {
    return (
      <Live.Provider value={followed}>
        <WaitingRoom match={match} notice={isSeated ? notice : ""} />
      </Live.Provider>
    );
  }
  // A show begins at its start, so the present position must not be seen while its history loads.
  if (isShow(view) && !followed.history.some((update) => update.view.state)) return <Page />;
  if (view.status === MatchStatus.FINISHED || isShow(view)) {
    return <Replay key={view.mySeat} match={match} />;
  }
  return (
    <Live.Provider value={followed}>
      <Playing match={match} notice={notice} />
    </Live.Provider>
  );
}
