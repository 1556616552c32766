import "./teaching.css";
import type { GameInfo } from "turnfold-client";
import type { Lesson } from "../board/table";
import { tableOf } from "../board/tables";
import { Dialog } from "../Page";
import { PlainRules } from "./PlainRules";

export function Rules({ game, onClose }: { game: GameInfo; onClose(): void }) {
  const { lessons } = tableOf(game.name);
  return (
    <Dialog title="The rules" class="paper wide" onClose={onClose}>
      {lessons ? (
        <div class="lessons">
          {lessons.map((lesson) => (
            <section key={lesson.title}>
              <h3>{lesson.title}</h3>
              <Illustrated lesson={lesson} game={game} />
            </section>
          ))}
        </div>
      ) : (
        <PlainRules text={game.rules} />
      )}
    </Dialog>
  );
}

export function Illustrated({ lesson, game }: { lesson: Lesson; game: GameInfo }) {
  return (
    <div class="lesson">
      <svg viewBox="0 0 320 120" aria-hidden="true">
        <lesson.Picture />
      </svg>
      <p>{lesson.text(game)}</p>
    </div>
  );
}
