/** What this browser could prove of a finished match, and what it could not. */

import { useEffect, useState } from "preact/hooks";
import { Button } from "../Button";
import { CopyField } from "../CopyField";
import { download } from "../download";
import type { Match } from "../match/match";
import { Problem } from "../Page";
import { client } from "../service";
import { type Action, useAction } from "../useAction";
import { evidenceOf } from "./evidence";
import type { Check } from "./verify";

interface Findings {
  record: string;
  checks: Check[];
  serversWord: string;
  /** The server's public keys. */
  keys: string[];
}

export function useProof(
  match: Match,
  isWanted: boolean,
): Findings & { action: Action; check(): void } {
  const [findings, setFindings] = useState<Findings>({
    record: "",
    checks: [],
    serversWord: "",
    keys: [],
  });
  const action = useAction();
  const check = () => action.run(() => examine(match).then(setFindings));
  const isReady = isWanted && match.history.length === match.view.seq;
  useEffect(() => void (isReady && check()), [isReady]);
  return { ...findings, action, check };
}

async function examine({ view, history, access }: Match): Promise<Findings> {
  const [{ verify }, record, signingKeys, audit] = await Promise.all([
    import("./verify"),
    client.exportMatch(view.matchId, access),
    client.listKeys(),
    client.auditMatch(view.matchId, access),
  ]);
  const witnessed = { ...evidenceOf(view.matchId), view, history };
  const keys = signingKeys.map((key) => key.publicKey);
  return {
    record,
    keys,
    checks: verify(record, { ...witnessed, keys }),
    serversWord: audit.sound ? "says that they are" : `fails: ${audit.problem}`,
  };
}

export function Proof({ match, proof }: { match: Match; proof: ReturnType<typeof useProof> }) {
  const { record, checks, serversWord, keys, action } = proof;
  if (action.problem) {
    return (
      <>
        <Problem text={`The record could not be checked. ${action.problem}`} />
        <Button onClick={proof.check}>Check again</Button>
      </>
    );
  }
  if (!record) return <p class="proof waiting">Checking the record</p>;

  const name = `${match.view.game}-${match.view.matchId}`;
  const fails = checks.some((check) => check.holds === false);
  const { receipts } = evidenceOf(match.view.matchId);
  function saveReceipts() {
    for (const [n, text] of receipts.entries()) download(`${name}-receipt-${n + 1}.json`, text);
  }
  return (
    <details class={fails ? "proof fails" : "proof"} open={fails}>
      <summary>
        {fails
          ? "✗ The record fails this browser's check"
          : "✓ This browser has checked the record"}
      </summary>
      <ul>
        {checks.map(({ name: title, holds, finding }) => (
          <li key={title}>
            <b>
              {holds === undefined ? "–" : holds ? "✓" : "✗"} {title}.
            </b>{" "}
            {finding}
          </li>
        ))}
      </ul>
      <p>
        Each ✓ was worked out here, and is not the server's word. With all five, the server could
        not choose the seed to suit itself, has changed nothing since you saw it, and cannot deny
        this record.
      </p>
      <p>
        This page does not know the rules, so it cannot tell that the moves were legal and the cards
        were those that the seed gives. The server's own audit {serversWord}. For proof, save the
        files in a folder of their own, and run the command below in it. That needs no trust in this
        page, which came from the same server, if you have compared the key with one from elsewhere.
        No check shows that its operator did not look at your cards.
      </p>
      <div class="row wrap">
        <Button onClick={() => download(`${name}.jsonl`, record)}>Save record</Button>
        {receipts.length > 0 && <Button onClick={saveReceipts}>Save receipts</Button>}
      </div>
      <CopyField label="The command" text={auditCommand(name, keys, receipts.length > 0)} />
    </details>
  );
}

function auditCommand(name: string, keys: string[], hasReceipts: boolean): string {
  const trust = keys.length > 0 ? `--key ${keys.join(",")}` : "--unverified";
  return `turnfold audit ${name}.jsonl ${trust}${hasReceipts ? " --receipt ." : ""}`;
}
