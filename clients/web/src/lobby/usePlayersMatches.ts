/** The player's matches. They are listed once, and then kept up to date by the player's feed. */

import { useEffect, useMemo, useState } from "preact/hooks";
import { MatchStatus } from "turnfold-client";
import type { MatchSummary } from "turnfold-client/v1/match_pb";
import { isRejected } from "../advice";
import { seatedPeople } from "../board/seats";
import { checkSignIn, type Player } from "../player/session";
import { client, connection } from "../service";
import { type Entry, hasResult, newest, ownEntry } from "./entries";

const RETRY_MS = 2000;

/** All that are unfinished, and at least `finished` of the others. Undefined until listed. */
export function usePlayersMatches(
  player: Player | undefined,
  finished: number,
): Entry[] | undefined {
  const [, redraw] = useState(0);
  const [comebacks, setComebacks] = useState(0);
  useEffect(
    () => connection.listen(() => connection.value && setComebacks((count) => count + 1)),
    [],
  );
  const own = useMemo(
    () => player && new OwnMatches(player, () => redraw((count) => count + 1)),
    [player?.token],
  );
  useEffect(() => {
    const stop = new AbortController();
    own?.follow(finished, stop.signal);
    return () => stop.abort();
    // An outage puts the deadlines off without any event, so the lists are read again after one.
  }, [own, finished, comebacks]);
  return own ? own.entries() : [];
}

class OwnMatches {
  #summaries: Map<string, MatchSummary> | undefined;
  /** A summary does not say whether it is of a rematch. */
  readonly #isRematch = new Map<string, boolean>();

  constructor(
    private readonly player: Player,
    private readonly onChange: () => void,
  ) {}

  entries(): Entry[] | undefined {
    if (!this.#summaries) return undefined;
    return [...this.#summaries.values()].flatMap((match) => {
      const seat = match.seats.findIndex(({ playerId }) => playerId === this.player.id);
      const entry = seat >= 0 && ownEntry(match, seat, Number(match.createdMs));
      if (!entry) return [];
      return entry.stage === "invited" && this.#askIfRematch(match.matchId)
        ? { ...entry, remark: "Rematch offer", from: seatedPeople(match) }
        : entry;
    });
  }

  async follow(finished: number, signal: AbortSignal): Promise<void> {
    const { token } = this.player;
    while (!signal.aborted) {
      try {
        let isListed = false;
        for await (const { summary } of client.watchEvents({ token, heartbeats: true, signal })) {
          // Listing at the first heartbeat leaves no gap before the events that follow it.
          if (!summary && !isListed) await this.#list(finished);
          else if (summary && isListed) this.#update(summary);
          isListed ||= !summary;
        }
      } catch (failure) {
        if (isRejected(failure)) await checkSignIn().catch(() => {});
        else await this.#list(finished).catch(() => {});
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  }

  async #list(finished: number): Promise<void> {
    const whose = { playerId: this.player.id, token: this.player.token };
    const lists = await Promise.all([
      newest({ ...whose, status: MatchStatus.OPEN }, Infinity),
      newest({ ...whose, status: MatchStatus.PLAYING }, Infinity),
      newest({ ...whose, status: MatchStatus.FINISHED }, finished, hasResult),
    ]);
    this.#summaries = new Map(lists.flat().map((match) => [match.matchId, match]));
    this.onChange();
  }

  #update(summary: MatchSummary): void {
    if (summary.seq < (this.#summaries?.get(summary.matchId)?.seq ?? 0) && summary.seats.length > 0)
      return;
    this.#summaries?.set(summary.matchId, summary);
    this.onChange();
  }

  #askIfRematch(matchId: string): boolean {
    if (!this.#isRematch.has(matchId)) {
      this.#isRematch.set(matchId, false);
      client.getMatch(matchId, { token: this.player.token }).then(
        ({ view }) => {
          this.#isRematch.set(matchId, Boolean(view.rematchOf));
          this.onChange();
        },
        () => {},
      );
    }
    return this.#isRematch.get(matchId) ?? false;
  }
}
