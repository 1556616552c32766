import type { GameInfo, MatchView } from "turnfold-client";
import type { ReviewMatchResponse } from "turnfold-client/v1/match_service_pb";
import { describe } from "../board/tables";
import { percent } from "../words";
import { costOf } from "./useReview";

/** The move that was played from this view, against the best one. */
export function Comparison(props: {
  decision: ReviewMatchResponse;
  view: MatchView;
  game: GameInfo;
}) {
  const { decision, view, game } = props;
  const { played, best } = decision;
  if (!played || !best) return null;
  return (
    <p class="comparison" role="status">
      <span class="played">
        <b>Played, {percent(played.chanceToWin)} to win:</b> {describe(played.move, view, game)}.
      </span>{" "}
      {costOf(decision) > 0 ? (
        <span class="better">
          <b>Better, {percent(best.chanceToWin)}:</b> {describe(best.move, view, game)}.
        </span>
      ) : (
        "Nothing was clearly better."
      )}
    </p>
  );
}
