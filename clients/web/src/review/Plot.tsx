import { chanceOf, costOf, type Review } from "./useReview";

/** The chance to win after each decision, from `first` to `last`. It lies under the slider. */
export function Plot({ review, first, last }: { review: Review; first: number; last: number }) {
  const { decisions = [], costliest } = review;
  const x = (seq: number) => (100 * (seq - first)) / Math.max(last - first, 1);
  const y = (chance: number) => 94 - 88 * chance;
  // Each move is a step from the best chance that it had, so a costly one shows as a fall.
  const points = decisions.flatMap((one) => [
    `${x(one.seq - 1)} ${y(chanceOf(one) + costOf(one))}`,
    `${x(one.seq)} ${y(chanceOf(one))}`,
  ]);
  const [from] = decisions;
  const line = `M${points.join("L")}${review.isDone ? "H100" : ""}`;
  return (
    <svg class="chances" role="img" aria-label="Your chance to win, move by move">
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
        {from && <path class="area" d={`${line}V100H${x(from.seq - 1)}z`} />}
        <path class="even" d="M0 50H100" />
        {from && <path class="line" d={line} />}
      </svg>
      {costliest.map((one) => (
        <circle key={one.seq} cx={`${x(one.seq)}%`} cy={`${y(chanceOf(one))}%`} r="4.5" />
      ))}
    </svg>
  );
}
