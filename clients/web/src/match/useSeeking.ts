import { useEffect, useState } from "preact/hooks";
import type { GameInfo } from "turnfold-client";
import { findOpponent } from "../lobby/starting";
import type { SavedMatch } from "../saved";
import { useWithdrawal } from "../useWithdrawal";
import type { Followed } from "./useMatch";

/** Moves a player who waits after "Play now" to where somebody else does. Gives whether it is. */
export function useSeeking({ view, findAgain }: Followed, saved: SavedMatch, game?: GameInfo) {
  const [isMoving, setIsMoving] = useState(false);
  const { begin } = useWithdrawal();
  useEffect(() => {
    if (!(findAgain && saved.isSought && view && game) || isMoving) return;
    setIsMoving(true);
    // If this fails, the player is still seated here, or is told that they are not.
    findOpponent(game, begin(), view.matchId)
      .catch(() => {})
      .finally(() => setIsMoving(false));
  }, [findAgain]);
  return isMoving;
}
