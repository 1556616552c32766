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
  // Each is loaded once, as a long match uses seconds of a public server's allowance.
  const [borrowed, setBorrowed] = useState<Record<number, Update[]>>({});
  const [problem, setProblem] = useState("");
  const [seq, setSeq] = useState(final.seq);

  const loaded = asSeat === undefined || asSeat === final.mySeat ? match.history : borrowed[asSeat];

  useEffect(() => {
    setProblem("");
    if (asSeat === undefined || loaded) return;
    const stop = new AbortController();
    async function load(seat: number) {
      const updates: Update[] = [];
      const options = { token, asSeat, signal: stop.signal };
      for await (const update of client.watchMatch(final.matchId, options)) updates.push(update);
      if (!stop.signal.aborted) setBorrowed((others) => ({ ...others, [seat]: updates }));
    }
    load(asSeat).catch((failure) => setProblem(advice(failure)));
    return () => stop.abort();
  }, [asSeat]);

  const history = loaded ?? match.history;
  const first = history.find((update) => update.view.state)?.view.seq ?? final.seq;
  const view = history[seq - 1]?.view ?? final;
  const step = (by: number) => setSeq(Math.min(Math.max(seq + by, first), final.seq));

  const names = final.seats.map((_, seat) => seatName(final, seat));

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
          {names.map((name, seat) => (
            <option key={seat} value={seat}>
              As {names.indexOf(name) === names.lastIndexOf(name) ? name : `seat ${seat + 1}`}
            </option>
          ))}
        </select>
      </div>
      {!loaded && !problem && (
        <p class="bar" role="status">
          <span class="waiting">Loading that seat's view</span>
        </p>
      )}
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
