import type { Token } from "turnfold-client";
import { Button } from "../Button";
import { Dialog, Problem } from "../Page";
import { impatientClient } from "../service";
import type { Match } from "./match";
import { useSeatAction } from "./useSeatAction";

export function Resign({ match, onClose }: { match: Match; onClose(): void }) {
  const action = useSeatAction(match);
  const resign = (token: Token) => impatientClient.resignMatch(match.view.matchId, token);
  return (
    <Dialog title="Resign?" onClose={onClose}>
      <p>You will rank last. If the match goes on, the AI plays your seat.</p>
      <Problem text={action.problem} />
      <Button kind="danger" disabled={action.isBusy} onClick={() => action.send(resign, onClose)}>
        Yes, resign
      </Button>
    </Dialog>
  );
}
