import { useRef } from "preact/hooks";
import type { playing } from "./controls";

type Target = ReturnType<typeof playing>;

/**
 * Lays things out so that none moves while it stays: one that goes leaves a gap, and a new one
 * fills a gap. An empty text is a gap, and there are at least `fewest` slots.
 */
export function useSlots(items: string[], fewest = 0) {
  const { current: kept } = useRef({ slots: [] as string[], picked: -1 });
  const unplaced = [...items];
  const claim = (item = "") =>
    unplaced.includes(item) && unplaced.splice(unplaced.indexOf(item), 1)[0];
  const slots = kept.slots.map((item, slot) => (slot !== kept.picked && claim(item)) || "");
  // Of two that are alike, the one that was picked is the one to go.
  if (kept.picked in slots) slots[kept.picked] = claim(kept.slots[kept.picked]) || "";
  for (const item of unplaced) slots[slots.includes("") ? slots.indexOf("") : slots.length] = item;
  while (slots.length > fewest && slots.at(-1) === "") slots.pop();
  while (slots.length < fewest) slots.push("");
  kept.slots = slots;

  /** The props from `playing`, for the piece in that slot. */
  function at(slot: number, target: Target) {
    const { onPick } = target;
    const isTwin = slot !== kept.picked && slots[slot] === slots[kept.picked];
    function pick() {
      kept.picked = slot;
      if (onPick) onPick();
    }
    return { ...target, onPick: onPick && pick, isChosen: isTwin ? false : undefined };
  }
  return { slots, at };
}
