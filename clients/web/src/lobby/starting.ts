/** The ways into a new match. Each ends on that match's page. */

import { type GameInfo, OfferKind } from "turnfold-client";
import { isOutage, reasonOf } from "../advice";
import { sit } from "../match/seating";
import { myName } from "../player/NameField";
import { session } from "../player/session";
import { keepEntropy } from "../proof/evidence";
import { newRequestId } from "../requestId";
import { matchLink } from "../routes";
import { accessTo, asToken, recall, type SavedMatch, saveMatch } from "../saved";
import { impatientClient, untilWithdrawn } from "../service";
import { range } from "../words";

/** A stranger who has gone away must not hold the match up for long. */
const CLOCK_WITH_STRANGERS = { turnS: 120, handToAi: true };

export interface Plan {
  /** "me", "open" or an AI's level. */
  seats: string[];
  options?: Record<string, string>;
  componentSet?: string;
  private?: boolean;
  hints?: boolean;
  clock?: { turnS?: number; bankS?: number; incrementS?: number; handToAi: boolean };
  offers?: OfferKind[];
}

/** A request whose reply was lost. If it made a match, asking for the same again gives that one. */
let unanswered: { asked: string; requestId: string } | undefined;

export async function startMatch(
  game: GameInfo,
  plan: Plan,
  signal: AbortSignal,
  notes: Partial<SavedMatch> = {},
): Promise<void> {
  const { player } = session.value;
  const { view, invitation, creatorToken } = await create(game, plan, signal);
  const { matchId } = view;
  const saved = saveMatch(matchId, { invitation, creatorToken, madeBy: player?.id, ...notes });
  const seat = plan.seats.indexOf("me");
  if (signal.aborted) return void (await impatientClient.cancelMatch(matchId, creatorToken));
  if (seat >= 0) {
    // If this fails, the waiting room offers the seat again, and a way to cancel the match.
    await sit(matchId, accessTo(saved, player?.token), { seat }).catch((failure) => {
      if (reasonOf(failure) === "HISTORY_LOST") throw failure;
    });
  }
  location.hash = matchLink(matchId);
}

async function create(game: GameInfo, plan: Plan, signal: AbortSignal) {
  const { player } = session.value;
  const { seats, ...settings } = { hints: true, componentSet: game.componentSets[0], ...plan };
  // With the name in it, a name that the service rejects leaves no match behind.
  const own = { open: true, name: myName(), playerId: player?.id };
  const asked = JSON.stringify([game.name, plan, own]);
  const requestId = unanswered?.asked === asked ? unanswered.requestId : newRequestId();
  unanswered = undefined;
  const token = untilWithdrawn(player?.token, signal);
  try {
    return await impatientClient.createMatch(
      game.name,
      seats.map((seat) => (seat === "me" ? own : seat)),
      { ...settings, token, requestId, apiKey: asToken(recall("apiKey")) },
    );
  } catch (failure) {
    if (isOutage(failure) || signal.aborted) unanswered = { asked, requestId };
    throw failure;
  }
}

export function startGuidedMatch(game: GameInfo, signal: AbortSignal): Promise<void> {
  const seats = range(game.minPlayers).map((seat) => (seat ? "easy" : "me"));
  return startMatch(game, { seats, private: true }, signal, { taught: [] });
}

export async function findOpponent(
  game: GameInfo,
  signal: AbortSignal,
  waitingIn?: string,
): Promise<void> {
  const { view, entropy } = await impatientClient.findMatch(game.name, {
    name: myName(),
    token: untilWithdrawn(session.value.player?.token, signal),
    clock: CLOCK_WITH_STRANGERS,
    offers: [OfferKind.DRAW],
    waitingIn,
    componentSet: game.componentSets[0],
    apiKey: asToken(recall("apiKey")),
  });
  if (entropy) keepEntropy(view.matchId, view.commitment, entropy);
  saveMatch(view.matchId, { isPlayers: true, isSought: true });
  // Going back must not lead to a table that has been left.
  location[waitingIn ? "replace" : "assign"](matchLink(view.matchId));
}
