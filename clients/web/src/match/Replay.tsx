/** A match that is over, as any seat saw it, with its review. Or a match of AIs, as a show. */

import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { MatchStatus, type MatchView, type Update } from "turnfold-client";
import { advice } from "../advice";
import { Button } from "../Button";
import { seatName } from "../board/seats";
import { GlyphButton } from "../Glyph";
import { Dialog, Problem } from "../Page";
import { useProof } from "../proof/Proof";
import { Comparison } from "../review/Comparison";
import { Plot } from "../review/Plot";
import { type Review, useReview } from "../review/useReview";
import { COMPACT, useMedia } from "../screen";
import { client } from "../service";
import { Layout } from "./Layout";
import type { Match } from "./match";
import { Result, Verdict } from "./Result";
import { usePreview } from "./usePreview";

const PACE_MS = 700;

/** AIs alone finish in seconds, so their match is played back at a pace that people can follow. */
export function isShow({ seats }: MatchView): boolean {
  return seats.every((seat) => seat.ai && !seat.left);
}

export function Replay({ match }: { match: Match }) {
  const { view: latest, game } = match;
  const [asSeat, setAsSeat] = useState(latest.mySeat);
  const borrowed = useBorrowedHistory(match, asSeat);
  const history = borrowed.history ?? match.history;
  const first = history.find((update) => update.view.state)?.view.seq ?? latest.seq;

  const [wanted, setWanted] = useState(isShow(latest) ? 0 : latest.seq);
  const [isRunning, setIsRunning] = useState(isShow(latest));
  const seq = Math.min(Math.max(wanted, first), latest.seq);
  const view = history[seq - 1]?.view ?? latest;
  const isLoaded = history.length > 0;
  useEffect(() => {
    if (!isRunning || !isLoaded || seq === latest.seq) return;
    const timer = setTimeout(() => setWanted(seq + 1), PACE_MS);
    return () => clearTimeout(timer);
  }, [isRunning, isLoaded, seq, seq === latest.seq]);
  function go(to: number) {
    setIsRunning(false);
    setWanted(to);
  }

  const isCompact = useMedia(COMPACT);
  const isAtEnd =
    latest.status === MatchStatus.FINISHED &&
    Math.max(wanted, first) >= latest.seq &&
    (isLoaded || wanted > 0);
  const [result, setResult] = useState<"withheld" | "open" | "closed">("withheld");
  useLayoutEffect(() => void (isAtEnd && result === "withheld" && setResult("open")), [isAtEnd]);
  const proof = useProof(match, result !== "withheld");

  const review = useReview(match);
  const isOwnView = asSeat === latest.mySeat;
  const decision = isOwnView ? review.decisions?.find((one) => one.seq === seq + 1) : undefined;
  const preview = usePreview(match, view, decision?.best?.move);
  function startReview() {
    setResult("closed");
    review.start();
  }
  function goToCostly() {
    const { costliest } = review;
    const next =
      costliest[(costliest.findIndex((one) => one.seq === seq + 1) + 1) % costliest.length];
    setAsSeat(latest.mySeat);
    if (next) go(next.seq - 1);
  }

  const bar = (
    <div class="bar replay">
      <div class="track">
        {review.decisions && <Plot review={review} first={first} last={latest.seq} />}
        <input
          type="range"
          aria-label="Replay"
          min={first}
          max={latest.seq}
          value={seq}
          onInput={(event) => go(event.currentTarget.valueAsNumber)}
        />
      </div>
      <GlyphButton name="back" label="Step back" onClick={() => go(seq - 1)} />
      <GlyphButton name="forward" label="Step forward" onClick={() => go(seq + 1)} />
      {review.decisions ? (
        <Button kind="primary" disabled={review.costliest.length === 0} onClick={goToCostly}>
          Costliest moves
        </Button>
      ) : (
        <GlyphButton
          name={isRunning && !isAtEnd ? "pause" : "play"}
          label={isRunning && !isAtEnd ? "Pause" : "Play back"}
          onClick={() => {
            if (isAtEnd) setWanted(first);
            setIsRunning(isAtEnd || !isRunning);
          }}
        />
      )}
      {latest.status === MatchStatus.FINISHED && !(isCompact && review.decisions) && (
        <SeatChoice view={latest} asSeat={asSeat} onChange={setAsSeat} />
      )}
    </div>
  );

  const problem = borrowed.problem || review.problem;
  let note = seq === latest.seq && result !== "withheld" && isCompact && (
    <p class="verdict">
      <Verdict view={latest} />
    </p>
  );
  if (review.decisions && (!review.isDone || seq === latest.seq))
    note = <Progress review={review} />;
  if (decision) note = <Comparison decision={decision} view={view} game={game} />;
  if (!borrowed.history) note = <p class="waiting">Loading that seat's view</p>;
  if (match.noWorker) note = <Problem text="No AI worker is connected, so the match waits." />;
  if (problem) note = <Problem text={problem} />;

  const mayReview = latest.mySeat !== undefined && (!review.decisions || review.problem);
  const panel = result !== "withheld" && (
    <Result match={match} proof={proof} onReview={mayReview ? startReview : undefined} />
  );
  const tools =
    result === "withheld"
      ? latest.status === MatchStatus.FINISHED && (
          <Button onClick={() => go(latest.seq)}>Skip to the end</Button>
        )
      : isCompact && <Button onClick={() => setResult("open")}>Result</Button>;
  return (
    <Layout
      {...{ match, view, history, bar, note, tools, panel, preview }}
      hinted={preview?.move}
      isBorrowed={!isOwnView}
    >
      {isCompact && result === "open" && (
        <Dialog title="The result" class="paper low" onClose={() => setResult("closed")}>
          {panel}
        </Dialog>
      )}
    </Layout>
  );
}

