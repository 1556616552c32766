import { useEffect, useState } from "preact/hooks";
import type { Update } from "turnfold-client";
import { client } from "../service";
import { trouble } from "./parts";

interface Loaded {
  /** It is empty until it has reached the match's present. */
  history: Update[];
  labels: Record<string, string>;
  problem: string;
}

/** Follows a match as a spectator, from its first event. */
export function useHistory(matchId: string, token: string): Loaded {
  const [loaded, setLoaded] = useState<Loaded>({ history: [], labels: {}, problem: "" });
  useEffect(() => {
    const stop = new AbortController();
    async function follow() {
      const { view, labels } = await client.getMatch(matchId, { token });
      const updates: Update[] = [];
      for await (const update of client.watchMatch(matchId, { token, signal: stop.signal })) {
        if (updates.push(update) >= view.seq)
          setLoaded({ history: [...updates], labels, problem: "" });
      }
    }
    follow().catch((failure) => setLoaded({ history: [], labels: {}, problem: trouble(failure) }));
    return () => stop.abort();
  }, []);
  return loaded;
}
