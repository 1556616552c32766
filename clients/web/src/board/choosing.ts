import { createContext } from "preact";

/** How the controls reach the move that is chosen and not yet played. */
export const Choosing = createContext({
  chosen: "",
  /** A mouse or the keyboard has come to the move's target, or with no move has left it. */
  point(_move?: string): void {},
  /** The player has turned to something else. */
  drop(): void {},
});
