import { useState } from "preact/hooks";
import type { GameInfo } from "turnfold-client";
import { isRejected } from "../advice";
import { Button } from "../Button";
import { Cover, tableOf } from "../board/tables";
import { Dialog, Problem } from "../Page";
import { Rules } from "../teaching/Rules";
import { useAction } from "../useAction";
import { NewMatch } from "./NewMatch";
import { findOpponent, startGuidedMatch } from "./starting";

/** One game on the shelf. Only a player can be found an opponent. */
export function Box({ game, canFind }: { game: GameInfo; canFind: boolean }) {
  const { blurb, lessons } = tableOf(game.name);
  const [opened, open] = useState("");
  const action = useAction();
  // The form is what asks for a server's API key.
  const begin = (way: typeof findOpponent) => () =>
    action.run((signal) =>
      way(game, signal).catch((failure) =>
        isRejected(failure) ? open("form") : Promise.reject(failure),
      ),
    );
  const hasOpponents = canFind && game.minPlayers > 1;
  return (
    <section class="paper box" aria-label={game.title}>
      <Cover game={game.name} />
      <div class="row spread">
        <h2>{game.title}</h2>
        <small>
          {game.minPlayers}
          {game.maxPlayers > game.minPlayers && ` to ${game.maxPlayers}`} player
          {game.maxPlayers > 1 && "s"}
        </small>
      </div>
      <p>{blurb}</p>
      <div class="ways">
        {hasOpponents && (
          <Button kind="primary" label={`Play now: ${game.title}`} onClick={begin(findOpponent)}>
            Play now
          </Button>
        )}
        <Button
          kind={hasOpponents ? undefined : "primary"}
          label={`${game.title}: friends or AI`}
          onClick={() => open("form")}
        >
          Friends or AI
        </Button>
        {lessons && (
          <Button label={`Learn as you play: ${game.title}`} onClick={begin(startGuidedMatch)}>
            Learn as you play
          </Button>
        )}
        <Button label={`Rules: ${game.title}`} onClick={() => open("rules")}>
          Rules
        </Button>
        <Problem text={action.problem} />
      </div>
      {opened === "rules" && <Rules game={game} onClose={() => open("")} />}
      {opened === "form" && (
        <Dialog title={game.title} onClose={() => open("")}>
          <NewMatch game={game} />
        </Dialog>
      )}
    </section>
  );
}
