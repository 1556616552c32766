import { useState } from "preact/hooks";
import type { GameInfo } from "turnfold-client";
import { Button } from "../Button";
import { EntryRow } from "./EntryRow";
import type { Entry } from "./entries";

const PAGE_SIZE = 5;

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
      {entries.slice(0, shown).map((entry) => (
        <EntryRow key={entry.match.matchId} entry={entry} games={games} />
      ))}
      {entries.length > shown && (
        <Button label={`Show more: ${title}`} onClick={showMore}>
          Show more
        </Button>
      )}
    </section>
  );
}
