import type { Event } from "turnfold-client";
import { Button } from "../Button";
import { tableOf } from "../board/tables";
import type { Match } from "../match/match";
import { Dialog } from "../Page";
import { isFinger } from "../taps";
import { Illustrated } from "./Rules";

/** In a guided game, shows each rule once, when it first matters. */
export function Guide({ match, recent }: { match: Match; recent: Event[] }) {
  const { game, view, saved, save } = match;
  const { taught } = saved;
  if (!taught || view.legalMoves.length === 0) return null;
  const lessons = tableOf(game.name).lessons ?? [];
  const lesson = lessons.find(({ title, isDue }) => !taught.includes(title) && isDue(view, recent));
  if (!lesson) return null;
  const goOn = () => save({ taught: [...taught, lesson.title] });
  return (
    <Dialog key={lesson.title} title={lesson.title} class="paper low" onClose={goOn}>
      <Illustrated {...{ lesson, game, view }} />
      {taught.length === 0 && (
        <small>
          {isFinger()
            ? "Tap what is lit to see a move, and Confirm to play it."
            : "Point at what is lit to see a move, and click to play it."}
        </small>
      )}
      {/* At the left, away from where Confirm has just been pressed. */}
      <div class="row">
        <Button kind="primary" onClick={goOn}>
          Got it
        </Button>
        <button type="button" class="link" onClick={() => save({ taught: undefined })}>
          Stop the guide
        </button>
      </div>
    </Dialog>
  );
}
