/** What boards are built from. Whatever has the class "target" is lit, and takes the arrow keys. */

import type { ComponentChildren } from "preact";
import { useContext, useLayoutEffect, useState } from "preact/hooks";
import type { MatchView } from "turnfold-client";
import { Choosing, freshStarts } from "./choosing";
import type { BoardProps } from "./table";

interface TargetProps {
  label: string;
  /** Without it the piece is only shown. */
  onPick?: (() => void) | false;
  /** The move that picking it plays, if any. Pointing at it previews that. */
  move?: string;
  isChosen?: boolean;
  isHinted?: boolean;
  isPlayed?: boolean;
  class?: string;
  children?: ComponentChildren;
}

function classes({ onPick, isHinted, isPlayed, class: own }: TargetProps): string {
  return [own, onPick && "target", isHinted && "hinted", isPlayed && "played"]
    .filter(Boolean)
    .join(" ");
}

/** The attributes that a target has, in HTML or in SVG. */
function useTarget(props: TargetProps, onPoint?: (isPointed: boolean) => void) {
  const { label, onPick, move, isChosen } = props;
  const choosing = useContext(Choosing);
  function point(isPointed: boolean) {
    onPoint?.(isPointed);
    if (move) choosing.point(isPointed ? move : undefined);
  }
  return {
    class: classes(props),
    "aria-label": label,
    "aria-pressed": isChosen ?? (move ? move === choosing.chosen : undefined),
    onClick() {
      choosing.drop();
      if (onPick) onPick();
    },
    onPointerMove: (event: PointerEvent) => event.pointerType === "mouse" && point(true),
    onPointerLeave: (event: PointerEvent) => event.pointerType === "mouse" && point(false),
    onFocus: ({ target }: Event) => (target as Element).matches(":focus-visible") && point(true),
    onBlur: () => move && choosing.point(),
  };
}

/** A card or a token, in HTML. */
export function Piece(props: TargetProps & { onPoint?: (isPointed: boolean) => void }) {
  const { label, onPick, children } = props;
  const target = useTarget(props, props.onPoint);
  return onPick ? (
    <button type="button" title={label} {...target}>
      {children}
    </button>
  ) : (
    <span class={target.class} role="img" aria-label={label} title={label}>
      {children}
    </span>
  );
}

/** A place to click, in SVG. */
export function Spot(props: TargetProps & { onPick(): void; transform: string }) {
  const target = useTarget(props);
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    target.onClick();
  }
  return (
    // biome-ignore lint/a11y/useSemanticElements: SVG has no button.
    <g transform={props.transform} role="button" tabindex={0} onKeyDown={onKeyDown} {...target}>
      {props.children}
    </g>
  );
}

/** The props of a piece that plays one move, whenever that move is legal. */
export function playing({ view, hinted, played, play }: BoardProps, move: string) {
  return {
    onPick: view.legalMoves.includes(move) && (() => play(move)),
    move,
    isHinted: hinted === move,
    isPlayed: played === move,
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

/** Part of a move that is being put together. It is dropped by Cancel, or when the match moves on. */
export function useChoice<T>(view: MatchView): [T | undefined, (choice?: T) => void] {
  const [held, setHeld] = useState<{ seq: number; choice?: T }>();
  useLayoutEffect(() => freshStarts.listen(() => setHeld(undefined)), []);
  const seq = view.roundSeq || view.positionSeq || view.seq;
  const isCurrent = held?.seq === seq && view.legalMoves.length > 0;
  return [isCurrent ? held.choice : undefined, (choice) => setHeld({ seq, choice })];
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
