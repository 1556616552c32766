/** Who won and why, what was hidden, and what to do next. */

import { useEffect, useState } from "preact/hooks";
import type { Event, MatchView } from "turnfold-client";
import { Button } from "../Button";
import { Name, Names, SeatBadge, seatName } from "../board/seats";
import { tableOf } from "../board/tables";
import { because, isDraw } from "../match/announcements";
import { type Match, turnsOf } from "../match/match";
import { Proof, type useProof } from "../proof/Proof";
import { client } from "../service";
import { capitalised, counted, signed, spaced } from "../words";
import { Rematch } from "./Rematch";
import type { RematchOffer } from "./useRematchOffer";

const STOPS: Record<string, string> = {
  abandoned: "Nobody moved for too long.",
  aborted: "The server's operator stopped the match.",
  agreed: "The players agreed to it.",
  completed: "",
  resigned: "",
  timeout: "",
};

interface ResultProps {
  match: Match;
  offer: RematchOffer;
  proof: ReturnType<typeof useProof>;
  onReview?(): void;
}

export function Result({ match, offer, proof, onReview }: ResultProps) {
  return (
    <section class="result" aria-label="Result">
      <h2 aria-live="polite">
        <Verdict view={match.view} />
      </h2>
      <Cause match={match} />
      <Rematch match={match} offer={offer}>
        {onReview && <Button onClick={onReview}>Review my moves</Button>}
      </Rematch>
      <ScoreSheet match={match} />
      <Secrets match={match} />
      <Proof match={match} proof={proof} />
    </section>
  );
}

export function Verdict({ view }: { view: MatchView }) {
  const { winners } = view;
  if (isDraw(view.endReason)) return "It is a draw.";
  if (winners.length === 0) return "Nobody wins.";
  if (winners.length === 1 && winners[0] === view.mySeat) {
    return view.seats[winners[0] ?? -1]?.left ? "The AI wins for you." : "You win!";
  }
  return (
    <>
      <Names view={view} seats={winners} />
      {winners.length === 1 ? " wins." : " share the win."}
    </>
  );
}

function Cause({ match: { view, history } }: { match: Match }) {
  const { endReason } = view;
  const ruled = view.ruling && `The referee ruled so${because(view.ruling)}`;
  const ending = ruled ?? tableOf(view.game).endings?.[endReason] ?? STOPS[endReason];
  // A seat that came back is told of by its count of the AI's moves.
  const departures = new Map(history.flatMap(({ event }) => departuresIn(event)));
  return (
    <p>
      {view.seats.map(({ left, forfeited, standInMoves }, seat) => (
        <span key={seat}>
          {(left || forfeited) && departures.has(seat) && (
            <>
              <Name view={view} seat={seat} /> {departures.get(seat)}.{" "}
            </>
          )}
          {standInMoves > 0 && (
            <>
              The AI made {counted(standInMoves, "move")} for <Name view={view} seat={seat} />.{" "}
            </>
          )}
        </span>
      ))}
      {ending ?? `${capitalised(spaced(endReason))}.`} {tieInWords(view)}
    </p>
  );
}

function departuresIn({ kind }: Event): [number, string][] {
  const all = (seats: number[], deed: string) =>
    seats.map((seat): [number, string] => [seat, deed]);
  if (kind.case === "resigned") return all([kind.value.seat], "resigned");
  if (kind.case === "timedOut")
    return all([kind.value.seat, ...kind.value.others], "ran out of time");
  if (kind.case === "noShow") return all(kind.value.seats, "did not come");
  return kind.case === "ruled" ? all(kind.value.forfeits, "forfeits") : [];
}

/** Empty unless a winner's score was equalled by somebody who could have won. */
function tieInWords(view: MatchView): string {
  const { winners, scores, seats } = view;
  const { rule, count } = tableOf(view.game).tieBreak ?? {};
  const best = scores[winners[0] ?? -1];
  const rivals = seats.flatMap(({ forfeited }, seat) =>
    scores[seat] === best && !forfeited && !winners.includes(seat) ? seat : [],
  );
  const tied = [...winners, ...rivals];
  if (!rule || tied.length < 2 || view.ruling) return "";
  const counts = count ? `: ${tied.map((seat) => count(view, seat)).join(" to ")}` : "";
  return `A tie goes to ${rule}${winners.length > 1 ? ", but that is level too" : ""}${counts}.`;
}

function ScoreSheet({ match: { view, history } }: { match: Match }) {
  const events = turnsOf(history, view.seq).flatMap((turn) => turn.events);
  const rows = new Map<string, number[]>();
  for (const { seat, label, points } of tableOf(view.game).scoreItems(view, events)) {
    const row = rows.get(label) ?? view.seats.map(() => 0);
    row[seat] = (row[seat] ?? 0) + points;
    rows.set(label, row);
  }
  // A plug-in may change a score without an effect that says so.
  const rest = view.scores.map((total, seat) =>
    [...rows.values()].reduce((left, row) => left - (row[seat] ?? 0), total),
  );
  if (rows.size > 0 && history.length >= view.seq && rest.some(Boolean)) rows.set("Other", rest);
  const line = (label: string, points: number[]) => (
    <tr key={label}>
      <th scope="row">{label}</th>
      {points.map((value, seat) => (
        <td key={seat}>{value < 0 ? signed(value) : value}</td>
      ))}
    </tr>
  );
  return (
    <table>
      <thead>
        <tr>
          <td />
          {view.seats.map((_, seat) => (
            <th key={seat} scope="col">
              <SeatBadge game={view.game} seat={seat} />
              <span class="unseen">{seatName(view, seat)}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{[...rows].map(([label, points]) => line(label, points))}</tbody>
      <tfoot>{line("Total", view.scores)}</tfoot>
    </table>
  );
}

/** From each seat's own view, since a match that was cut short shows nothing by itself. */
function Secrets({ match: { view, game, access } }: { match: Match }) {
  const { Secrets: Shown } = tableOf(game.name);
  const [views, setViews] = useState<MatchView[]>([]);
  useEffect(() => {
    if (!Shown) return;
    const ask = async (asSeat: number) =>
      (await client.getMatch(view.matchId, { ...access, asSeat })).view;
    Promise.all(view.seats.map((_, seat) => ask(seat))).then(setViews, () => {});
  }, []);
  if (!Shown || views.length === 0) return null;
  return (
    <ul class="secrets" aria-label="What was hidden">
      {views.map((own, seat) => (
        <li key={seat}>
          <span class="row">
            <SeatBadge game={game.name} seat={seat} /> <Name view={view} seat={seat} />
          </span>
          <Shown view={own} game={game} seat={seat} />
        </li>
      ))}
    </ul>
  );
}
