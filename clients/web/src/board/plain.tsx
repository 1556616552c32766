/** The table of any game: its state as text, and its legal moves as buttons. */

import { toJson } from "@bufbuild/protobuf";
import { anyIs, StructSchema } from "@bufbuild/protobuf/wkt";
import { type MatchView, unpack } from "turnfold-client";
import { capitalised } from "../words";
import { MoveButton } from "./controls";
import type { BoardProps, Table } from "./table";

function stateText({ state }: MatchView): string {
  if (!state || !anyIs(state, StructSchema)) {
    return "This page cannot draw this game. Follow it by its moves.";
  }
  const fields = toJson(StructSchema, unpack(state, StructSchema));
  if (typeof fields.text === "string") return fields.text;
  return Object.entries(fields)
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
    .join("\n");
}

function Board(board: BoardProps) {
  return (
    <>
      <pre class="paper plain-state">{stateText(board.view)}</pre>
      <div class="tray">
        {board.view.legalMoves.map((move) => (
          <MoveButton key={move} board={board} move={move} label={move} />
        ))}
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
  blurb: "A plug-in game, on a plain table.",
  Cover,
  Board,
  task: () => "Choose a move.",
  tell: (move) => `plays ${move}`,
  isNews: () => true,
  scoreItems: (_, events) =>
    events
      .flatMap((event) => event.effects)
      .flatMap(({ seat, text, points }) =>
        seat !== undefined && points ? [{ seat, label: capitalised(text), points }] : [],
      ),
};
