import { MatchStatus } from "turnfold-client";
import { usePolled } from "../usePolled";
import { type Entry, newest } from "./entries";

const POLL_MS = 5000;

/** Public matches: first those with a seat to take, and then those to watch. */
export function useOtherMatches(count: number): Entry[] {
  async function entries(): Promise<Entry[]> {
    const [open, playing] = await Promise.all(
      [MatchStatus.OPEN, MatchStatus.PLAYING].map((status) => newest({ status }, count)),
    );
    const joinable = open?.filter(({ seats }) => seats.some((seat) => seat.open && !seat.reserved));
    return [...(joinable ?? []), ...(playing ?? [])].map((match) => ({
      match,
      timeMs: Number(match.createdMs),
      action: match.status === MatchStatus.OPEN ? "Join" : "Watch",
    }));
  }
  return usePolled(entries, POLL_MS, count) ?? [];
}
