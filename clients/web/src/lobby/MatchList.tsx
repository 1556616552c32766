import { useState } from "preact/hooks";
import type { GameInfo } from "turnfold-client";
import { Button } from "../Button";
import { seatName } from "../board/seats";
import { Cover } from "../board/tables";
import { matchLink } from "../routes";
import type { Entry } from "./entries";

const PAGE_SIZE = 5;
const URGENT = ["Play", "Answer", "Join"];

export function usePaging() {
  const [shown, setShown] = useState(PAGE_SIZE);
  return { shown, showMore: () => setShown(shown + 2 * PAGE_SIZE) };
}

interface MatchListProps {
  title: string;
  entries: Entry[];
  games: GameInfo[];
  /** For a list whose entries are fetched as they are needed. */
  paging?: ReturnType<typeof usePaging>;
}

export function MatchList({ title, entries, games, paging }: MatchListProps) {
  const ownPaging = usePaging();
  const { shown, showMore } = paging ?? ownPaging;
  if (entries.length === 0) return null;
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      {entries.slice(0, shown).map(({ match, remark, action }) => (
        <a key={match.matchId} class="entry" href={matchLink(match.matchId)}>
          <Cover game={match.game} />
          <span>
            <strong>{games.find((game) => game.name === match.game)?.title ?? match.game}</strong>
            <small>
              {remark && <b>{remark} · </b>}
              {match.seats.map((seat, place) => (
                <span key={place}>
                  {place > 0 && ", "}
                  <bdi>
                    {!seat.open
                      ? seatName(match, place)
                      : seat.reserved
                        ? "reserved seat"
                        : "open seat"}
                  </bdi>
                </span>
              ))}
            </small>
          </span>
          <span class={URGENT.includes(action) ? "button primary" : "button"}>{action}</span>
        </a>
      ))}
      {entries.length > shown && (
        <Button label={`Show more: ${title}`} onClick={showMore}>
          Show more
        </Button>
      )}
    </section>
  );
}
