/** Who this browser plays as. It is a guest, unless the service takes none. */

import { isRejected, reasonOf } from "../advice";
import { newRequestId } from "../requestId";
import { recall, recallObject, remember, savedMatches, saveMatch } from "../saved";
import { client, impatientClient } from "../service";
import { Signal } from "../signal";
import { keepInCookie, tokenInCookie } from "./cookie";
import { forgetFormerPlayer, keepFormerPlayer, type NamedPlayer } from "./formerPlayers";
import { type Player, playerOf } from "./guest";

export type { Player };

export const session = new Signal<{ player?: Player; isSignedOut?: boolean }>({});

// Another tab may sign in, or replace the token.
addEventListener("storage", () => {
  const player = storedPlayer();
  if (player && player.token !== session.value.player?.token) session.set({ player });
});

export function storedPlayer(): Player | undefined {
  return playerOf(recallObject("player").token);
}

export async function signIn(): Promise<void> {
  // Safari clears local storage after seven days without a visit, and leaves the cookie.
  const kept = storedPlayer() ? undefined : playerOf(await tokenInCookie());
  const player = storedPlayer() ?? kept;
  if (!player) return signInAfresh();
  await Promise.all([become(player), checkSignIn()]);
}

export async function signInAfresh(): Promise<void> {
  const before = storedPlayer()?.token;
  try {
    const player = playerOf((await client.createGuest()).token);
    // Two tabs that open together must not become two players.
    const other = storedPlayer();
    await become(other && other.token !== before ? other : player);
  } catch (failure) {
    if (reasonOf(failure) !== "GUESTS_NOT_ALLOWED") throw failure;
    session.set({});
  }
}

/** For when a call is rejected: it finds out whether this device has been signed out. */
export async function checkSignIn(): Promise<void> {
  const player = storedPlayer();
  if (!player || (await hasMatches(player)) !== undefined) return;
  // This device may have replaced the token itself, and lost the reply. Asking again then only
  // fetches the new token: the old one is void already, so it can sign nobody out.
  if (recall("replacement")) {
    await signOutOthers().catch((failure) => isRejected(failure) || Promise.reject(failure));
  }
  if (storedPlayer()?.token === player.token) session.set({ player, isSignedOut: true });
}

/** Undefined if the service rejects the player. */
export function hasMatches({ id, token }: Player, by = client): Promise<boolean | undefined> {
  return by.listMatches({ playerId: id, token, pageSize: 1 }).then(
    ({ matches }) => matches.length > 0,
    (failure) => (isRejected(failure) ? undefined : Promise.reject(failure)),
  );
}

/**
 * The player until now is kept, if there is anything to come back to. Returns false, and changes
 * nothing, if the service rejects the new one.
 */
export async function switchTo(player: NamedPlayer, signal: AbortSignal): Promise<boolean> {
  if ((await hasMatches(player, impatientClient)) === undefined) return false;
  const last = storedPlayer();
  const isLastKept = last && last.id !== player.id && (await hasMatches(last, impatientClient));
  signal.throwIfAborted();
  if (isLastKept) keepFormerPlayer({ ...last, name: recall("name") });
  forgetFormerPlayer(player);
  if (player.name || isLastKept) remember("name", player.name);
  remember("replacement", "");
  await become(player);
  return true;
}

export async function signOutOthers(): Promise<void> {
  const requestId = recall("replacement") || newRequestId();
  remember("replacement", requestId);
  try {
    const old = storedPlayer()?.token ?? "";
    const player = playerOf(await impatientClient.replaceGuestToken(old, { requestId }));
    const kept = become(player);
    // At once, or a reload would ask to replace the new token too.
    remember("replacement", "");
    for (const { matchId, madeBy, savedMs } of savedMatches()) {
      if (madeBy && madeBy === storedPlayer()?.id) {
        saveMatch(matchId, { invitation: undefined, creatorToken: undefined, savedMs });
      }
    }
    await kept;
  } catch (failure) {
    if (isRejected(failure)) remember("replacement", "");
    throw failure;
  }
}

async function become(player?: Player): Promise<void> {
  remember("player", JSON.stringify({ token: player?.token }));
  session.set({ player });
  if (player) await keepInCookie(player.token);
}
