/** Players, the backend and the operator. Run as client.test.ts is. */

import assert from "node:assert/strict";
import { sign } from "node:crypto";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { Code } from "@connectrpc/connect";
import { Client, EventKind, MatchStatus } from "turnfold-client";
import { startProxy } from "./proxy.js";

const setting = (name: string) => process.env[name] ?? assert.fail(`set ${name}`);
const url = setting("SERVICE_URL");
const apiKey = setting("API_KEY");
const backend = new Client(url, { token: setting("BACKEND_TOKEN") });
const operator = new Client(url, { token: setting("OPERATOR_TOKEN") });

async function signIn() {
  const { playerId, token } = await new Client(url).createGuest();
  return Object.assign(new Client(url, { token }), { playerId, token });
}

function jwt(sub: string, lifetimeS: number): string {
  const exp = Math.floor(Date.now() / 1000) + lifetimeS;
  const signed = [{ alg: "ES256" }, { ...JSON.parse(setting("JWT_CLAIMS")), sub, exp }]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  const key = { key: setting("JWT_KEY"), dsaEncoding: "ieee-p1363" } as const;
  return `${signed}.${sign("sha256", Buffer.from(signed), key).toString("base64url")}`;
}

test("two guests find each other, and play with the client's own token", async () => {
  const [ada, bo] = [await signIn(), await signIn()];

  const waiting = await ada.findMatch("oregon", { name: "Ada", apiKey });
  const again = await ada.findMatch("oregon", { name: "Ada", apiKey });
  const found = await bo.findMatch("oregon", { name: "Bo", apiKey });

  const { matchId } = waiting.view;
  assert.deepEqual([again.view.matchId, again.view.seq], [matchId, waiting.view.seq]);
  assert.deepEqual([found.view.matchId, found.view.status], [matchId, MatchStatus.PLAYING]);
  const { matches } = await bo.listMatches({ playerId: bo.playerId });
  assert.deepEqual(
    matches.map((match) => match.matchId),
    [matchId],
  );
  assert.deepEqual((await bo.listMatches({ myTurn: true })).matches, []);
  const { view } = await ada.getMatch(matchId);
  const moved = await ada.submitMove(view, view.legalMoves[0] ?? "");
  assert.equal(JSON.parse(ada.latestReceipt(matchId) ?? "").receipt.seq, moved.seq);

  await bo.resignMatch(matchId);
  for await (const _ of ada.watchMatch(matchId, { after: moved }));
  writeFileSync("receipt.json", ada.latestReceipt(matchId) ?? "");
  writeFileSync("match.jsonl", await ada.exportMatch(matchId));
  writeFileSync("key.txt", (await ada.listKeys())[0]?.publicKey ?? "");
});

test("finding goes on if the reserved seat's match has gone", async () => {
  const ada = await signIn();
  const aborted: string[] = [];
  let calls = 0;
  const token = async () => {
    // The second call is the join.
    if (++calls === 2) {
      for (const { matchId } of (await ada.listMatches({ playerId: ada.playerId })).matches) {
        aborted.push((await operator.abortMatch(matchId)).matchId);
      }
    }
    return ada.token;
  };

  const { view, seat } = await ada.findMatch("overland-route", { name: "Ada", token, apiKey });

  assert.equal(aborted.length, 1);
  assert.notEqual(view.matchId, aborted[0]);
  assert.equal(view.seats[seat]?.name, "Ada");
});

test("the backend seats a player, one leaves, and another comes by invitation", async () => {
  const [ada, bo, cy] = [await signIn(), await signIn(), await signIn()];
  const seats = [{ playerId: ada.playerId, open: true }, "open"];
  const settings = { private: true, labels: { round: "2" } };
  const { view, invitation } = await backend.createMatch("oregon", seats, settings);

  await bo.joinMatch(view.matchId, { invitation });
  await bo.leaveMatch(view.matchId);
  const joined = await cy.joinMatch(view.matchId, { invitation });
  await ada.joinMatch(view.matchId);
  await cy.resignMatch(view.matchId);

  assert.equal(joined.view.seats[1]?.playerId, cy.playerId);
  assert.ok((await bo.auditMatch(view.matchId, { invitation })).sound);
  const { playerId } = ada;
  const [listed] = (await backend.listMatches({ playerId, untilMs: Date.now() + 1 })).matches;
  assert.deepEqual(listed?.labels, { round: "2" });
  assert.deepEqual((await backend.listMatches({ playerId, sinceMs: Date.now() + 1 })).matches, []);
});

