import type { ComponentChildren } from "preact";
import { MatchStatus, type MatchView } from "turnfold-client";
import { Button } from "../Button";
import { seatName } from "../board/seats";
import { GlyphButton } from "../Glyph";
import { Plot } from "../review/Plot";
import type { Review } from "../review/useReview";
import type { usePlayback } from "./usePlayback";

interface ReplayBarProps {
  /** The match's latest. */
  view: MatchView;
  playback: ReturnType<typeof usePlayback>;
  review: Review;
  asSeat?: number;
  setAsSeat(seat?: number): void;
  /** Further options for the choice of view, whose values are no seats. */
  children?: ComponentChildren;
}

export function ReplayBar({ view, playback, review, asSeat, setAsSeat, children }: ReplayBarProps) {
  const { first, last, seq, isRunning, go } = playback;
  const { costliest, decisions } = review;
  function goToNextCostly() {
    const next =
      costliest[(costliest.findIndex((one) => one.seq === seq + 1) + 1) % costliest.length];
    setAsSeat(review.seat);
    if (next) go(next.seq - 1);
  }
  return (
    <div class="bar replay">
      <div class="track">
        {decisions && <Plot review={review} first={first} last={last} />}
        <input
          type="range"
          aria-label="Replay"
          min={first}
          max={last}
          value={seq}
          onInput={(event) => go(event.currentTarget.valueAsNumber)}
        />
      </div>
      {decisions && (
        <Button kind="primary" disabled={costliest.length === 0} onClick={goToNextCostly}>
          Costliest moves
        </Button>
      )}
      <span class="steps row">
        <GlyphButton name="back" label="Step back" onClick={() => go(seq - 1)} />
        <GlyphButton name="forward" label="Step forward" onClick={() => go(seq + 1)} />
      </span>
      <GlyphButton
        name={isRunning ? "pause" : "play"}
        label={isRunning ? "Pause" : "Play back"}
        onClick={playback.runOrPause}
      />
      {view.status === MatchStatus.FINISHED && (
        <select
          aria-label="Seen by"
          value={asSeat ?? ""}
          onChange={({ currentTarget: { value } }) => setAsSeat(value ? Number(value) : undefined)}
        >
          {view.mySeat === undefined && <option value="">As a spectator</option>}
          {view.seats.map((_, seat) => (
            <option key={seat} value={seat}>
              As {seatName(view, seat)}
            </option>
          ))}
          {children}
        </select>
      )}
    </div>
  );
}
