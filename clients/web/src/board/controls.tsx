/** What boards are built from. Whatever has the class "target" is lit, and takes the arrow keys. */

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { MatchView } from "turnfold-client";
import type { BoardProps } from "./table";

interface TargetProps {
  label: string;
  /** Without it the piece is only shown. */
  onPick?: (() => void) | false;
  isChosen?: boolean;
  isHinted?: boolean;
  class?: string;
  children?: ComponentChildren;
}

function classes({ onPick, isHinted, class: own }: TargetProps): string {
  return [own, onPick && "target", isHinted && "hinted"].filter(Boolean).join(" ");
}

/** A card or a token, in HTML. */
export function Piece(props: TargetProps & { onPoint?: (isPointed: boolean) => void }) {
  const { label, onPick, onPoint, isChosen, children } = props;
  if (!onPick) {
    return (
      <span class={classes(props)} role="img" aria-label={label} title={label}>
        {children}
      </span>
    );
  }
  return (
    <button
      type="button"
      class={classes(props)}
      aria-label={label}
      title={label}
      aria-pressed={isChosen}
      onClick={onPick}
      onPointerMove={(event) => event.pointerType === "mouse" && onPoint?.(true)}
      onPointerLeave={(event) => event.pointerType === "mouse" && onPoint?.(false)}
      onFocus={(event) => event.currentTarget.matches(":focus-visible") && onPoint?.(true)}
    >
      {children}
    </button>
  );
}

/** A place to click, in SVG. */
export function Spot(props: TargetProps & { onPick(): void; transform: string }) {
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    props.onPick();
  }
  return (
    // biome-ignore lint/a11y/useSemanticElements: SVG has no button.
    <g
      class={classes(props)}
      transform={props.transform}
      role="button"
      tabindex={0}
      aria-label={props.label}
      aria-pressed={props.isChosen}
      onClick={props.onPick}
      onKeyDown={onKeyDown}
    >
      {props.children}
    </g>
  );
}

/** The props of a piece that plays one move, whenever that move is legal. */
export function playing({ view, hinted, play }: BoardProps, move: string) {
  return {
    onPick: view.legalMoves.includes(move) && (() => play(move)),
    isHinted: hinted === move,
  };
}

/** A button that shows only while its move is legal. */
export function MoveButton(props: { board: BoardProps; move: string; label: string }) {
  const target = playing(props.board, props.move);
  return target.onPick ? (
    <Piece class="button" label={props.label} {...target}>
      {props.label}
    </Piece>
  ) : null;
}

/** Part of a move that is being put together. It is dropped when the match moves on. */
export function useChoice<T>(view: MatchView): [T | undefined, (choice?: T) => void] {
  const [held, setHeld] = useState<{ seq: number; choice?: T }>();
  useLayoutEffect(() => {
    const drop = (event: KeyboardEvent) => event.key === "Escape" && setHeld(undefined);
    addEventListener("keydown", drop);
    return () => removeEventListener("keydown", drop);
  }, []);
  const seq = view.roundSeq || view.seq;
  const isCurrent = held?.seq === seq && view.legalMoves.length > 0;
  return [isCurrent ? held.choice : undefined, (choice) => setHeld({ seq, choice })];
}

const NARROW = "(max-width: 640px)";

export function useIsNarrow(): boolean {
  const [isNarrow, setIsNarrow] = useState(() => matchMedia(NARROW).matches);
  useLayoutEffect(() => {
    const query = matchMedia(NARROW);
    query.onchange = () => setIsNarrow(query.matches);
    return () => {
      query.onchange = null;
    };
  }, []);
  return isNarrow;
}

/** Pieces that belong together in a tray, over a caption. */
export function Group(props: { caption: string; class?: string; children: ComponentChildren }) {
  return (
    <div class={`group ${props.class ?? ""}`}>
      <div class="row">{props.children}</div>
      <small>{props.caption}</small>
    </div>
  );
}

/** Artwork that is drawn within 20 units of the origin. */
export function Icon({ children }: { children: ComponentChildren }) {
  return (
    <svg viewBox="-20 -20 40 40" aria-hidden="true">
      {children}
    </svg>
  );
}
