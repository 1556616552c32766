/** All about one match: who played it, what the audit says, and its replay. */

import { useEffect, useMemo, useState } from "preact/hooks";
import { MatchStatus, type MatchView, type Update } from "turnfold-client";
import { Button } from "../Button";
import { useDrawnTable } from "../board/drawn";
import { Name, SeatBadge } from "../board/seats";
import { withOwnComponents } from "../board/tables";
import { download } from "../download";
import { because } from "../match/announcements";
import { clockRule } from "../match/Clock";
import { Problem } from "../Page";
import { client } from "../service";
import { useAction } from "../useAction";
import { capitalised, counted } from "../words";
import { Erase, Reissue, Rule } from "./deeds";
import { Inspection } from "./Inspection";
import { Labels, MatchLink, Rows, stageOf, timeOf, trouble } from "./parts";
import { useStaff } from "./staff";
import { useHistory } from "./useHistory";

export function MatchFile({ matchId }: { matchId: string }) {
  // An erasure changes names without an event, so the match is then read afresh.
  const [readings, setReadings] = useState(0);
  return <Contents key={readings} matchId={matchId} reread={() => setReadings(readings + 1)} />;
}

function Contents({ matchId, reread }: { matchId: string; reread(): void }) {
  const { token, games, isOperator } = useStaff();
  const { history, labels, problem } = useHistory(matchId, token);
  const view = history.at(-1)?.view;
  const game = useMemo(() => withOwnComponents(games, view), [view?.matchId]);
  const isTableReady = useDrawnTable(game);
  if (problem) return <Problem text={problem} />;
  if (!view) return <p class="waiting">Loading</p>;
  const isOver = view.status === MatchStatus.FINISHED;
  return (
    <>
      <section class="paper file" aria-label="The match">
        <div class="row spread">
          <h1>
            {game?.title ?? view.game} <span class="id">{view.matchId}</span>
          </h1>
          {isOver ? (
            <Record matchId={view.matchId} />
          ) : (
            isOperator && <Rule view={view} onDone={reread} />
          )}
        </div>
        <Facts {...{ history, view, labels }} />
        <Seats view={view} onErased={reread} />
      </section>
      {game && view.state && isTableReady && (
        <Inspection key={isOver} match={{ view, history, game, access: { token } }} />
      )}
    </>
  );
}

function Facts(props: { history: Update[]; view: MatchView; labels: Record<string, string> }) {
  const { history, view, labels } = props;
  const [first, last] = [history[0], history.at(-1)].map((one) => timeOf(one?.event.timeMs ?? 0n));
  const isOver = view.status === MatchStatus.FINISHED;
  const options = Object.entries(view.options).map(([name, value]) => `${name}=${value}`);
  const settings = [`version ${view.rulesVersion}`, view.componentSet, ...options];
  const facts = {
    Stage: capitalised(stageOf(view)),
    Ruling: view.ruling && `By the ${view.ruling.by}${because(view.ruling)}`,
    Created: `${first} UTC, ${view.private ? "private" : "public"}`,
    [isOver ? "Ended" : "Last event"]: `${last} UTC`,
    Rules: capitalised(settings.filter(Boolean).join(", ")),
    Clock: view.clock && clockRule(view),
    "Rematch of": view.rematchOf && <MatchLink matchId={view.rematchOf} />,
    Labels: Object.keys(labels).length > 0 && <Labels labels={labels} />,
    Audit: isOver ? <Verdict matchId={view.matchId} /> : "There is none until the end.",
  };
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([name, fact]) =>
          fact && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{fact}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

function Verdict({ matchId }: { matchId: string }) {
  const { token } = useStaff();
  const [verdict, setVerdict] = useState(<span class="waiting">Checking</span>);
  useEffect(() => {
    client.auditMatch(matchId, { token }).then(
      ({ sound, problem, events, dealProtected, signedBy, fallbackMoves }) => {
        const remarks = [
          `All ${counted(events, "event")} follow the rules.`,
          dealProtected ? "A player's entropy protects the deal." : "No player added entropy.",
          !signedBy && "The record is not signed.",
          fallbackMoves > 0 && `The server chose ${counted(fallbackMoves, "move")} for the AI.`,
        ];
        setVerdict(
          <>
            <b class={sound ? "sound" : "risk"}>{sound ? "Sound." : "Not sound."}</b>{" "}
            {sound ? remarks.filter(Boolean).join(" ") : `${capitalised(problem)}.`}
          </>,
        );
      },
      (failure) => setVerdict(<b class="risk">{trouble(failure)}</b>),
    );
  }, []);
  return verdict;
}

function Record({ matchId }: { matchId: string }) {
  const { token } = useStaff();
  const action = useAction(trouble);
  const save = async () =>
    download(`${matchId}.jsonl`, await client.exportMatch(matchId, { token }));
  return (
    <>
      <Problem text={action.problem} />
      <Button onClick={() => action.run(save)}>Download the record</Button>
    </>
  );
}

function Seats({ view, onErased }: { view: MatchView; onErased(): void }) {
  const { isOperator, find } = useStaff();
  const isOver = view.status === MatchStatus.FINISHED;
  const rows = view.seats.map((seat, number) => {
    const isAPersons = !seat.open && (!seat.ai || seat.left);
    const standing = [
      view.winners.includes(number) && "won",
      view.movers.includes(number) && "to move",
      seat.open && (seat.reserved ? "reserved" : "open"),
      seat.forfeited ? "forfeited" : seat.left && "left",
      seat.standInMoves > 0 && `${counted(seat.standInMoves, "move")} by the AI`,
    ];
    return [
      number,
      <span key="name" class="row">
        <SeatBadge game={view.game} seat={number} /> <Name view={view} seat={number} />
      </span>,
      seat.playerId ? (
        <button type="button" class="id" onClick={() => find(seat.playerId)}>
          {seat.playerId}
        </button>
      ) : seat.pseudonym ? (
        "an erased player"
      ) : isAPersons ? (
        "the holder of its token"
      ) : (
        seat.ai
      ),
      view.scores[number],
      standing.filter(Boolean).join(", "),
      isOperator && (
        <span class="row">
          {!isOver && isAPersons && <Reissue view={view} seat={number} />}
          {seat.playerId && <Erase playerId={seat.playerId} onDone={onErased} />}
        </span>
      ),
    ];
  });
  const headings = ["Seat", "Name", "Played by", "Score", "Standing", "Acts"];
  const shown = isOperator ? headings.length : -1;
  return <Rows headings={headings.slice(0, shown)} rows={rows.map((row) => row.slice(0, shown))} />;
}
