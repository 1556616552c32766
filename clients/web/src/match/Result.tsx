/** Who won and why, the audit's verdict, and what to do next. */

import { useEffect, useState } from "preact/hooks";
import type { MatchView } from "turnfold-client";
import type { AuditMatchResponse } from "turnfold-client/v1/match_service_pb";
import { advice } from "../advice";
import { Name, SeatBadge, seatName } from "../board/seats";
import { tableOf } from "../board/tables";
import { Problem } from "../Page";
import { matchLink } from "../routes";
import { savedMatch, saveMatch } from "../saved";
import { client } from "../service";
import { useAction } from "../useAction";
import { usePolled } from "../usePolled";
import { capitalised, spaced } from "../words";
import { type Match, turnsOf } from "./match";

const REMATCH_POLL_MS = 2000;

export function Result({ match }: { match: Match }) {
  const { view, token } = match;
  const { matchId, mySeat } = view;
  const action = useAction();
  const rematchId = usePolled(
    async () => (await client.getMatch(matchId, { token })).rematchId,
    REMATCH_POLL_MS,
  );
  const hasAccepted = rematchId && savedMatch(rematchId).seatToken;

  async function rematch() {
    const { view: next, seat } = await client.rematch(matchId, token);
    if (!savedMatch(next.matchId).seatToken) {
      if (next.endReason && !next.state) {
        throw new Error("the rematch was called off. Start a new match in the lobby");
      }
      const name = seatName(view, mySeat ?? 0);
      const { seatToken } = await client.joinMatch(next.matchId, { name, seat, token });
      saveMatch(next.matchId, { seatToken });
    }
    location.hash = matchLink(next.matchId);
  }

  async function download() {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([await client.exportMatch(matchId, { token })]));
    link.download = `${view.game}-${matchId}.jsonl`;
    link.click();
    URL.revokeObjectURL(link.href);
  }

  return (
    <section class="paper result" aria-label="Result">
      <h2 aria-live="polite">
        <Verdict view={view} />
      </h2>
      <small>{capitalised(spaced(view.endReason))}</small>
      <ScoreSheet match={match} />
      <div class="row">
        {mySeat !== undefined && (
          <button type="button" class="button primary" onClick={() => action.run(rematch)}>
            {hasAccepted ? "Go to the rematch" : rematchId ? "Accept the rematch" : "Rematch"}
          </button>
        )}
        {mySeat === undefined && rematchId && !view.private && (
          <a class="button primary" href={matchLink(rematchId)}>
            Watch the rematch
          </a>
        )}
        <button type="button" class="button" onClick={() => action.run(download)}>
          Save record
        </button>
      </div>
      <Problem text={action.problem} />
      <Audit match={match} />
    </section>
  );
}

function Verdict({ view }: { view: MatchView }) {
  const { winners } = view;
  if (winners.length === 0) return "Nobody wins.";
  if (winners.length === 1 && winners[0] === view.mySeat) return "You win!";
  return (
    <>
      {winners.map((seat, place) => (
        <span key={seat}>
          {place > 0 && " and "}
          <SeatBadge game={view.game} seat={seat} /> <Name view={view} seat={seat} />
        </span>
      ))}
      {winners.length === 1 ? " wins." : " share the win."}
    </>
  );
}

function ScoreSheet({ match: { view, history } }: { match: Match }) {
  const events = turnsOf(history, view.seq).flatMap((turn) => turn.events);
  const rows = new Map<string, number[]>();
  for (const { seat, label, points } of tableOf(view.game).scoreItems(view, events)) {
    const row = rows.get(label) ?? view.seats.map(() => 0);
    row[seat] = (row[seat] ?? 0) + points;
    rows.set(label, row);
  }
  const line = (label: string, points: number[]) => (
    <tr key={label}>
      <th scope="row">{label}</th>
      {points.map((value, seat) => (
        <td key={seat}>{value}</td>
      ))}
    </tr>
  );
  return (
    <table>
      <thead>
        <tr>
          <td />
          {view.seats.map((_, seat) => (
            <th
              key={seat}
              scope="col"
              aria-label={seatName(view, seat)}
              title={seatName(view, seat)}
            >
              <SeatBadge game={view.game} seat={seat} />
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{[...rows].map(([label, points]) => line(label, points))}</tbody>
      <tfoot>{line("Total", view.scores)}</tfoot>
    </table>
  );
}

function Audit({ match: { view, token } }: { match: Match }) {
  const [verdict, setVerdict] = useState("Auditing…");
  useEffect(() => {
    client.auditMatch(view.matchId, { token }).then(verdictOf, advice).then(setVerdict);
  }, []);
  return <p class="audit">{verdict}</p>;
}

function verdictOf({ sound, problem, events, dealProtected }: AuditMatchResponse): string {
  if (!sound) return `✗ The server's audit fails: ${problem}`;
  const deal = dealProtected ? ", and the server could not choose the deal" : "";
  return `✓ The server's audit passes: all ${events} events are sound${deal}.`;
}
