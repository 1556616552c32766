import "./teaching.css";
import type { GameInfo, MatchView } from "turnfold-client";
import type { Lesson } from "../board/table";
import { tableOf } from "../board/tables";
import { Dialog } from "../Page";
import { PlainRules } from "./PlainRules";

/** In a match, `game` has that match's components. In the lobby there is no `view`. */
interface Taught {
  game: GameInfo;
  view?: MatchView;
}

export function Rules({ game, view, onClose }: Taught & { onClose(): void }) {
  const { lessons } = tableOf(game.name);
  return (
    <Dialog title="The rules" class="paper wide" onClose={onClose}>
      {!view && game.componentSets.length > 1 && (
        <small>These are for the original components. In a match, the rules are for its own.</small>
      )}
      {lessons ? (
        <div class="lessons">
          {lessons.map((lesson) => (
            <section key={lesson.title}>
              <h3>{lesson.title}</h3>
              <Illustrated {...{ lesson, game, view }} />
            </section>
          ))}
          <details>
            <summary>All the rules on one page</summary>
            <PlainRules text={game.rules} />
          </details>
        </div>
      ) : (
        <PlainRules text={game.rules} />
      )}
    </Dialog>
  );
}

export function Illustrated({ lesson, game, view }: Taught & { lesson: Lesson }) {
  const started = view?.state ? view : undefined;
  return (
    <div class="lesson">
      <svg viewBox="0 0 320 120" aria-hidden="true">
        <lesson.Picture game={game} view={started} />
      </svg>
      <p>{lesson.text(game, started)}</p>
    </div>
  );
}
