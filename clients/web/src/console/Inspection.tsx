/** A match's replay: as a spectator, as one seat, or as all seats side by side. */

import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { MatchStatus, type Update } from "turnfold-client";
import type { ReviewMatchResponse } from "turnfold-client/v1/match_service_pb";
import { Button } from "../Button";
import { Name, SeatBadge } from "../board/seats";
import { tableOf } from "../board/tables";
import { type Match, recentTurns, turnsOf } from "../match/match";
import { Players } from "../match/Players";
import { Problem } from "../Page";
import { ReplayBar } from "../replay/ReplayBar";
import { useBorrowedHistory } from "../replay/useBorrowedHistory";
import { usePlayback } from "../replay/usePlayback";
import { Comparison } from "../review/Comparison";
import { costOf, type Review, useReview } from "../review/useReview";
import { Timeline } from "./Timeline";

const ALL_SEATS = -1;

export type Inspected = Pick<Match, "view" | "history" | "game" | "access">;

export function Inspection({ match }: { match: Inspected }) {
  const { view: latest, game } = match;
  const isOver = latest.status === MatchStatus.FINISHED;
  const playback = usePlayback(match);
  const { seq, last, go } = playback;
  // A match in play is followed for as long as its newest event is the one shown.
  const lastBefore = useRef(0);
  useEffect(() => {
    if (seq >= lastBefore.current) go(last);
    lastBefore.current = last;
  }, [last]);

  const [asSeat, setAsSeat] = useState<number>();
  const seat = asSeat === ALL_SEATS ? undefined : asSeat;
  const borrowed = useBorrowedHistory(match, seat);
  const history = borrowed.history ?? match.history;
  const view = history[seq - 1]?.view ?? latest;
  const [ofSeats, setOfSeats] = useState<Record<number, Update[]>>({});
  const keep = (own: number) => (loaded: Update[]) =>
    setOfSeats((others) => ({ ...others, [own]: loaded }));
  // With all cards open, a move that was made face down is told as its own seat knew it.
  const asItsMoverSawIt = (update: Update, place: number) =>
    (update.event.kind.case === "moved" && ofSeats[update.event.kind.value.seat]?.[place]) ||
    update;
  const review = useReview(match);
  const isReviewed = seat !== undefined && seat === review.seat;
  const decision = review.decisions?.find((one) => isReviewed && one.seq === seq + 1);

  function note() {
    if (borrowed.problem) return <Problem text={borrowed.problem} />;
    if (!isOver) return <p>The match is in play, so no hidden card is shown.</p>;
    if (seat === undefined) return <p>Choose a seat to have the AI review its moves.</p>;
    if (decision) return <Comparison {...{ decision, view, game }} />;
    if (isReviewed && !review.problem) return <p role="status">{progressOf(review)}</p>;
    return (
      <>
        {isReviewed ? <Problem text={review.problem} /> : <p>This is what the seat saw.</p>}
        <Button onClick={() => review.start(seat)}>Review its moves</Button>
      </>
    );
  }

  return (
    <section class="inspection" aria-label="Replay of the match" data-seq={seq}>
      <ReplayBar view={latest} {...{ playback, review, asSeat, setAsSeat }}>
        <option value={ALL_SEATS}>All cards open</option>
      </ReplayBar>
      <div class="note">{note()}</div>
      <div class={asSeat === ALL_SEATS ? "tables several" : "tables"}>
        {asSeat === ALL_SEATS ? (
          latest.seats.map((_, own) => (
            <SeatsTable key={own} {...{ match, seq }} seat={own} onLoaded={keep(own)} />
          ))
        ) : (
          <Table match={{ ...match, history }} {...{ seq, decision }} />
        )}
      </div>
      <div class="side">
        <Players game={game} view={view} />
        <Timeline
          history={asSeat === ALL_SEATS ? history.map(asItsMoverSawIt) : history}
          {...{ seq, go }}
        />
      </div>
    </section>
  );
}

function progressOf({ decisions = [], isDone }: Review): string {
  if (isDone) return "The line is the seat's chance to win, and the dots are its costliest moves.";
  const total = decisions[0]?.decisions;
  return total
    ? `The AI has reviewed ${decisions.length} of ${total} moves.`
    : "Waiting for the AI.";
}

interface SeatsTableProps {
  match: Inspected;
  seq: number;
  seat: number;
  onLoaded(history: Update[]): void;
}

function SeatsTable({ match, seq, seat, onLoaded }: SeatsTableProps) {
  const { history, problem } = useBorrowedHistory(match, seat);
  useEffect(() => history && onLoaded(history), [history]);
  return (
    <div>
      <h2 class="row">
        <SeatBadge game={match.game.name} seat={seat} /> <Name view={match.view} seat={seat} />
      </h2>
      <Problem text={problem} />
      {history && <Table match={{ ...match, history }} seq={seq} />}
    </div>
  );
}

function Table(props: { match: Inspected; seq: number; decision?: ReviewMatchResponse }) {
  const { match, seq, decision } = props;
  const { game, history } = match;
  const { Board } = tableOf(game.name);
  const view = history[seq - 1]?.view ?? match.view;
  const turns = useMemo(() => turnsOf(history, seq), [history, seq]);
  const played = decision?.played?.move;
  const hinted = (decision && costOf(decision) > 0 && decision.best?.move) || "";
  return (
    <div class="match" data-game={game.name}>
      <div class="board shown">
        <Board
          {...{ game, hinted, played }}
          view={{ ...view, legalMoves: [hinted, played ?? ""].filter(Boolean) }}
          recent={recentTurns(turns, view).flatMap((turn) => turn.events)}
          isBorrowed
          play={() => {}}
        />
      </div>
    </div>
  );
}
