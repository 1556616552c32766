/** Keeps the newest receipt of each match. */

import type { Receipt } from "./gen/turnfold/v1/match_pb.js";

const MATCHES_KEPT = 10_000;

export class Receipts {
  readonly #latest = new Map<string, Receipt>();

  keep(receipt: Receipt | undefined): void {
    if (!receipt?.signature) return;
    const kept = this.#latest.get(receipt.matchId);
    // A Map keeps the order of insertion, so its first key is the one least recently used.
    this.#latest.delete(receipt.matchId);
    this.#latest.set(receipt.matchId, kept && kept.seq >= receipt.seq ? kept : receipt);
    const [oldest = ""] = this.#latest.keys();
    if (this.#latest.size > MATCHES_KEPT) this.#latest.delete(oldest);
  }

  asText(matchId: string): string | undefined {
    const kept = this.#latest.get(matchId.trim().toLowerCase());
    if (!kept) return undefined;
    const receipt = { hash: kept.hash, match_id: kept.matchId, seq: kept.seq };
    const signature = { key: kept.publicKey, value: kept.signature };
    return `${JSON.stringify({ receipt, signature })}\n`;
  }
}