test("a caller's requestId makes a repeat land once", async () => {
  const client = new Client(url);
  const twice = async <T>(call: (settings: { requestId: string }) => Promise<T>) => {
    const settings = { requestId: crypto.randomUUID() };
    const first = await call(settings);
    assert.deepEqual(await call(settings), first);
    return first;
  };

  const seats = ["open", "bot:absent"];
  const created = await twice((id) => client.createMatch("oregon", seats, { ...id, apiKey }));
  const { view, seatToken } = await twice((id) => client.joinMatch(created.view.matchId, id));
  await twice((id) => client.submitMove(view, view.legalMoves[0] ?? "", seatToken, id));
});

test("the operator's calls", async () => {
  const ada = await signIn();
  const seats = [{ playerId: ada.playerId }, { name: "Bo" }];
  const { matchId } = (await ada.createMatch("oregon", seats, { apiKey })).view;

  assert.ok((await operator.getStatus()).unfinishedMatches > 0);
  const token = await operator.reissueToken(matchId, 1);
  assert.equal((await operator.getMatch(matchId, { token })).view.mySeat, 1);
  const [own] = await operator.exportPlayer(ada.playerId);
  assert.equal(own?.matchId, matchId);
  await operator.setDefaultRules("oregon", 1, undefined, { name: "On call", reason: "a trial" });
  assert.equal((await operator.listActs()).acts[0]?.note?.reason, "a trial");
  assert.equal((await operator.erasePlayer(ada.playerId)).matches, 1);
  await assert.rejects(ada.getMatch(matchId), { code: Code.Unauthenticated });
  await operator.deleteMatch(matchId);
  await assert.rejects(operator.getMatch(matchId), { reason: "MATCH_NOT_FOUND" });
});

test("the feed resumes after a cut, and from a stored cursor", async (t) => {
  const proxy = await startProxy(t, url);
  const { playerId, token } = await signIn();
  const create = async () =>
    (await backend.createMatch("oregon", [{ playerId }, "open"])).view.matchId;
  const feed = new Client(proxy.url, { token }).watchEvents();
  const before = await create();
  const { value: seen } = await feed.next();
  assert.deepEqual([seen?.kind, seen?.summary?.matchId], [EventKind.CREATED, before]);

  proxy.cut();
  const meanwhile = await create();

  const restarted = new Client(url).watchEvents({ token, cursor: seen?.cursor, heartbeats: true });
  assert.equal((await feed.next()).value?.summary?.matchId, meanwhile);
  assert.equal((await restarted.next()).value?.summary?.matchId, meanwhile);
  assert.equal((await restarted.next()).value?.kind, EventKind.UNSPECIFIED);
  await Promise.all([feed.return(), restarted.return()]);
});

test("a token that stays expired is given up on, and a function's own error is thrown", async () => {
  const expired = jwt("ada", -3600);
  let asked = 0;
  const token = () => {
    asked++;
    return expired;
  };

  await assert.rejects(backend.listMatches({ token: expired }), { reason: "TOKEN_EXPIRED" });
  await assert.rejects(backend.watchEvents({ token }).next(), { reason: "TOKEN_EXPIRED" });
  await assert.rejects(
    backend.getStatus(() => Promise.reject(new RangeError())),
    RangeError,
  );

  assert.equal(asked, 4);
});

test("the token can go in a header of its own", async (t) => {
  const proxy = await startProxy(t, url);
  const client = new Client(proxy.url, { tokenHeader: "turnfold-token", socket: false });
  proxy.loseReplyTo = `turnfold-token: ${setting("OPERATOR_TOKEN")}`;

  await client.getStatus(setting("OPERATOR_TOKEN"));

  assert.equal(proxy.repliesLost, 1);
});
