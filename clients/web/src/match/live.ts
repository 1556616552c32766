import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { MatchView } from "turnfold-client";
import type { Followed } from "./useMatch";

/** What heartbeats have told of the match. A replay has none. */
export const Live = createContext<Followed | undefined>(undefined);

/** Gives whether a seat's person is known to have no connection to the match. */
export function useAway(view: MatchView): (seat: number) => boolean {
  const connected = useContext(Live)?.connected ?? [];
  return (seat) => {
    const { ai, open } = view.seats[seat] ?? {};
    const isOthers = !ai && !open && seat !== view.mySeat;
    return isOthers && connected.length > 0 && !connected.includes(seat);
  };
}
