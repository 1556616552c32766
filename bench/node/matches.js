// Each opener gives a match with a connection for each seat. It calls `seen(seat, moves, isOver)` for
// each update, and has `move(seat, column)` and `close()`.
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";
import { io } from "socket.io-client";

const SEATS = [0, 1];
const STARTED_SEQ = 2;
const includeDirs = [fileURLToPath(new URL("../../protos", import.meta.url))];
const definition = protoLoader.loadSync("turnfold/v1/match_service.proto", { includeDirs });
const { MatchService } = grpc.loadPackageDefinition(definition).turnfold.v1;

function fail(error) {
  if (error) throw error;
}

function bearing(token) {
  return grpc.Metadata.fromHttp2Headers({ authorization: `Bearer ${token}` });
}

const asBackend = () => bearing(process.env.TURNFOLD_BACKEND_TOKEN);

// Resolves once it has caught up. It calls `told(matchId, moves, isOver)` for each event.
export function followFeed(address, told, header = asBackend()) {
  const feed = new MatchService(address, grpc.credentials.createInsecure()).watchEvents({}, header);
  return new Promise((resolve) =>
    feed.on("data", ({ summary }) => {
      if (summary) told(summary.matchId, summary.seq - STARTED_SEQ, Boolean(summary.endedMs));
      else resolve();
    }),
  );
}

async function createMatch(client, hasPlayers) {
  const call = (method, ...request) => promisify(client[method].bind(client))(...request);
  const game = "connect-four";
  if (!hasPlayers) return call("createMatch", { game, seats: [{}, {}] });
  const guests = await Promise.all(SEATS.map(() => call("createGuest", {})));
  const seats = guests.map(({ playerId }) => ({ playerId }));
  const { view } = await call("createMatch", { game, seats }, asBackend());
  return { view, seatTokens: guests.map(({ token }) => token) };
}

async function turnfoldTable(address, seen, isStream, hasPlayers) {
  const ownConnection = { "grpc.use_local_subchannel_pool": 1 };
  const clients = SEATS.map(
    () => new MatchService(address, grpc.credentials.createInsecure(), ownConnection),
  );
  const { view, seatTokens } = await createMatch(clients[0], hasPlayers);
  const { matchId } = view;
  const headers = seatTokens.map(bearing);
  const watch = { matchId, afterSeq: STARTED_SEQ - 1 };
  const streams = SEATS.map((seat) => {
    if (!isStream) return clients[seat].watchMatch(watch, headers[seat]);
    const stream = clients[seat].playMatch(headers[seat]);
    stream.write({ watch });
    return stream;
  });
  await Promise.all(streams.map((stream) => once(stream, "data")));
  const ended = streams.map((stream) => once(stream, "status"));
  streams.forEach((stream, seat) =>
    stream.on("data", (message) => {
      fail(message.outcome?.reason);
      const update = isStream ? message.update : message;
      if (update?.event?.moved) seen(seat, update.seq - STARTED_SEQ, false);
      if (update?.event?.ended) seen(seat, update.seq - STARTED_SEQ - 1, true);
    }),
  );
  let expectedSeq = STARTED_SEQ;
  return {
    matchId,
    headers,
    move(seat, column) {
      const move = { move: `drop ${column + 1}`, expectedSeq, requestId: `${expectedSeq++}` };
      if (isStream) streams[seat].write({ move });
      else clients[seat].submitMove({ matchId, ...move }, headers[seat], fail);
    },
    async close() {
      await Promise.all(ended);
      for (const client of clients) client.close();
    },
  };
}

// It speaks boardgame.io's socket messages directly, so that its client's own copy of the game
// takes no CPU from the server.
async function peerTable(address, seen) {
  const post = async (path, body) => {
    const headers = { "content-type": "application/json" };
    const url = `http://${address}/games/connect-four/${path}`;
    return (await fetch(url, { method: "POST", headers, body: JSON.stringify(body) })).json();
  };
  const { matchID } = await post("create", { numPlayers: 2 });
  const [sockets, credentials] = [[], []];
  for (const seat of SEATS) {
    const joined = await post(`${matchID}/join`, { playerID: `${seat}`, playerName: "Player" });
    const socket = io(`http://${address}/connect-four`, { transports: ["websocket"], forceNew: true });
    socket.emit("sync", matchID, `${seat}`, joined.playerCredentials, 2);
    await new Promise((resolve) => socket.once("sync", resolve));
    socket.on("update", (_, state) => seen(seat, state._stateID, Boolean(state.ctx.gameover)));
    sockets.push(socket);
    credentials.push(joined.playerCredentials);
  }
  let stateID = 0;
  return {
    move(seat, column) {
      const playerID = `${seat}`;
      const payload = { type: "drop", args: [column], playerID, credentials: credentials[seat] };
      sockets[seat].emit("update", { type: "MAKE_MOVE", payload }, stateID++, matchID, playerID);
    },
    async close() {
      for (const socket of sockets) socket.close();
    },
  };
}

export const openers = {
  stream: (address, seen) => turnfoldTable(address, seen, true),
  unary: (address, seen) => turnfoldTable(address, seen, false),
  "stream-players": (address, seen) => turnfoldTable(address, seen, true, true),
  "unary-players": (address, seen) => turnfoldTable(address, seen, false, true),
  peer: peerTable,
};
