/** What a search finds. Its text may be a match's ID, a player's or a label, so each is tried. */

import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { MatchSummary } from "turnfold-client/v1/match_pb";
import { Names } from "../board/seats";
import { client } from "../service";
import { Erase } from "./deeds";
import { More } from "./More";
import { Labels, Listing, MatchLink, stageOf, timeOf } from "./parts";
import { useStaff } from "./staff";
import { usePages } from "./usePages";

const MATCH_ID = /^[0-9a-f]{20}$/i;
const MAX_PLAYER_ID_LENGTH = 255;

export function Results({ text }: { text: string }) {
  const { token, isOperator } = useStaff();
  const [mayBeMatch, setMayBeMatch] = useState(MATCH_ID.test(text));
  const [erasures, setErasures] = useState(0);
  useEffect(() => {
    if (!mayBeMatch) return;
    client.getMatch(text, { token }).then(
      ({ view }) => location.replace(`#/match/${view.matchId}`),
      (failure) =>
        failure.reason === "MATCH_NOT_FOUND"
          ? setMayBeMatch(false)
          : location.replace(`#/match/${text}`),
    );
  }, []);
  if (mayBeMatch) return <p class="waiting">Looking</p>;
  if (!text) return <Matches title="The newest matches" filter={{}} empty="There are none yet." />;
  return (
    <>
      <h1>
        Matches for <bdi class="id">{text}</bdi>
      </h1>
      {text.length <= MAX_PLAYER_ID_LENGTH && (
        <Matches
          key={erasures}
          title="As a player's ID"
          filter={{ playerId: text }}
          empty="No match has a player with this ID. Its letter case counts."
        >
          {isOperator && <Erase playerId={text} onDone={() => setErasures(erasures + 1)} />}
        </Matches>
      )}
      <Matches
        title="As a label"
        filter={{ label: text }}
        empty="No match has this label. Give KEY=VALUE, or a key or a value alone."
      />
    </>
  );
}

interface MatchesProps {
  title: string;
  empty: string;
  filter: { playerId?: string; label?: string };
  /** It is shown if there are any. */
  children?: ComponentChildren;
}

function Matches({ title, empty, filter, children }: MatchesProps) {
  const { token, games } = useStaff();
  const pages = usePages<MatchSummary>(async (pageToken) => {
    const page = await client.listMatches({ ...filter, pageToken, token });
    return [page.matches, page.nextPageToken];
  });
  return (
    <Listing
      title={title}
      empty={pages.isLoading || pages.problem ? "" : empty}
      headings={["Created (UTC)", "Match", "Game", "Seats", "Stage", "Won by", "Labels"]}
      rows={pages.items.map((match) => [
        timeOf(match.createdMs),
        <MatchLink key="id" matchId={match.matchId} />,
        games.find(({ name }) => name === match.game)?.title ?? match.game,
        <Names key="seats" view={match} seats={[...match.seats.keys()]} />,
        stageOf(match),
        <Names key="winners" view={match} seats={match.winners} />,
        <Labels key="labels" labels={match.labels} />,
      ])}
    >
      <div class="row">
        <More pages={pages} />
        {pages.items.length > 0 && children}
      </div>
    </Listing>
  );
}
