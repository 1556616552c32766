/** A match in play. */

import { useState } from "preact/hooks";
import { Button } from "../Button";
import { Choosing } from "../board/choosing";
import { describe } from "../board/tables";
import { Problem } from "../Page";
import { percent } from "../words";
import { Bar } from "./Bar";
import { Layout } from "./Layout";
import type { Match } from "./match";
import { hasSayInOffer, OfferButtons, OpenOffer } from "./Offers";
import { Said, useSignalShown } from "./Signals";
import { useHints } from "./useHints";
import { useMoves } from "./useMoves";
import { usePreview } from "./usePreview";
import { useSeatAction } from "./useSeatAction";

/** A `notice` shows in place of the news, until it is acknowledged. */
export function Playing({ match, notice }: { match: Match; notice: string }) {
  const { view, game, history } = match;
  const moves = useMoves(match);
  const hints = useHints(match, moves);
  const preview = usePreview(match, view, moves.shown);
  const [read, setRead] = useState("");
  const { hint } = hints;
  const unread = notice !== read && notice;
  const action = useSeatAction(match);
  const said = useSignalShown(match);
  const problem = moves.problem || hints.problem || action.problem || unread;

  const note = problem ? (
    <Problem text={problem} />
  ) : view.offer ? (
    <OpenOffer view={view} />
  ) : said ? (
    <Said view={view} seat={said.seat} text={said.text} />
  ) : (
    hint && (
      <p class="hint" role="status">
        <b>
          Hint {hints.rank + 1} of {hints.count}, {percent(hint.chanceToWin)} to win:
        </b>{" "}
        {describe(hint.move, view, game)}.
      </p>
    )
  );
  // Undo comes and goes, so the button at the edge is the one that stays.
  const tools = unread ? (
    <Button onClick={() => setRead(notice)}>OK</Button>
  ) : hasSayInOffer(view) ? (
    <OfferButtons view={view} action={action} />
  ) : (
    <>
      {view.canUndo && <Button onClick={moves.undo}>Undo</Button>}
      {view.hints && view.mySeat !== undefined && (
        <Button
          label={hint && "Next hint"}
          disabled={view.legalMoves.length === 0}
          onClick={hints.next}
        >
          <span class={hints.isBusy ? "thinking" : undefined}>{hint ? "Next" : "Hint"}</span>
        </Button>
      )}
    </>
  );

  const choosing = { chosen: moves.chosen ?? "", point: moves.point, drop: () => moves.choose() };
  return (
    <Choosing.Provider value={choosing}>
      <Layout
        {...{ match, view, history, note, tools, preview }}
        bar={<Bar match={match} moves={moves} action={action} preview={preview} />}
        hinted={hint?.move}
        isBusy={moves.isBusy}
        play={moves.play}
      />
    </Choosing.Provider>
  );
}
