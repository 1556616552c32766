/** Addresses live in the fragment, which a browser never sends, so no log holds a secret. */

import { useLayoutEffect, useState } from "preact/hooks";

export const LOBBY = "#/";

export type Route =
  | { page: "lobby" }
  | { page: "match"; matchId: string; invitation: string }
  | { page: "device"; token: string; name: string };

export function matchLink(matchId: string, invitation = ""): string {
  return `#/match/${matchId}${invitation && `/${invitation}`}`;
}

export function deviceLink(token: string, name: string): string {
  return `#/device/${token}/${new URLSearchParams({ name })}`;
}

export function absolute(link: string): string {
  return new URL(link, location.href).href;
}

function currentRoute(): Route {
  const [, page, first, second = ""] = location.hash.split("/");
  if (page === "match" && first) return { page, matchId: first.toLowerCase(), invitation: second };
  if (page !== "device" || !first) return { page: "lobby" };
  // The player's token must stay neither in the address bar nor behind the back button.
  history.replaceState(null, "", "#/device");
  return { page, token: first, name: new URLSearchParams(second).get("name") ?? "" };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useLayoutEffect(() => {
    const follow = () => {
      setRoute(currentRoute());
      scrollTo(0, 0);
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}
