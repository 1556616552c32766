import { useRef } from "preact/hooks";

/**
 * Handlers by which a double click or a held key plays one move. A reply can come between two
 * clicks, and the second would then play in a position that the player has not seen.
 */
export function useOnce(seq: number) {
  const clickedAt = useRef(seq);
  return {
    onClickCapture(event: MouseEvent) {
      const isFinger = "pointerType" in event && event.pointerType === "touch";
      if (event.detail === 2 && !isFinger && clickedAt.current !== seq) event.stopPropagation();
      clickedAt.current = seq;
    },
    onKeyDownCapture(event: KeyboardEvent) {
      if (!event.repeat || (event.key !== "Enter" && event.key !== " ")) return;
      event.preventDefault();
      event.stopPropagation();
    },
  };
}
