/** Who is signed in. The token stays in this page's memory, where no other page can read it. */

import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { GameInfo } from "turnfold-client";

export interface Staff {
  token: string;
  isOperator: boolean;
  games: GameInfo[];
  /** Shows the matches of a player's ID, a label or a match's ID. */
  find(text: string): void;
}

export const SignedIn = createContext<Staff>({
  token: "",
  isOperator: false,
  games: [],
  find() {},
});

export function useStaff(): Staff {
  return useContext(SignedIn);
}
