import { Button } from "../Button";
import { Problem } from "../Page";
import type { Pages } from "./usePages";

/** The foot of a list. */
export function More({ pages: { isLoading, problem, more } }: { pages: Pages<unknown> }) {
  return (
    <>
      <Problem text={problem} />
      {isLoading && <p class="waiting">Looking</p>}
      {more && <Button onClick={more}>{problem ? "Try again" : "More"}</Button>}
    </>
  );
}
