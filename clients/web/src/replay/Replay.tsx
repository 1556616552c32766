/** A match that is over, as any seat saw it, with its review. Or a match of AIs, as a show. */

import "./result.css";
import { useLayoutEffect, useState } from "preact/hooks";
import { MatchStatus, type MatchView } from "turnfold-client";
import { Button } from "../Button";
import { Names, seatedPeople } from "../board/seats";
import { Layout } from "../match/Layout";
import type { Match } from "../match/match";
import { usePreview } from "../match/usePreview";
import { Dialog, Problem } from "../Page";
import { useProof } from "../proof/Proof";
import { Comparison } from "../review/Comparison";
import { Progress } from "../review/Progress";
import { costOf, useReview } from "../review/useReview";
import { COMPACT, useMedia } from "../screen";
import { ReplayBar } from "./ReplayBar";
import { Result, Verdict } from "./Result";
import { useBorrowedHistory } from "./useBorrowedHistory";
import { usePlayback } from "./usePlayback";
import { useRematchOffer } from "./useRematchOffer";

export function Replay({ match }: { match: Match }) {
  const { view: latest, game } = match;
  const isCompact = useMedia(COMPACT);
  const playback = usePlayback(match);
  const [asSeat, setAsSeat] = useState(latest.mySeat);
  const isBorrowed = asSeat !== latest.mySeat;
  const borrowed = useBorrowedHistory(match, asSeat);
  const history = borrowed.history ?? match.history;
  const view = history[playback.seq - 1]?.view ?? latest;

  // A show's result is withheld until the show has reached it.
  const [result, setResult] = useState<"withheld" | "open" | "closed">("withheld");
  const isKnown = result !== "withheld";
  useLayoutEffect(
    () => void (playback.isAtEnd && !isKnown && setResult("open")),
    [playback.isAtEnd],
  );
  const proof = useProof(match, isKnown);
  const offer = useRematchOffer(match);

  const review = useReview(match);
  const decision = review.decisions?.find((one) => !isBorrowed && one.seq === playback.seq + 1);
  const played = decision?.played?.move;
  const better = decision && costOf(decision) > 0 ? decision.best?.move : undefined;
  const preview = usePreview(match, view, better ?? played);
  const mayReview = latest.mySeat !== undefined && (!review.decisions || review.problem);
  function startReview() {
    setResult("closed");
    review.start();
  }

  function note() {
    const problem = borrowed.problem || review.problem;
    if (problem) return <Problem text={problem} />;
    if (match.noWorker) return <Problem text="No AI worker is connected, so the match waits." />;
    if (!borrowed.history) return <p class="waiting">Loading that seat's view</p>;
    if (decision) return <Comparison decision={decision} view={view} game={game} />;
    if (offer.isAsked && offer.next && playback.isAtEnd) return <Offered next={offer.next} />;
    if (review.decisions && (!review.isDone || playback.isAtEnd))
      return <Progress review={review} />;
    return (
      playback.isAtEnd && (
        <p class="verdict">
          <Verdict view={latest} />
        </p>
      )
    );
  }

  const panel = isKnown && (
    <Result {...{ match, offer, proof }} onReview={mayReview ? startReview : undefined} />
  );
  // On a phone, a comparison of two moves needs the whole line.
  const tools = isKnown
    ? isCompact &&
      (!decision || offer.isAsked) && (
        <Button kind={offer.isAsked ? "primary" : undefined} onClick={() => setResult("open")}>
          {offer.isAsked ? "Rematch?" : "Result"}
        </Button>
      )
    : latest.status === MatchStatus.FINISHED && (
        <Button onClick={() => playback.go(latest.seq)}>Skip to the end</Button>
      );
  return (
    <Layout
      {...{ match, view, history, tools, panel, preview, played, isBorrowed }}
      bar={<ReplayBar view={latest} {...{ playback, review, asSeat, setAsSeat }} />}
      note={note()}
      hinted={better}
    >
      {isCompact && result === "open" && (
        <Dialog title="The result" class="paper low" onClose={() => setResult("closed")}>
          {panel}
        </Dialog>
      )}
    </Layout>
  );
}

function Offered({ next }: { next: MatchView }) {
  const seats = seatedPeople(next);
  return (
    <p class="offered" role="status">
      {seats.length > 0 ? <Names view={next} seats={seats} /> : "Somebody"}{" "}
      {seats.length > 1 ? "offer" : "offers"} a rematch.
    </p>
  );
}
