import "./style.css";
import type { Any } from "@bufbuild/protobuf/wkt";
import type { Effect, GameInfo, MatchView } from "turnfold-client";
import type { ScoreItem, Table } from "../../board/table";
import { counted, listed } from "../../words";
import { COLOURS, Cover } from "./art";
import { Board } from "./Board";
import { changeOf, faceInWords, faceOf } from "./changes";
import { lessons } from "./lessons";
import { componentsOf, kindOf, stateOf } from "./messages";

export const table: Table = {
  blurb: "Turn and swap the tracks until a railway crosses the continent, in your colour.",
  Cover,
  Board,
  colours: COLOURS,
  Holdings: ({ seat }) => <span>{seat ? "Black track, dashed" : "Red track, two rails"}</span>,
  task: ({ mySeat }) => `You are ${mySeat ? "black" : "red"}. Pick a card, then how to change it.`,
  tell,
  describe,
  narrate,
  foretell,
  endsTurn: () => true,
  warn,
  tieBreak: { rule: "whoever made the last move" },
  isNews: (effect) => kindOf(effect).case !== "setAside",
  scoreItems: (_, events) => events.flatMap((event) => event.effects).flatMap(scoreItem),
  lessons,
  endings: {
    "route-completed": "A route joins the two cities.",
    "railway-failed": "No route was made in time.",
  },
};

function tell(move: string): string {
  const [verb, place, word] = move.split(" ");
  if (verb === "rotate") return `rotates ${place}`;
  return verb === "flip" ? `flips ${place} ${word}ly` : `replaces ${place}`;
}

function describe(move: string, view: MatchView, game: GameInfo): string {
  const components = componentsOf(game);
  const change = changeOf(move, components, stateOf(view));
  if (change.isReplacement)
    return `Replace ${change.place} with ${faceInWords(faceOf(change, components))}`;
  const [verb, manner = ""] = change.caption.split(" ");
  return `${verb} ${change.place} ${manner}`.trim();
}

function narrate(effect: Effect, game: GameInfo): string {
  const kind = kindOf(effect);
  if (kind.case === "completed") return "A route joins the two cities";
  if (kind.case === "scored") {
    const { source, places } = kind.value;
    return source === "segments"
      ? `has ${counted(places.length, "segment")} on it`
      : "has their mid-point on it";
  }
  if (kind.case !== "changed" || !kind.value.after) return effect.text;
  const face = faceOf(kind.value.after, componentsOf(game));
  return `makes it ${faceInWords(face)}`;
}

function foretell(effect: Effect): string {
  const kind = kindOf(effect).case;
  return kind === "wonTieAt"
    ? "the tie goes to the last move"
    : kind === "failedAfter"
      ? "nobody wins"
      : "";
}

/** One change can join the cities only on a card that the track from each of them reaches. */
function warn(state: Any): string {
  const { lines, banned } = stateOf({ state });
  const reachedFrom = (isWest: boolean) =>
    lines
      .filter(({ origin }) => (origin === lines[0]?.origin) === isWest)
      .flatMap(({ steps }) => steps.map(({ place }) => place));
  const eastern = reachedFrom(false);
  const gaps = new Set(reachedFrom(true).filter((one) => one !== banned && eastern.includes(one)));
  const named = listed([...gaps].slice(0, 2), "disjunction");
  return named && `Careful: your opponent may then join the cities at ${named}`;
}

function scoreItem(effect: Effect): ScoreItem[] {
  const [kind, { seat, points }] = [kindOf(effect), effect];
  if (seat === undefined || kind.case !== "scored") return [];
  return [{ seat, points, label: kind.value.source === "segments" ? "Segments" : "Mid-point" }];
}
