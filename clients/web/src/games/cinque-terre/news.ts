/** A turn of Cinque Terre in a few words, from its effects. */

import type { Effect, Event } from "turnfold-client";
import type { Summary } from "../../board/table";
import { capitalised, counted } from "../../words";
import { deedOf } from "./scene";

/** The weightiest first. */
const KINDS = ["vendor", "public-order", "sold", "harvested", "arrived", "cardTaken"];

/** Effects of one kind that follow each other, and so are told together. */
interface Run {
  kind: string;
  effects: Effect[];
}

export function sumUp(moves: Event[], isBrief: boolean): Summary[] {
  const runs = runsOf(moves.flatMap((move) => move.effects));
  if (isBrief) return weightiest(runs).map((run) => summary(run, ""));
  // A sale names its village, which tells the way there too.
  return runs
    .filter(({ kind }, place) => kind !== "arrived" || runs[place + 1]?.kind !== "sold")
    .map((run) => summary(run, whereSold(run)));
}

function runsOf(effects: Effect[]): Run[] {
  const runs: Run[] = [];
  for (const effect of effects) {
    const deed = deedOf(effect);
    const kind = deed.case === "scored" ? deed.value.source : (deed.case ?? "");
    const last = runs.at(-1);
    if (last?.kind === kind) last.effects.push(effect);
    else if (KINDS.includes(kind)) runs.push({ kind, effects: [effect] });
  }
  return runs;
}

/** All of the weightiest kind as one run, or none if the turn had no deed. */
function weightiest(runs: Run[]): Run[] {
  const kind = KINDS.find((one) => runs.some((run) => run.kind === one));
  const effects = runs.flatMap((run) => (run.kind === kind ? run.effects : []));
  return kind ? [{ kind, effects }] : [];
}

function whereSold({ effects }: Run): string {
  const [deed] = effects.map(deedOf);
  return deed?.case === "sold" ? ` in ${capitalised(deed.value.village)}` : "";
}

function summary({ kind, effects }: Run, where: string): Summary {
  const count = effects.length;
  const words: Record<string, string | undefined> = {
    vendor: count > 1 ? `wins ${count} vendor cards` : "wins a vendor card",
    "public-order": "wins an order",
    sold: `sells ${counted(count, "cube")}${where}`,
    harvested: `harvests ${counted(count, "cube")}`,
    arrived: effects.at(-1)?.text,
    cardTaken: `takes ${counted(count, "card")}`,
  };
  return { text: words[kind] ?? "", points: effects.reduce((sum, one) => sum + one.points, 0) };
}
