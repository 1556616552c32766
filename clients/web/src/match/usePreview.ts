import { useEffect, useMemo, useState } from "preact/hooks";
import type { MatchView } from "turnfold-client";
import type { Preview } from "../board/table";
import { client } from "../service";
import type { Match } from "./match";

/** How a move from this view would turn out. If the service cannot say, there is only the move. */
export function usePreview(match: Match, view: MatchView, move?: string): Preview | undefined {
  const known = useMemo(() => new Map<string, Preview["outcome"]>(), [view.hash]);
  const [, redraw] = useState(0);
  useEffect(() => {
    // The service previews one move, and not a choice of several.
    if (!move || known.has(move) || move.includes("\n")) return;
    match.follower
      .makeWayFor(client.previewMove(view, move, match.access.token))
      .then((outcome) => {
        known.set(move, outcome);
        redraw((count) => count + 1);
      })
      .catch(() => {});
  }, [known, move]);
  return move ? { move, outcome: known.get(move) } : undefined;
}
