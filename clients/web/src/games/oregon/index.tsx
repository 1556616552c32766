import "./style.css";
import type { Effect, Event, MatchView } from "turnfold-client";
import { OregonPhase } from "turnfold-client/v1/oregon_pb";
import { Icon, Piece } from "../../board/controls";
import type { ScoreItem, Summary, Table } from "../../board/table";
import { pointsOf } from "../../match/match";
import { capitalised, counted, listed, one, spaced } from "../../words";
import { Cover, Farmer, Picture } from "./art";
import { Board } from "./Board";
import { lessons } from "./lessons";
import { kindOf, stateOf } from "./messages";
import { type Placement, paymentInWords, placementOf, usesJoker } from "./placing";

export const table: Table = {
  blurb: "Settle your farmers beside the best buildings of the frontier.",
  Cover,
  Board,
  Holdings,
  task,
  tell,
  describe,
  narrate: ({ text }) => spaced(text),
  foretell,
  endsTurn: (state, { mySeat }) => stateOf({ state }).turn !== mySeat,
  sumUp,
  isNews,
  lessons,
  Secrets,
  tieBreak: {
    rule: "the most farmers on the map",
    count: (view, seat) => stateOf(view).players[seat]?.farmers.length ?? 0,
  },
  endings: {
    "last-farmer": "A player placed their last farmer.",
    "empty-stacks": "Too many stacks of buildings ran out.",
    passes: "Nobody could place anything.",
  },
  scoreItems: (_, events) => events.flatMap((event) => event.effects).flatMap(scoreItem),
};

function Holdings({ view, seat }: { view: MatchView; seat: number }) {
  const player = stateOf(view).players[seat];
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
        {player.farmersLeft} left
      </Piece>
      {Object.entries(tokens).map(([name, isActive]) => (
        <Piece
          key={name}
          class={isActive ? "" : "struck"}
          label={`The ${spaced(name)} is ${isActive ? "active" : "spent"}`}
        >
          <Icon>
            <Picture name={name} />
            {!isActive && <path d="M-18 18 18-18" stroke="#fff" stroke-width="4" />}
          </Icon>
          {spaced(name)}
        </Piece>
      ))}
      {mines.map(
        ({ name, tiles, values }) =>
          tiles > 0 && (
            <span key={name}>
              {tiles} {name}
              {values.length > 0 && ` (+${values.reduce((sum, value) => sum + value)})`}
            </span>
          ),
      )}
    </>
  );
}

function task(view: MatchView): string {
  const { phase, ending } = stateOf(view);
  const lastRound = ending ? " This is the last round." : "";
  if (phase === OregonPhase.START) return "Put your start tile on a lit space.";
  if (phase === OregonPhase.REFILL) return "Refill your hand from either deck.";
  if (phase === OregonPhase.EXTRA) {
    return view.legalMoves.includes("extra")
      ? `Take your extra turn, or end the turn.${lastRound}`
      : "End the turn.";
  }
  if (view.legalMoves.includes("pass")) return "You can place nothing, so pass.";
  return `Place a farmer or a building on a lit space.${lastRound}`;
}

function tell(move: string): string {
  const placement = placementOf(move);
  if (!placement) return { extra: "takes the extra turn", pass: "passes" }[move] ?? "";
  return `${deedOf(placement)}${usesJoker(placement) ? ", with the joker" : ""}`;
}

function verbOf({ piece }: Placement): string {
  return piece === "farmer" ? "settles" : "builds";
}

function deedOf(placement: Placement): string {
  return `${verbOf(placement)} a ${spaced(placement.piece)} on ${placement.space}`;
}

const ORDERS: Record<string, string> = {
  extra: "Take the extra turn",
  end: "End the turn",
  pass: "Pass, and get a new hand",
  "draw landscape": "Draw a landscape card",
  "draw building": "Draw a building card",
};

function describe(move: string): string {
  const placement = placementOf(move);
  if (!placement) return ORDERS[move] ?? "";
  const { piece, space, cards } = placement;
  if (cards.length === 0) return `Put the ${spaced(piece)} on ${space}`;
  const deed = `${piece === "farmer" ? "Settle" : "Build"} a ${spaced(piece)} on ${space}`;
  // The hand shows which cards go, so only what is a choice needs saying.
  return piece === "farmer" && !usesJoker(placement)
    ? deed
    : `${deed} with ${paymentInWords(placement)}`;
}

function foretell(effect: Effect, times: number): string {
  const kind = kindOf(effect);
  if (kind.case === "activated") return `the ${spaced(kind.value)} back`;
  if (kind.case === "ending") return "this round becomes the last";
  const pile = kind.case === "drawn" && kind.value.pile;
  if (pile !== "coal" && pile !== "gold") return "";
  return times > 1 ? counted(times, `${pile} tile`) : `${one(pile)} tile`;
}

function sumUp(moves: Event[], isBrief: boolean): Summary[] {
  return moves.flatMap(({ kind, effects }) => {
    if (kind.case !== "moved") return [];
    const placement = placementOf(kind.value.move);
    if (!placement) return kind.value.move === "pass" ? { text: "passes", points: 0 } : [];
    const earnings = effects.filter((effect) => kindOf(effect).case === "earned");
    const text = isBrief ? `${verbOf(placement)} on ${placement.space}` : deedOf(placement);
    return { text, points: pointsOf(kind.value.seat, earnings) };
  });
}

function Secrets({ view, seat }: { view: MatchView; seat: number }) {
  const { coalValues = [], goldValues = [] } = stateOf(view).players[seat] ?? {};
  const said = Object.entries({ coal: coalValues, gold: goldValues })
    .filter(([, values]) => values.length > 0)
    .map(
      ([name, values]) => `${counted(values.length, `${name} tile`)} worth ${values.join(" + ")}`,
    );
  return <p>{listed(said) || "No mine tiles"}</p>;
}

function isNews(effect: Effect): boolean {
  const kind = kindOf(effect);
  return kind.case !== "drawn" || kind.value.pile === "coal" || kind.value.pile === "gold";
}

function scoreItem(effect: Effect): ScoreItem[] {
  const { seat, points } = effect;
  if (seat === undefined || !points) return [];
  const kind = kindOf(effect);
  const label = kind.case === "earned" ? capitalised(spaced(kind.value.source)) : "Mine tiles";
  return [{ seat, label, points }];
}
