/** The arrow keys move between a board's targets, by where they lie on the screen. */

import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { startAfresh } from "./choosing";

type Target = HTMLElement | SVGElement;

const DIRECTIONS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const SIDEWAYS_COST = 2;

export function useArrowKeys(board: RefObject<HTMLElement | null>): void {
  const usesKeys = useRef(false);
  const targets = () => [...(board.current?.querySelectorAll<Target>(".target") ?? [])];

  useLayoutEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      usesKeys.current = true;
      if (event.key === "Escape") startAfresh();
      const direction = DIRECTIONS[event.key];
      const from = document.activeElement;
      if (!direction || event.altKey || event.metaKey || from?.closest("input, select, dialog")) {
        return;
      }
      const next = from?.matches(".target") ? nearest(from, targets(), direction) : targets()[0];
      if (next) event.preventDefault();
      next?.focus();
    }
    const onPointerDown = () => {
      usesKeys.current = false;
    };
    // A target that was just used often vanishes, and would take the focus with it.
    const refocus = new MutationObserver(() => {
      if (usesKeys.current && document.activeElement === document.body) targets()[0]?.focus();
    });
    if (board.current) refocus.observe(board.current, { childList: true, subtree: true });
    addEventListener("keydown", onKeyDown);
    addEventListener("pointerdown", onPointerDown);
    return () => {
      refocus.disconnect();
      removeEventListener("keydown", onKeyDown);
      removeEventListener("pointerdown", onPointerDown);
    };
  }, []);
}

function nearest(from: Element, targets: Target[], [dx, dy]: [number, number]): Target | undefined {
  const start = centre(from);
  let best: Target | undefined;
  let lowestCost = Infinity;
  for (const target of targets) {
    const { x, y } = centre(target);
    const ahead = (x - start.x) * dx + (y - start.y) * dy;
    const sideways = Math.abs((x - start.x) * dy + (y - start.y) * dx);
    const cost = ahead + SIDEWAYS_COST * sideways;
    if (ahead > 8 && cost < lowestCost) [best, lowestCost] = [target, cost];
  }
  return best;
}

function centre(element: Element): { x: number; y: number } {
  const box = element.getBoundingClientRect();
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}
