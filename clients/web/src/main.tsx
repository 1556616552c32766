import "./theme.css";
import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { GameInfo } from "turnfold-client";
import { Lobby } from "./lobby/Lobby";
import { MatchPage } from "./match/MatchPage";
import { DeadEnd, Page } from "./Page";
import { useRoute } from "./routes";
import { client } from "./service";

function App() {
  const route = useRoute();
  const [games, setGames] = useState<GameInfo[]>();
  const [failure, setFailure] = useState<unknown>();
  useEffect(() => void client.listGames().then(setGames, setFailure), []);

  if (failure) return <DeadEnd failure={failure} />;
  if (!games) return <Page />;
  if (!route) return <Lobby games={games} />;
  return <MatchPage key={`${route.matchId}/${route.invitation}`} games={games} {...route} />;
}

render(<App />, document.body.appendChild(document.createElement("div")));
