import { asToken } from "../saved";

export interface Player {
  id: string;
  token: string;
}

/** Undefined unless it has the form of a guest's token. */
export function playerOf(value: unknown): Player | undefined {
  const token = asToken(value) ?? "";
  const name = /^guest\.([0-9a-f]+)(-[0-9a-f]+)?\.[0-9a-f]+$/.exec(token)?.[1];
  return name ? { id: `guest:${name}`, token } : undefined;
}
