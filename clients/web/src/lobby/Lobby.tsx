import "./lobby.css";
import { useEffect, useState } from "preact/hooks";
import type { GameInfo } from "turnfold-client";
import { Button } from "../Button";
import { Page } from "../Page";
import { Account } from "../player/Account";
import type { Player } from "../player/session";
import { checkServerTime } from "../serverTime";
import { Box } from "./Box";
import type { Entry, Stage } from "./entries";
import { MatchList, usePaging } from "./MatchList";
import { useOtherMatches } from "./useOtherMatches";
import { usePlayersMatches } from "./usePlayersMatches";
import { useSavedMatches } from "./useSavedMatches";

const WAIT_FOR_LISTS_MS = 2000;

export function Lobby({ games, player }: { games: GameInfo[]; player?: Player }) {
  const [isAccountOpen, setIsAccountOpen] = useState(false);
  const [history, tables] = [usePaging(), usePaging()];
  const listed = usePlayersMatches(player, history.shown + 1);
  const saved = useSavedMatches(player, history.shown + 1);
  const byId = new Map(
    [...(listed ?? []), ...(saved ?? [])].map((entry) => [entry.match.matchId, entry]),
  );
  const own = [...byId.values()].sort((a, b) => b.timeMs - a.timeMs);
  const others = useOtherMatches(tables.shown + 1 + own.length);
  const at = (stage?: Stage): Entry[] => own.filter((entry) => entry.stage === stage);

  // The shelf waits for the lists above it, or it would jump from under a finger.
  const [hasWaited, setHasWaited] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setHasWaited(true), WAIT_FOR_LISTS_MS);
    return () => clearTimeout(timer);
  }, []);
  const isReady = hasWaited || (listed && saved);

  const hasDeadlines = own.some(({ match }) => match.deadlineMs > 0);
  useEffect(() => void (hasDeadlines && checkServerTime()), [hasDeadlines]);

  const menu = (
    <Button kind="quiet" onClick={() => setIsAccountOpen(true)}>
      You
    </Button>
  );
  return (
    <Page turns={at("turn").length} menu={menu}>
      <main class={isReady ? "lobby" : "lobby loading"}>
        <h1>Pull up a chair.</h1>
        <p class="lead">Play a friend, a stranger or the AI. Nobody needs an account.</p>
        <div class="lists">
          <MatchList title="Your turn" entries={at("turn")} games={games} />
          <MatchList title="Waiting for others" entries={at("waiting")} games={games} />
          <MatchList title="Invitations and rematches" entries={at("invited")} games={games} />
        </div>
        <div class="shelf">
          {games.map((game) => (
            <Box key={game.name} game={game} canFind={Boolean(player)} />
          ))}
        </div>
        <div class="lists">
          <MatchList title="Your history" entries={at("over")} games={games} paging={history} />
          <MatchList
            title="Other tables"
            entries={[
              ...at(undefined),
              ...others.filter((entry) => !byId.has(entry.match.matchId)),
            ]}
            games={games}
            paging={tables}
          />
        </div>
      </main>
      {isAccountOpen && <Account onClose={() => setIsAccountOpen(false)} />}
    </Page>
  );
}
