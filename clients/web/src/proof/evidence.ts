/** What this browser keeps of a match that it plays, to hold against the record afterwards. */

import { asTexts, asToken, recallObject, remember } from "../saved";

const RECEIPTS_KEPT = 16;

export interface Evidence {
  /** Both in hex: what the service had committed to, and what this browser then added. */
  commitment?: string;
  entropy?: string;
  /** The last of each visit, oldest first. */
  receipts: string[];
}

export function evidenceOf(matchId: string): Evidence {
  const { commitment, entropy, receipts } = recallObject(`evidence.${matchId}`);
  return {
    commitment: asToken(commitment),
    entropy: asToken(entropy),
    receipts: asTexts(receipts) ?? [],
  };
}

export function keepEntropy(matchId: string, commitment: string, bytes: Uint8Array): void {
  const entropy = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  keep(matchId, { commitment, entropy });
}

export function keepReceipt(matchId: string, receipt: string, inPlaceOf?: string): void {
  const others = evidenceOf(matchId).receipts.filter((one) => one !== inPlaceOf && one !== receipt);
  keep(matchId, { receipts: [...others, receipt].slice(-RECEIPTS_KEPT) });
}

function keep(matchId: string, changes: Partial<Evidence>): void {
  remember(`evidence.${matchId}`, JSON.stringify({ ...evidenceOf(matchId), ...changes }));
}
