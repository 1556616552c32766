import { useEffect, useRef, useState } from "preact/hooks";
import { MatchStatus, type MatchView } from "turnfold-client";
import type { Match } from "../match/match";
import { savedMatch } from "../saved";
import { client } from "../service";
import { usePolled } from "../usePolled";

const POLL_MS = 2000;
/** Long enough for a finger that was on its way to "Accept" to land. */
const CALLED_OFF_MS = 1500;

export interface RematchOffer {
  /** The rematch, if somebody has asked for one. */
  next?: MatchView;
  /** Whether it waits for the viewer's answer. */
  isAsked: boolean;
  /** Whether it has only just gone. */
  isCalledOff: boolean;
  refresh(): void;
}

export function useRematchOffer(match: Match): RematchOffer {
  const [refreshes, setRefreshes] = useState(0);
  const next = usePolled(() => standingOffer(match), POLL_MS, `${match.view.status} ${refreshes}`);
  const wasOffered = useRef(false);
  const [, redraw] = useState(0);
  wasOffered.current ||= Boolean(next);
  const isCalledOff = wasOffered.current && !next;
  useEffect(() => {
    if (!isCalledOff) return;
    const timer = setTimeout(() => {
      wasOffered.current = false;
      redraw((count) => count + 1);
    }, CALLED_OFF_MS);
    return () => clearTimeout(timer);
  }, [isCalledOff]);
  return {
    next,
    isAsked: match.view.mySeat !== undefined && Boolean(next) && next?.mySeat === undefined,
    isCalledOff,
    refresh: () => setRefreshes((count) => count + 1),
  };
}

async function standingOffer({ view, access }: Match): Promise<MatchView | undefined> {
  if (view.status !== MatchStatus.FINISHED) return undefined;
  const { rematchId } = await client.getMatch(view.matchId, access);
  if (!rematchId) return undefined;
  const token = savedMatch(rematchId).seatToken ?? access.token;
  return (await client.getMatch(rematchId, { ...access, token })).view;
}
