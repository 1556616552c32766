import "./theme.css";
import { render } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import type { GameInfo } from "turnfold-client";
import { dropPlugInTables, loadPlugInTables } from "./board/plugIns";
import { Lobby } from "./lobby/Lobby";
import { MatchPage } from "./match/MatchPage";
import { DeadEnd, Page } from "./Page";
import { Arrival, SignedOut } from "./player/Arrival";
import { session, signIn } from "./player/session";
import { useRoute } from "./routes";
import { client } from "./service";
import { useSignal } from "./signal";
import { guardTaps } from "./taps";

async function start(): Promise<GameInfo[]> {
  const [games] = await Promise.all([client.listGames(), signIn()]);
  await loadPlugInTables(games);
  return games;
}

function App() {
  const route = useRoute();
  const { player, isSignedOut } = useSignal(session);
  const [games, setGames] = useState<GameInfo[]>();
  const [failure, setFailure] = useState<unknown>();
  useEffect(() => void start().then(setGames, setFailure), []);
  useErrorBoundary((error) => {
    console.error(error);
    if (!dropPlugInTables()) setFailure(error);
  });

  if (failure) return <DeadEnd failure={failure} />;
  if (!games) return <Page />;
  if (route.page === "device") return <Arrival key={route.token} {...route} />;
  if (isSignedOut) return <SignedOut />;
  if (route.page === "lobby") return <Lobby games={games} player={player} />;
  const key = `${route.matchId}/${route.invitation}`;
  return <MatchPage key={key} games={games} player={player} {...route} />;
}

guardTaps();
render(<App />, document.body.appendChild(document.createElement("div")));
