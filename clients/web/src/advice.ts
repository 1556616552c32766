/** Turns a failure into a sentence that says what to do. */

import { TurnfoldError } from "turnfold-client";
import { capitalised } from "./words";

const ADVICE: Record<string, string> = {
  MATCH_NOT_FOUND: "There is no such match here. Check the link, or start a new match.",
  TOKEN_REQUIRED: "This match is private. Ask a player for the whole invitation link.",
  WRONG_TOKEN: "Your seat or invitation is not valid for this match. Ask for a new link.",
  NO_OPEN_SEAT: "Somebody else took the last seat. You can still watch.",
  REQUEST_EXPIRED: "That request is too old to repeat. Try again.",
  STALE_SEQ: "The match has moved on. Look at the board, and choose again.",
  TOO_MANY_SIGNALS: "That is enough for now. Wait a few seconds.",
  NO_OFFER: "That offer is no longer open.",
  NO_WORKER: "No AI worker could do that just now. Try again in a moment.",
  RATE_LIMITED: "That was too many requests. Wait a moment, and try again.",
  TOO_MANY_WATCHERS: "Too many tables are open. Close another tab, and reload this one.",
  TOO_MANY_MATCHES: "This server has all the matches it can hold. Try again when one has ended.",
};

export function reasonOf(failure: unknown): string | undefined {
  return failure instanceof TurnfoldError ? failure.reason : undefined;
}

export function isRejected(failure: unknown): boolean {
  return ["WRONG_TOKEN", "TOKEN_REQUIRED", "NOT_ALLOWED"].includes(reasonOf(failure) ?? "");
}

export function isOutage(failure: unknown): boolean {
  return ["", "STORE_UNAVAILABLE", "SHUTTING_DOWN"].some((reason) => reason === reasonOf(failure));
}

export function advice(failure: unknown): string {
  if (isOutage(failure))
    return "The server is not answering. Check your connection, and try again.";
  const message = failure instanceof Error ? failure.message : String(failure);
  return ADVICE[reasonOf(failure) ?? ""] ?? `${capitalised(message)}.`;
}
