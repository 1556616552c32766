/** What this browser remembers. Where storage is barred, it lasts until the page is left. */

export interface SavedMatch {
  matchId: string;
  savedMs: number;
  seatToken?: string;
  invitation?: string;
  creatorToken?: string;
}

const PREFIX = "turnfold.";
const MATCH = "match.";
const unstored = new Map<string, string>();

export function recall(key: string): string {
  try {
    return unstored.get(key) ?? localStorage.getItem(PREFIX + key) ?? "";
  } catch {
    return "";
  }
}

export function remember(key: string, value: string): void {
  try {
    localStorage.setItem(PREFIX + key, value);
  } catch {
    unstored.set(key, value);
  }
}

/** Undefined unless it could go in a request's header. */
export function asToken(value: unknown): string | undefined {
  return typeof value === "string" && /^[ -~]+$/.test(value) ? value : undefined;
}

export function savedMatch(matchId: string): SavedMatch {
  try {
    const found = JSON.parse(recall(MATCH + matchId));
    return {
      matchId,
      savedMs: Number(found.savedMs) || 0,
      seatToken: asToken(found.seatToken),
      invitation: asToken(found.invitation),
      creatorToken: asToken(found.creatorToken),
    };
  } catch {
    return { matchId, savedMs: 0 };
  }
}

/** Each match has its own key, so that two tabs never overwrite each other's seats. */
export function saveMatch(matchId: string, changes: Partial<SavedMatch>): SavedMatch {
  const saved = { ...savedMatch(matchId), ...changes, savedMs: Date.now() };
  remember(MATCH + matchId, JSON.stringify(saved));
  return saved;
}

/** False if the match's tokens will be lost with this page. */
export function isStored(matchId: string): boolean {
  return !unstored.has(MATCH + matchId);
}

/** Newest first. */
export function savedMatches(): SavedMatch[] {
  const keys = [...unstored.keys()].map((key) => PREFIX + key);
  try {
    keys.push(...Object.keys(localStorage));
  } catch {}
  return keys
    .filter((key) => key.startsWith(PREFIX + MATCH))
    .map((key) => savedMatch(key.slice((PREFIX + MATCH).length)))
    .sort((a, b) => b.savedMs - a.savedMs);
}

/** The token that lets this browser see the most. */
export function bestToken(saved: SavedMatch): string {
  return saved.seatToken || saved.creatorToken || saved.invitation || "";
}
