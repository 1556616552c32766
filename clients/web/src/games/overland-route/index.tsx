import "./style.css";
import { type Effect, unpack } from "turnfold-client";
import { OverlandRouteEffectSchema } from "turnfold-client/v1/overland_route_pb";
import type { ScoreItem, Table } from "../../board/table";
import { COLOURS, Cover } from "./art";
import { Board } from "./Board";

export const table: Table = {
  blurb: "Turn and swap the tracks until a railway crosses the continent, in your colour.",
  Cover,
  Board,
  colours: COLOURS,
  Holdings: ({ seat }) => <span>{seat ? "Black track, dashed" : "Red track, two rails"}</span>,
  task: () => "Pick a card, then how to change it.",
  tell,
  isNews: ({ detail }) => unpack(detail, OverlandRouteEffectSchema).kind.case !== "changed",
  scoreItems: (_, events) => events.flatMap((event) => event.effects).flatMap(scoreItem),
};

function tell(move: string): string {
  const [verb, place, word] = move.split(" ");
  if (verb === "rotate") return `rotates ${place}`;
  return verb === "flip" ? `flips ${place} ${word}ly` : `replaces ${place} with ${word}`;
}

function scoreItem({ seat, points, detail }: Effect): ScoreItem[] {
  const { kind } = unpack(detail, OverlandRouteEffectSchema);
  if (seat === undefined || kind.case !== "scored") return [];
  return [{ seat, points, label: kind.value.source === "segments" ? "Track" : "Mid-point" }];
}
