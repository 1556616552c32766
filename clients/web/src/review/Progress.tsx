import type { Review } from "./useReview";

export function Progress({ review: { decisions = [], costliest, isDone } }: { review: Review }) {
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
