/** Run by tests/web/test_typescript_client.py, against the packed client and a real service. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { toJsonString } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { Client, MatchStatus, registry, TurnfoldError, unpack } from "turnfold-client";
import { MatchViewSchema } from "turnfold-client/v1/match_pb";
import { OregonViewSchema } from "turnfold-client/v1/oregon_pb";
import { OverlandRouteViewSchema } from "turnfold-client/v1/overland_route_pb";
import { all, client, seated, url } from "./matches.js";
import { startProxy } from "./proxy.js";

test("a whole private match, with entropy from each joiner", async () => {
  const { matchId, tokens, move } = await seated("overland-route", { private: true });
  const token = tokens[0];
  const watched = all(client.watchMatch(matchId, { token }));

  let view = await move();
  while (view.status !== MatchStatus.FINISHED) view = await move();

  const updates = await watched;
  const entropies = updates.flatMap(({ event: { kind } }) =>
    kind.case === "joined" ? [kind.value.entropy.join()] : [],
  );
  const audit = await client.auditMatch(matchId, { token });
  assert.equal(updates.length, view.seq);
  assert.equal(new Set(entropies).size, 2);
  assert.deepEqual([audit.sound, audit.dealProtected], [true, true]);
  assert.equal((await client.exportMatch(matchId, { token })).split("\n").length, view.seq + 2);
  assert.equal((await client.rematch(matchId, token)).seat, 1);
});

test("a view's state unpacks to its own type only, and turns into JSON", async () => {
  const { matchId, tokens } = await seated();
  const { view } = await client.getMatch(matchId, { token: tokens[1] });

  const hands = unpack(view.state, OregonViewSchema).players.map(({ hand }) => hand.length);

  assert.deepEqual(hands, [0, 4]);
  assert.throws(() => unpack(view.state, OverlandRouteViewSchema), /found .*OregonView/);
  assert.equal(JSON.parse(toJsonString(MatchViewSchema, view, { registry })).state.coalSupply, 21);
});

test("an error has its code and reason, from a call or from a watch", async () => {
  const { matchId, tokens } = await seated();
  const { view } = await client.getMatch(matchId);

  await assert.rejects(client.submitMove(view, "pass", tokens[0]), {
    constructor: TurnfoldError,
    code: Code.InvalidArgument,
    reason: "ILLEGAL_MOVE",
    message: /start tile first/,
  });
  await assert.rejects(
    all(client.watchMatch(matchId, { after: { ...view, hash: "0".repeat(64) } })),
    {
      reason: "HISTORY_LOST",
    },
  );
});

test("bad input fails at once, and is not mistaken for an absent service", async () => {
  assert.throws(() => new Client("127.0.0.1:50051"), /HTTP address/);
  await assert.rejects(client.getMatch("a", { token: "two\nlines" }), /printable ASCII/);
  await assert.rejects(client.getMatch("a", { atSeq: -1 }), {
    code: Code.Internal,
    message: /uint32/,
  });
  await assert.rejects(client.createMatch("oregon", ["open", ""]), { reason: "BAD_SEATS" });
});

test("a gateway's own failure and a rollout are waited out, and its refusal is not", async (t) => {
  const { matchId, tokens } = await seated();
  const { view } = await client.getMatch(matchId, { token: tokens[0] });
  const reason = "GAME_UNAVAILABLE";
  const info = Buffer.from([10, reason.length, ...Buffer.from(reason)]).toString("base64");
  const details = [{ type: "google.rpc.ErrorInfo", value: info }];
  const replies = [
    ...[500, 520, 524].map((status) => new Response("the origin is away", { status })),
    Response.json({ code: "failed_precondition", details }, { status: 400 }),
  ];
  const passOn = fetch;
  t.mock.method(globalThis, "fetch", async (...asked: Parameters<typeof fetch>) => {
    return replies.shift() ?? passOn(...asked);
  });
  const overHttp = new Client(url, { socket: false, connectMs: 60_000 });

  const after = await overHttp.submitMove(view, view.legalMoves[0] ?? "", tokens[0]);

  assert.deepEqual([after.seq > view.seq, replies], [true, []]);
  replies.push(new Response("too large", { status: 413 }));
  await assert.rejects(overHttp.listGames(), { code: Code.Unknown, message: "HTTP 413" });
});

for (const fault of ["cut", "silence"] as const) {
  test(`a watch resumes after a ${fault}, and skips and repeats nothing`, async (t) => {
    const proxy = await startProxy(t, url);
    const { matchId, tokens, move } = await seated();
    const connection: boolean[] = [];
    const onConnection = (isConnected: boolean) => connection.push(isConnected);
    const watch = new Client(proxy.url, { silenceMs: 1000, onConnection }).watchMatch(matchId);
    for (const seq of [1, 2, 3, 4]) assert.equal((await watch.next()).value?.view.seq, seq);

    proxy[fault]();
    await move();
    await client.resignMatch(matchId, tokens[0]);

    assert.deepEqual(
      (await all(watch)).map(({ view }) => view.seq),
      [5, 6, 7],
    );
    assert.deepEqual(connection.slice(0, 2), [false, true]);
  });
}

test("heartbeats go to their own callback, and a signal ends the watch", async () => {
  const { view } = await client.createMatch("oregon", ["open", "open"]);
  const stop = new AbortController();
  let serviceMs = 0;
  const onHeartbeat = ({ nowMs }: { nowMs: number }) => {
    serviceMs = nowMs;
    stop.abort();
  };

  const updates = await all(client.watchMatch(view.matchId, { signal: stop.signal, onHeartbeat }));

  assert.equal(updates.length, 1);
  assert.ok(serviceMs >= Number(updates[0]?.event.timeMs));
});

test("over HTTP, leaving a watch's loop closes its connection", async (t) => {
  const proxy = await startProxy(t, url);
  const { matchId } = await seated();
  let closings: Promise<unknown>[] = [];

  for await (const _ of new Client(proxy.url, { socket: false }).watchMatch(matchId)) {
    closings = proxy.closings();
    break;
  }

  assert.equal((await Promise.all(closings)).length, 1);
});

test("a seed that changes during the join is noticed", async (t) => {
  const proxy = await startProxy(t, url);
  const { view } = await client.createMatch("oregon", ["open", "open"]);
  proxy.rewrite = (reply) => {
    const at = reply.indexOf(view.commitment);
    if (at < 0) return reply;
    proxy.rewrite = (later) => later;
    return reply.fill("0", at, at + view.commitment.length);
  };

  await assert.rejects(new Client(proxy.url).joinMatch(view.matchId), /changed its seed/);
});

test("a wrong address is reported, and not retried for ever", async (t) => {
  const proxy = await startProxy(t, url);
  proxy.close();

  await assert.rejects(new Client(proxy.url, { connectMs: 100 }).listGames(), {
    code: Code.Unavailable,
    reason: "",
    message: new RegExp(`cannot reach a Turnfold service at ${proxy.url}`),
  });
});
