/**
 * Makes a double tap, a double click or a held key count once, on every page. The first press may
 * change the screen, and the second would then land on something that the player has not seen.
 */

import { Signal } from "./signal";

const DOUBLE_TAP_MS = 400;
const DOUBLE_TAP_PX = 20;

/** Counts the second clicks of a mouse that were let go by, so that the page can say so. */
export const ignoredClicks = new Signal(0);

let isTouch = matchMedia("(pointer: coarse)").matches;
let inputs = 0;
let last: { x: number; y: number; timeMs: number; target?: Element } | undefined;

/** Whether the last press was a finger's or a pen's. Safari's click events do not say. */
export function isFinger(): boolean {
  return isTouch;
}

/** The control that was last clicked. */
export function lastPressed(): Element | undefined {
  return last?.target;
}

/** How many clicks and keys there have been. Whatever arrives late checks that this has not grown. */
export function inputCount(): number {
  return inputs;
}

export function guardTaps(): void {
  addEventListener("pointerdown", onPointerDown, true);
  addEventListener("keydown", onKeyDown, true);
  addEventListener("click", onClick, true);
}

function onPointerDown(event: PointerEvent): void {
  isTouch = event.pointerType !== "mouse";
}

function onKeyDown(event: KeyboardEvent): void {
  isTouch = false;
  if (!event.repeat) inputs++;
  const isOnTarget = event.target instanceof Element && event.target.closest("button, .target");
  if (event.repeat && isOnTarget && (event.key === "Enter" || event.key === " ")) ignore(event);
}

function onClick(event: MouseEvent): void {
  const { clientX: x, clientY: y, timeStamp: timeMs } = event;
  const target = (event.target as Element).closest("button, a, summary, .target") ?? undefined;
  if (last && target) {
    const isNear = Math.hypot(x - last.x, y - last.y) < DOUBLE_TAP_PX;
    const isSecond = isTouch ? isNear && timeMs - last.timeMs < DOUBLE_TAP_MS : event.detail > 1;
    // Only a replay's steps may be pressed as fast as one likes.
    const mayRepeat = target === last.target && target.closest(".steps");
    if (isSecond && !mayRepeat) {
      if (!isTouch) ignoredClicks.set(ignoredClicks.value + 1);
      ignore(event);
      return;
    }
  }
  inputs++;
  last = { x, y, timeMs, target };
}

function ignore(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}
