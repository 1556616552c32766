/** The table of any game: its state's fields, and its legal moves as buttons. */

import { type JsonObject, toJson } from "@bufbuild/protobuf";
import { type Any, anyIs, StructSchema } from "@bufbuild/protobuf/wkt";
import { useRef } from "preact/hooks";
import { unpack } from "turnfold-client";
import { capitalised } from "../words";
import { MoveButton } from "./controls";
import { Value } from "./Fields";
import { useSlots } from "./slots";
import type { BoardProps, Table } from "./table";

/** A state or an effect's detail that the game gave as a dict. */
export function fieldsOf(packed?: Any): JsonObject | undefined {
  return packed && anyIs(packed, StructSchema)
    ? toJson(StructSchema, unpack(packed, StructSchema))
    : undefined;
}

function Board(board: BoardProps) {
  const { view, preview } = board;
  const offered = useRef<string[]>([]);
  // The buttons stay between turns, so that each is where it was.
  if (view.legalMoves.length > 0) offered.current = view.legalMoves;
  const { slots } = useSlots(offered.current);
  const after = preview?.outcome?.state;
  const fields = fieldsOf(after ?? view.state);
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it may scroll. */}
      <div class={`scene paper plain-state ${after ? "previewed" : ""}`} tabIndex={0}>
        {typeof fields?.text === "string" ? (
          <pre>{fields.text}</pre>
        ) : (
          <Value
            value={fields ?? "This page cannot draw this game. Follow its moves."}
            view={view}
          />
        )}
      </div>
      <div class="tray plain-moves">
        {slots.map((move, slot) =>
          view.legalMoves.includes(move) ? (
            <MoveButton key={slot} board={board} move={move} label={move} />
          ) : (
            <span key={slot} />
          ),
        )}
      </div>
    </>
  );
}

function Cover() {
  return (
    <>
      <rect width="320" height="160" fill="#2f5d5a" />
      <g transform="translate(128 82) rotate(-12)">
        <rect x="-36" y="-48" width="72" height="96" rx="9" fill="#f7efdc" />
        <path d="M0-24 18 0 0 24-18 0z" fill="#cf3f2c" />
      </g>
      <g transform="translate(196 92) rotate(14)" fill="#12292b">
        <rect x="-30" y="-30" width="60" height="60" rx="12" fill="#f0bd54" />
        {[-15, 0, 15].map((offset) => (
          <circle key={offset} cx={offset} cy={offset} r="5.5" />
        ))}
      </g>
    </>
  );
}

export const plainTable: Table = {
  blurb: "A plug-in game.",
  Cover,
  Board,
  task: () => "Choose a move.",
  tell: (move) => (move.startsWith("play ") ? `plays${move.slice(4)}` : `plays ${move}`),
  isNews: () => true,
  scoreItems: (_, events) =>
    events
      .flatMap((event) => event.effects)
      .flatMap(({ seat, text, points }) =>
        seat !== undefined && points ? [{ seat, label: capitalised(text), points }] : [],
      ),
};
