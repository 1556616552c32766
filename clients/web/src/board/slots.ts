import { useRef } from "preact/hooks";
import type { playing } from "./controls";

type Target = ReturnType<typeof playing>;

/**
 * Lays things out so that none moves while it stays: one that goes leaves a gap, and a new one
 * fills a gap. An empty text is a gap, and there are at least `fewest` slots.
 */
export function useSlots(items: string[], fewest = 0) {
  const { current: kept } = useRef({ slots: [] as string[], picks: [] as number[] });
  const unplaced = [...items];
  const claim = (item = "") =>
    unplaced.includes(item) && unplaced.splice(unplaced.indexOf(item), 1)[0];
  const slots = kept.slots.map((item, slot) => (!kept.picks.includes(slot) && claim(item)) || "");
  // Of those that are alike, the one that was picked last is the first to go.
  for (const slot of kept.picks) if (slot in slots) slots[slot] = claim(kept.slots[slot]) || "";
  for (const item of unplaced) slots[slots.includes("") ? slots.indexOf("") : slots.length] = item;
  while (slots.length > fewest && slots.at(-1) === "") slots.pop();
  while (slots.length < fewest) slots.push("");
  kept.slots = slots;

  /** The props from `playing`, for the piece in that slot. */
  function at(slot: number, target: Target) {
    const { onPick } = target;
    const picked = kept.picks.at(-1) ?? -1;
    const isTwin = slot !== picked && slots[slot] === slots[picked];
    function pick() {
      kept.picks = [...kept.picks.filter((other) => other !== slot), slot];
      if (onPick) onPick();
    }
    return { ...target, onPick: onPick && pick, isChosen: isTwin ? false : undefined };
  }
  return { slots, at };
}
