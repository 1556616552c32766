import { useLayoutEffect, useState } from "preact/hooks";

/** A phone, upright or sideways. The styles' media queries say the same. */
export const COMPACT = "(max-width: 900px), (max-height: 560px)";

export function useMedia(condition: string): boolean {
  const [matches, setMatches] = useState(() => matchMedia(condition).matches);
  useLayoutEffect(() => {
    const query = matchMedia(condition);
    query.onchange = () => setMatches(query.matches);
    return () => {
      query.onchange = null;
    };
  }, []);
  return matches;
}
