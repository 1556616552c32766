import { createContext } from "preact";
import { Signal } from "../signal";

/** Counts the times that the player has started a move again, which drops every `useChoice`. */
export const freshStarts = new Signal(0);

export function startAfresh(): void {
  freshStarts.set(freshStarts.value + 1);
}

/** How the controls reach the move that is chosen and not yet played. */
export const Choosing = createContext({
  chosen: "",
  /** A mouse or the keyboard has come to the move's target, or with no move has left it. */
  point(_move?: string): void {},
  /** The player has turned to something else. */
  drop(): void {},
});
