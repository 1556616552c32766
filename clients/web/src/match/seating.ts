import { MatchStatus, type MatchView } from "turnfold-client";
import { session } from "../player/session";
import { keepEntropy } from "../proof/evidence";
import { type Access, saveMatch } from "../saved";
import { impatientClient } from "../service";

export function hasFreeSeat({ status, seats }: MatchView): boolean {
  return status === MatchStatus.OPEN && seats.some((seat) => seat.open && !seat.reserved);
}

/** Takes a seat, and keeps all that the browser will need of it. */
export async function sit(
  matchId: string,
  access: Access,
  seating: { name?: string; seat?: number },
) {
  const { view, seatToken, entropy } = await impatientClient.joinMatch(matchId, {
    ...access,
    ...seating,
  });
  if (entropy) keepEntropy(matchId, view.commitment, entropy);
  // A player's seat keeps no token of its own, or signing a device out would leave it that seat.
  const isPlayers = access.token === session.value.player?.token;
  return { view, saved: saveMatch(matchId, isPlayers ? { isPlayers } : { seatToken }) };
}
