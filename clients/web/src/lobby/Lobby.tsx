import "./lobby.css";
import { useState } from "preact/hooks";
import type { GameInfo } from "turnfold-client";
import { Cover, tableOf } from "../board/tables";
import { Dialog, Page } from "../Page";
import { MatchLists } from "./MatchLists";
import { NewMatch } from "./NewMatch";

export function Lobby({ games }: { games: GameInfo[] }) {
  const [picked, setPicked] = useState<GameInfo>();
  return (
    <Page>
      <main class="lobby">
        <h1>Pull up a chair.</h1>
        <p class="lead">Play against the AI, or send a friend a link. Nobody needs an account.</p>
        <div class="shelf">
          {games.map((game) => (
            <button key={game.name} type="button" class="paper box" onClick={() => setPicked(game)}>
              <Cover game={game.name} />
              <strong>{game.title}</strong>
              <span>{tableOf(game.name).blurb}</span>
              <span class="row spread">
                <small>
                  {game.minPlayers}
                  {game.maxPlayers > game.minPlayers && ` to ${game.maxPlayers}`} players
                </small>
                <span class="button primary">Play</span>
              </span>
            </button>
          ))}
        </div>
        <MatchLists games={games} />
      </main>
      {picked && (
        <Dialog title={picked.title} onClose={() => setPicked(undefined)}>
          <NewMatch game={picked} />
        </Dialog>
      )}
    </Page>
  );
}
