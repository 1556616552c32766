/** What the line of news says. It is worked out from the events' effects, as the log is. */

import type { GameInfo, MatchView } from "turnfold-client";
import type { Summary } from "../board/table";
import { tableOf } from "../board/tables";
import { announcementsOf } from "./announcements";
import { told } from "./Log";
import { pointsOf, recentTurns, type Turn } from "./match";

/** An open offer has a place of its own, and so has the end. */
const NEWS = "resigned timedOut noShow reclaimed answered agreed resumed clockAdjusted".split(" ");

/** One sentence of the news. */
export interface Report {
  /** Whom it is about, if anybody. */
  seat?: number;
  deeds: Summary[];
  /** The seat's points, if the deeds that are told do not account for them. */
  inAll?: number;
}

export interface Bulletin {
  reports: Report[];
  /** What the viewer earned by the others' turns. */
  windfall: number;
}

export interface Telling {
  view: MatchView;
  game: GameInfo;
  /** The viewer's own seat. In a replay, the view may be another's. */
  me?: number;
  isBrief: boolean;
}

export function bulletinOf(turns: Turn[], telling: Telling): Bulletin {
  const { view, me, isBrief } = telling;
  const isUnrevealed = (turn: Turn) =>
    turn.isSealed && view.roundSeq > 0 && turn.seq > view.roundSeq;
  const settled = turns.filter((turn) => !isUnrevealed(turn));
  const recent = recentTurns(settled, view);
  const others = recent.filter((turn) => turn.seat !== me && !turn.isSealed);
  const shown = recent.filter((turn) => others.length === 0 || turn.seat !== me || turn.isSealed);
  const reports = shown.flatMap((turn) =>
    turn.isSealed ? roundReports(turn, turn === recent.at(-1), telling) : turnReport(turn, telling),
  );
  const choices = turns
    .filter((turn) => isUnrevealed(turn) && turn.seat !== me && !isBrief)
    .map(({ seat }) => ({ seat, deeds: [{ text: "has chosen", points: 0 }] }));
  return {
    reports: [...interruptions(turns, recent, me), ...reports, ...choices],
    windfall: me === undefined ? 0 : pointsOf(me, others.flatMap(effectsOf)),
  };
}

/** The last thing that has happened beside the moves, if that was since the viewer's own last. */
function interruptions(turns: Turn[], recent: Turn[], me?: number): Report[] {
  const seen = turns.findLast(
    ({ seat, seq }) => seat !== undefined && (seat === me || seq < (recent[0]?.seq ?? 0)),
  );
  const last = turns.findLast(({ events: [event] }) => NEWS.includes(event?.kind.case ?? ""));
  if (!last || last.seq < (seen?.seq ?? 0)) return [];
  return last.events
    .flatMap((event) => announcementsOf(event, last.view))
    .map(({ seat, text }) => ({ seat, deeds: [{ text, points: 0 }] }));
}

function effectsOf({ events }: Turn) {
  return events.flatMap((event) => event.effects);
}

function turnReport(turn: Turn, { view, game, isBrief }: Telling): Report {
  const { seat, events } = turn;
  const points = pointsOf(seat, effectsOf(turn));
  const summed =
    tableOf(game.name).sumUp?.(events, isBrief) ??
    events
      .map((move) => told(move, view))
      .filter(Boolean)
      .join(", ");
  if (typeof summed === "string" || summed.length === 0) {
    return { seat, deeds: [{ text: String(summed) || "ends the turn", points }] };
  }
  const isAccounted = summed.reduce((sum, deed) => sum + deed.points, 0) === points;
  return isAccounted
    ? { seat, deeds: summed }
    : { seat, deeds: summed.map(({ text }) => ({ text, points: 0 })), inAll: points };
}

/** How a sealed round came out: a sentence for each seat, and one for each effect that has none. */
function roundReports(turn: Turn, isLatest: boolean, { game }: Telling): Report[] {
  const { isNews, narrate } = tableOf(game.name);
  const reports: Report[] = [];
  for (const effect of effectsOf(turn).filter(isNews)) {
    const { seat, points } = effect;
    const deed = { text: narrate?.(effect, game) ?? effect.text, points };
    const earlier = seat !== undefined && reports.find((report) => report.seat === seat);
    if (earlier) earlier.deeds.push(deed);
    else reports.push({ seat, deeds: [deed] });
  }
  const isUntold = reports.length === 0 && isLatest;
  return isUntold ? [{ deeds: [{ text: "The round is over", points: 0 }] }] : reports;
}
