import type { Act } from "turnfold-client/v1/operator_service_pb";
import { client } from "../service";
import { More } from "./More";
import { Listing, MatchLink, timeOf } from "./parts";
import { useStaff } from "./staff";
import { usePages } from "./usePages";

const DEEDS: Record<string, string> = {
  EndMatch: "ruled",
  AdjustClock: "added time",
  AbortMatch: "aborted",
  ReissueToken: "reissued a token",
  DeleteMatch: "deleted",
  ErasePlayer: "erased",
  SetDefaultRules: "chose the default rules",
};

export function Acts() {
  const { token } = useStaff();
  const pages = usePages<Act>(async (pageToken) => {
    const page = await client.listActs(token, pageToken);
    return [page.acts, page.nextPageToken];
  });
  return (
    <Listing
      title="The log of acts"
      empty={pages.isLoading ? "" : "Nothing has been done with the operator's token."}
      headings={["When (UTC)", "Name", "Role", "Act", "Match", "Reason"]}
      rows={pages.items.map((act) => [
        timeOf(act.timeMs),
        act.note?.name || <small>not given</small>,
        act.role,
        [DEEDS[act.call] ?? act.call, act.detail].filter(Boolean).join(": "),
        act.matchId && <MatchLink matchId={act.matchId} />,
        act.note?.reason,
      ])}
    >
      <div class="row">
        <More pages={pages} />
      </div>
    </Listing>
  );
}
