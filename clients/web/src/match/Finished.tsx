/** A match that is over: its result, and a replay as any seat saw it. */

import { useEffect, useState } from "preact/hooks";
import type { Update } from "turnfold-client";
import { advice } from "../advice";
import { seatName } from "../board/seats";
import { Problem } from "../Page";
import { client } from "../service";
import { Layout } from "./Layout";
import type { Match } from "./match";
import { Result } from "./Result";

export function Finished({ match }: { match: Match }) {
  const { view: final, token } = match;
  const [asSeat, setAsSeat] = useState(final.mySeat);
  const [borrowed, setBorrowed] = useState<Update[]>();
  const [problem, setProblem] = useState("");
  const [seq, setSeq] = useState(final.seq);

  useEffect(() => {
    if (asSeat === final.mySeat) return setBorrowed(undefined);
    const stop = new AbortController();
    async function load() {
      const updates: Update[] = [];
      const options = { token, asSeat, signal: stop.signal };
      for await (const update of client.watchMatch(final.matchId, options)) updates.push(update);
      if (!stop.signal.aborted) setBorrowed(updates);
    }
    setProblem("");
    load().catch((failure) => setProblem(advice(failure)));
    return () => stop.abort();
  }, [asSeat]);

  const history = borrowed ?? match.history;
  const first = history.find((update) => update.view.state)?.view.seq ?? final.seq;
  const view = history[seq - 1]?.view ?? final;
  const step = (by: number) => setSeq(Math.min(Math.max(seq + by, first), final.seq));

  const bar = (
    <div class="dock">
      <div class="bar replay">
        <button type="button" class="button" aria-label="Step back" onClick={() => step(-1)}>
          ‹
        </button>
        <input
          type="range"
          aria-label="Replay"
          min={first}
          max={final.seq}
          value={seq}
          onInput={(event) => setSeq(event.currentTarget.valueAsNumber)}
        />
        <button type="button" class="button" aria-label="Step forward" onClick={() => step(1)}>
          ›
        </button>
        <select
          aria-label="Seen by"
          value={asSeat ?? ""}
          onChange={({ currentTarget: { value } }) => setAsSeat(value ? Number(value) : undefined)}
        >
          {final.mySeat === undefined && <option value="">As a spectator</option>}
          {final.seats.map((_, seat) => (
            <option key={seat} value={seat}>
              As {seatName(final, seat)}
            </option>
          ))}
        </select>
      </div>
      <Problem text={problem} />
    </div>
  );

  return (
    <Layout
      game={match.game}
      view={view}
      history={history}
      bar={bar}
      notes={<Result match={match} />}
    />
  );
}
