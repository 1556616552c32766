import { Button } from "../Button";
import { Dialog, Problem } from "../Page";
import { impatientClient, untilWithdrawn } from "../service";
import { useAction } from "../useAction";
import type { Match } from "./match";

export function Resign({ match, onClose }: { match: Match; onClose(): void }) {
  const { view, access, follower } = match;
  const action = useAction();
  async function resign(signal: AbortSignal) {
    const call = impatientClient.resignMatch(view.matchId, untilWithdrawn(access.token, signal));
    follower.show(await follower.makeWayFor(call));
    if (!signal.aborted) onClose();
  }
  return (
    <Dialog title="Resign?" onClose={onClose}>
      <p>You will rank last. If the match goes on, the AI plays your seat.</p>
      <Problem text={action.problem} />
      <Button kind="danger" disabled={action.isBusy} onClick={() => action.run(resign)}>
        Yes, resign
      </Button>
    </Dialog>
  );
}
