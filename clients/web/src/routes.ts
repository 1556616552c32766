/** Addresses live in the fragment, which a browser never sends, so no log holds an invitation. */

import { useLayoutEffect, useState } from "preact/hooks";

export const LOBBY = "#/";

export function matchLink(matchId: string, invitation = ""): string {
  return `#/match/${matchId}${invitation && `/${invitation}`}`;
}

/** The match that the address names. Undefined in the lobby. */
export function useRoute(): { matchId: string; invitation: string } | undefined {
  const [hash, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const follow = () => {
      setHash(location.hash);
      scrollTo(0, 0);
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  const [, page, matchId, invitation = ""] = hash.split("/");
  return page === "match" && matchId ? { matchId: matchId.toLowerCase(), invitation } : undefined;
}
