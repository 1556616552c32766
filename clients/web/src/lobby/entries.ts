import { type Client, MatchStatus, type MatchView } from "turnfold-client";
import type { MatchSummary } from "turnfold-client/v1/match_pb";
import { isDraw, OFFER_NOUNS } from "../match/announcements";
import { client } from "../service";

const MAX_PAGE_SIZE = 100;

export type Stage = "turn" | "waiting" | "invited" | "over";

/** One row of a list. */
export interface Entry {
  match: MatchView | MatchSummary;
  timeMs: number;
  /** Undefined for somebody else's match. */
  stage?: Stage;
  /** How it stands, such as "You won". */
  remark?: string;
  /** The seats that the remark comes from. */
  from?: number[];
  action: string;
}

/** Undefined for a match that was called off before its start, which is not worth a row. */
export function ownEntry(
  match: Entry["match"],
  seat: number | undefined,
  timeMs: number,
): Entry | undefined {
  const mine = match.seats[seat ?? -1];
  if (match.status === MatchStatus.FINISHED) {
    const remark = outcomeOf(match, seat ?? -1);
    return hasResult(match)
      ? { match, timeMs, stage: "over", remark, action: "Replay" }
      : undefined;
  }
  if (mine?.open)
    return { match, timeMs, stage: "invited", remark: "Invitation", action: "Answer" };
  if (mine && !mine.left && match.movers.includes(seat ?? -1)) {
    return { match, timeMs, stage: "turn", action: "Play" };
  }
  if (match.offer?.awaited.includes(seat ?? -1)) {
    const remark = `Offer of a ${OFFER_NOUNS[match.offer.kind]}`;
    return { match, timeMs, stage: "turn", remark, from: [match.offer.seat], action: "Answer" };
  }
  if (mine?.left && mine.reclaimsLeft > 0) {
    return { match, timeMs, stage: "turn", remark: "The AI plays for you", action: "Play" };
  }
  const remark = match.status === MatchStatus.OPEN ? "Not started" : undefined;
  return { match, timeMs, stage: "waiting", remark, action: "Return" };
}

/** A forfeit before the start is a result too. */
export function hasResult({ scores, seats }: Entry["match"]): boolean {
  return scores.length > 0 || seats.some((seat) => seat.forfeited);
}

function outcomeOf(
  { winners, seats, endReason }: Entry["match"],
  seat: number,
): string | undefined {
  if (isDraw(endReason)) return "Drawn";
  if (winners.length === 0) return "Nobody won";
  if (!seats[seat]) return undefined;
  if (!winners.includes(seat)) return "You lost";
  return seats[seat].left ? "The AI won for you" : "You won";
}

/** The newest `count` of those that are wanted, however many pages that takes. */
export async function newest(
  filter: NonNullable<Parameters<Client["listMatches"]>[0]>,
  count: number,
  isWanted: (match: MatchSummary) => boolean = () => true,
): Promise<MatchSummary[]> {
  const found: MatchSummary[] = [];
  const pageSize = Math.min(count, MAX_PAGE_SIZE);
  let pageToken = "";
  do {
    const page = await client.listMatches({ ...filter, pageSize, pageToken });
    found.push(...page.matches.filter(isWanted));
    pageToken = page.nextPageToken;
  } while (pageToken && found.length < count);
  return found;
}
