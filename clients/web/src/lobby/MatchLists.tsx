/** The matches that this browser has a part in, and those that anybody may join or watch. */

import { type GameInfo, MatchStatus, type MatchView } from "turnfold-client";
import type { MatchSummary } from "turnfold-client/v1/match_pb";
import { isOutage } from "../advice";
import { Cover } from "../board/tables";
import { matchLink } from "../routes";
import { bestToken, savedMatches } from "../saved";
import { client } from "../service";
import { usePolled } from "../usePolled";

const POLL_MS = 5000;
const FINISHED_SHOWN = 3;
const OWN_ASKED = 20;

interface Entry {
  match: MatchView | MatchSummary;
  label: string;
  isUrgent?: boolean;
}

/** Asks about a match only for as long as the answer can change. */
const settled = new Map<string, MatchView | undefined>();

async function ownMatches(): Promise<Entry[]> {
  const views = await Promise.all(
    savedMatches()
      .slice(0, OWN_ASKED)
      .map(async (saved) => {
        const token = bestToken(saved);
        const question = `${saved.matchId} ${token}`;
        if (settled.has(question)) return settled.get(question);
        const view = await client.getMatch(saved.matchId, { token }).then(
          (reply) => reply.view,
          (failure) => {
            // One match that cannot be read must not hide the others.
            if (isOutage(failure) || failure.reason === "RATE_LIMITED") throw failure;
            return undefined;
          },
        );
        if (!view || view.status === MatchStatus.FINISHED) settled.set(question, view);
        return view;
      }),
  );
  const known = views.filter((view) => view !== undefined);
  const finished = known.filter((view) => view.status === MatchStatus.FINISHED && view.state);
  const running = known.filter((view) => view.status !== MatchStatus.FINISHED);
  return [...running, ...finished.slice(0, FINISHED_SHOWN)].map((view) => {
    const isUrgent = view.legalMoves.length > 0;
    const label = isUrgent
      ? "Your turn"
      : view.status === MatchStatus.FINISHED
        ? "Replay"
        : "Return";
    return { match: view, label, isUrgent };
  });
}

async function publicMatches(): Promise<Entry[]> {
  const pages = await Promise.all(
    [MatchStatus.OPEN, MatchStatus.PLAYING].map((status) =>
      client.listMatches({ status, pageSize: 8 }),
    ),
  );
  const own = new Set(savedMatches().map((saved) => saved.matchId));
  return pages
    .flatMap((page) => page.matches)
    .filter((match) => !own.has(match.matchId))
    .map((match) => {
      const isUrgent = match.seats.some((seat) => seat.open && !seat.reserved);
      return { match, label: isUrgent ? "Join" : "Watch", isUrgent };
    });
}

export function MatchLists({ games }: { games: GameInfo[] }) {
  const own = usePolled(ownMatches, POLL_MS);
  const others = usePolled(publicMatches, POLL_MS);
  return (
    <div class="lists">
      <List title="Your matches" entries={own} games={games} empty="Pick a game to start one." />
      <List title="Other tables" entries={others} games={games} empty="Nobody else is playing." />
    </div>
  );
}

function List(props: { title: string; entries?: Entry[]; games: GameInfo[]; empty: string }) {
  return (
    <section aria-label={props.title}>
      <h2>{props.title}</h2>
      {props.entries?.length === 0 && <p class="empty">{props.empty}</p>}
      {props.entries?.map(({ match, label, isUrgent }) => (
        <a key={match.matchId} class="entry" href={matchLink(match.matchId)}>
          <Cover game={match.game} />
          <span>
            <strong>
              {props.games.find((game) => game.name === match.game)?.title ?? match.game}
            </strong>
            <small>
              {match.seats.map((seat, place) => (
                <span key={place}>
                  {place > 0 && " · "}
                  <bdi>
                    {!seat.open ? seat.name : seat.reserved ? "reserved seat" : "open seat"}
                  </bdi>
                </span>
              ))}
            </small>
          </span>
          <span class={isUrgent ? "button primary" : "button"}>{label}</span>
        </a>
      ))}
    </section>
  );
}
