import "./style.css";
import { type Effect, type MatchView, unpack } from "turnfold-client";
import { OregonEffectSchema, OregonPhase, OregonViewSchema } from "turnfold-client/v1/oregon_pb";
import { Icon, Piece } from "../../board/controls";
import type { ScoreItem, Table } from "../../board/table";
import { capitalised, spaced } from "../../words";
import { Cover, Farmer, Picture } from "./art";
import { Board } from "./Board";
import { placementOf, usesJoker } from "./placing";

export const table: Table = {
  blurb: "Settle your farmers beside the best buildings of the frontier.",
  Cover,
  Board,
  Holdings,
  task,
  tell,
  isNews,
  scoreItems: (_, events) => events.flatMap((event) => event.effects).flatMap(scoreItem),
};

function Holdings({ view, seat }: { view: MatchView; seat: number }) {
  const player = unpack(view.state, OregonViewSchema).players[seat];
  if (!player) return null;
  const tokens = { joker: player.joker, "extra-turn": player.extraTurn };
  const mines = [
    { name: "coal", tiles: player.coalTiles, values: player.coalValues },
    { name: "gold", tiles: player.goldTiles, values: player.goldValues },
  ];
  return (
    <>
      <Piece label={`${player.farmersLeft} farmers left`}>
        <Icon>
          <Farmer seat={seat} />
        </Icon>
        {player.farmersLeft}
      </Piece>
      {Object.entries(tokens).map(([name, isActive]) => (
        <Piece
          key={name}
          class={isActive ? "" : "spent"}
          label={`The ${spaced(name)} is ${isActive ? "active" : "spent"}`}
        >
          <Icon>
            <Picture name={name} />
            {!isActive && <path d="M-18 18 18-18" stroke="#fff" stroke-width="4" />}
          </Icon>
        </Piece>
      ))}
      {mines.map(
        ({ name, tiles, values }) =>
          tiles > 0 && (
            <span key={name} title={values.join(" + ") || "Face down"}>
              {tiles} {name}
              {values.length > 0 && ` (+${values.reduce((sum, value) => sum + value)})`}
            </span>
          ),
      )}
    </>
  );
}

function task(view: MatchView): string {
  const { phase, ending } = unpack(view.state, OregonViewSchema);
  const lastRound = ending ? " This is the last round." : "";
  if (phase === OregonPhase.START) return "Put your start tile on a lit space.";
  if (phase === OregonPhase.REFILL) return "Draw a card from either deck.";
  if (phase === OregonPhase.EXTRA) {
    return view.legalMoves.includes("extra")
      ? `Place again, or end the turn.${lastRound}`
      : "End the turn.";
  }
  if (view.legalMoves.includes("pass")) return "You can place nothing, so pass.";
  return `Pick a farmer or a building, then a lit space.${lastRound}`;
}

function tell(move: string): string {
  const placement = placementOf(move);
  if (!placement) return { extra: "takes the extra turn", pass: "passes" }[move] ?? "";
  const { piece, space } = placement;
  const verb = piece === "farmer" ? "settles" : "builds";
  return `${verb} a ${spaced(piece)} on ${space}${usesJoker(placement) ? ", with the joker" : ""}`;
}

function isNews({ detail }: Effect): boolean {
  const { kind } = unpack(detail, OregonEffectSchema);
  return kind.case !== "drawn" || kind.value.pile === "coal" || kind.value.pile === "gold";
}

function scoreItem({ seat, points, detail }: Effect): ScoreItem[] {
  if (seat === undefined || !points) return [];
  const { kind } = unpack(detail, OregonEffectSchema);
  const label = kind.case === "earned" ? capitalised(spaced(kind.value.source)) : "Mine tiles";
  return [{ seat, label, points }];
}