function Progress({ review: { decisions = [], costliest, isDone } }: { review: Review }) {
  if (isDone) {
    const advised =
      costliest.length > 0 ? "The dots are your costliest moves." : "No move cost you much.";
    return <p role="status">The line is your chance to win. {advised}</p>;
  }
  const [first] = decisions;
  return (
    <p class="waiting">
      {first
        ? `The AI has reviewed ${decisions.length} of your ${first.decisions} moves`
        : "Waiting for the AI, which plays live matches first"}
    </p>
  );
}

function SeatChoice(props: { view: MatchView; asSeat?: number; onChange(seat?: number): void }) {
  const { view, asSeat, onChange } = props;
  return (
    <select
      aria-label="Seen by"
      value={asSeat ?? ""}
      onChange={({ currentTarget: { value } }) => onChange(value ? Number(value) : undefined)}
    >
      {view.mySeat === undefined && <option value="">As a spectator</option>}
      {view.seats.map((_, seat) => (
        <option key={seat} value={seat}>
          As {seatName(view, seat)}
        </option>
      ))}
    </select>
  );
}

/** Each seat's is loaded once, as a long match uses seconds of a public server's allowance. */
function useBorrowedHistory({ view, history, access }: Match, asSeat?: number) {
  const [borrowed, setBorrowed] = useState<Record<number, Update[]>>({});
  const [problem, setProblem] = useState("");
  const loaded = asSeat === undefined || asSeat === view.mySeat ? history : borrowed[asSeat];
  useEffect(() => {
    setProblem("");
    if (asSeat === undefined || loaded) return;
    const stop = new AbortController();
    async function load(seat: number) {
      const updates: Update[] = [];
      const options = { ...access, asSeat, signal: stop.signal };
      for await (const update of client.watchMatch(view.matchId, options)) updates.push(update);
      if (!stop.signal.aborted) setBorrowed((others) => ({ ...others, [seat]: updates }));
    }
    load(asSeat).catch((failure) => setProblem(advice(failure)));
    return () => stop.abort();
  }, [asSeat]);
  return { history: loaded, problem };
}
