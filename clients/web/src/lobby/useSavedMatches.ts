/** The matches that only this browser knows of: seats with their own tokens, and links followed. */

import { MatchStatus, type MatchView } from "turnfold-client";
import { isOutage, reasonOf } from "../advice";
import { hasFreeSeat } from "../match/seating";
import type { Player } from "../player/session";
import { accessTo, type SavedMatch, savedMatch, savedMatches, saveMatch } from "../saved";
import { client } from "../service";
import { usePolled } from "../usePolled";
import { type Entry, ownEntry } from "./entries";

const POLL_MS = 5000;
/** Only so many finished matches are asked, again and again, whether a rematch is on offer. */
const OPEN_TO_REMATCHES = 3;

/** A match is asked about only for as long as the answer can change. */
const settled = new Map<string, Entry | undefined>();

/** All that are unfinished, and at least `finished` of the others. Undefined until listed. */
export function useSavedMatches(player: Player | undefined, finished: number): Entry[] | undefined {
  return usePolled(() => entries(player, finished), POLL_MS, `${player?.token} ${finished}`);
}

async function entries(player: Player | undefined, finished: number): Promise<Entry[]> {
  const found: Entry[] = [];
  let over = 0;
  for (const saved of savedMatches()) {
    const isOwn = saved.seatToken || (!saved.isPlayers && (saved.invitation || saved.creatorToken));
    if (!isOwn || (saved.isOver && over >= finished)) continue;
    const isFresh = saved.seatToken && saved.isOver && over < OPEN_TO_REMATCHES;
    const entry =
      settled.has(keyOf(saved)) && !isFresh ? settled.get(keyOf(saved)) : await ask(saved, player);
    if (entry) found.push(entry);
    if (entry?.match.status === MatchStatus.FINISHED) over++;
  }
  return found;
}

async function ask(saved: SavedMatch, player?: Player): Promise<Entry | undefined> {
  const { matchId, savedMs } = saved;
  try {
    const { view, rematchId } = await client.getMatch(matchId, accessTo(saved, player?.token));
    const isOwn = view.mySeat !== undefined || saved.creatorToken;
    const entry = isOwn ? ownEntry(view, view.mySeat, savedMs) : followedEntry(view, savedMs);
    if (view.status !== MatchStatus.FINISHED) return entry;
    if (!saved.isOver) saveMatch(matchId, { isOver: true, savedMs });
    settled.set(keyOf(saved), entry);
    const isOffered = saved.seatToken && rematchId && !savedMatch(rematchId).seatToken;
    return entry && isOffered
      ? { ...entry, stage: "invited", remark: "Rematch offer", action: "Answer" }
      : entry;
  } catch (failure) {
    // One match that cannot be read must not hide the others.
    if (isOutage(failure) || reasonOf(failure) === "RATE_LIMITED") throw failure;
    settled.set(keyOf(saved), undefined);
    return undefined;
  }
}

/** For a link that was opened here, without taking a seat. */
function followedEntry(match: MatchView, timeMs: number): Entry | undefined {
  if (match.status === MatchStatus.PLAYING) return { match, timeMs, action: "Watch" };
  if (!hasFreeSeat(match)) return undefined;
  return { match, timeMs, stage: "invited", remark: "Invitation", action: "Answer" };
}

function keyOf({ matchId, seatToken, invitation }: SavedMatch): string {
  return `${matchId} ${seatToken} ${invitation}`;
}
