/** A caller's token, and the header that carries it. */

import { Code } from "@connectrpc/connect";
import { rejection } from "./errors.js";

/** A function is called for each attempt, so it can replace a token that has expired. */
export type Token = string | (() => string | Promise<string>);

export type TokenHeader = "authorization" | "turnfold-token";

export async function currentToken(token: Token): Promise<string> {
  const given = typeof token === "function" ? await token() : token;
  if (typeof given !== "string") throw new TypeError(`a token is a string, not ${typeof given}`);
  const trimmed = given.trim();
  if (/[^ -~]/.test(trimmed)) throw new TypeError("a token holds only printable ASCII characters");
  return trimmed;
}

export function headersFor(token: string, header: TokenHeader): Record<string, string> {
  if (!token) return {};
  return { [header]: header === "authorization" ? `Bearer ${token}` : token };
}

/** As the service reads it. Its own header wins, since a proxy's login may be in the other. */
export function tokenIn(headers: Headers): string {
  const own = headers.get("turnfold-token");
  if (own) return own;
  const authorization = headers.get("authorization") ?? "";
  if (/^(?:basic|digest|negotiate|ntlm)(?: |$)/i.test(authorization)) return "";
  const bearer = /^(?:bearer(?: +(.*))?)?$/i.exec(authorization);
  if (bearer) return bearer[1] ?? "";
  const message = "authorization must be 'Bearer TOKEN'; or send 'turnfold-token: TOKEN'";
  throw rejection(Code.Unauthenticated, "WRONG_TOKEN", message);
}
