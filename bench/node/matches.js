// Opens a match with a connection for each seat. It calls `seen(seat, moves, isOver, legalMoves)` for
// each update, and has `move(seat, move)` and `close()`.
import { io } from "socket.io-client";
import { overGrpc, overSocket } from "./connections.js";

const SEATS = [0, 1];
const STARTED_SEQ = 2;
const BACKEND_TOKEN = process.env.TURNFOLD_BACKEND_TOKEN;

const connect = (plan, server) => 
  plan.transport === "grpc" ? overGrpc(server) : overSocket(server, plan.transport === "json");
const anyOf = (items) => items[Math.floor(items.length * Math.random())];

// Resolves once it has caught up. It calls `told(matchId, moves, isOver)` for each event.
export async function followFeed(plan, told, token = BACKEND_TOKEN) {
  const connection = await connect(plan, plan.servers[0]);
  await new Promise((resolve) =>
    connection.open("WatchEvents", {}, token, ({ summary }) => {
      if (summary) told(summary.matchId, summary.seq - STARTED_SEQ, summary.endedMs > 0);
      else resolve();
    }),
  );
}

async function createMatch({ game, players, ranked }, connections) {
  const clock = ranked ? { bankS: 600, incrementS: 5 } : undefined;
  if (!players) return connections[0].call("CreateMatch", { game, clock, seats: [{}, {}] });
  const guests = await Promise.all(connections.map((one) => one.call("CreateGuest", {})));
  const seats = guests.map(({ playerId }) => ({ playerId }));
  const { view } = await connections[0].call("CreateMatch", { game, clock, seats }, BACKEND_TOKEN);
  return { view, seatTokens: guests.map(({ token }) => token) };
}

async function turnfoldMatch(plan, seen) {
  const home = anyOf(plan.servers);
  const connections = await Promise.all(
    SEATS.map(() => connect(plan, plan.seats_apart ? anyOf(plan.servers) : home)),
  );
  const { view, seatTokens: tokens } = await createMatch(plan, connections);
  const [{ matchId }, withReceipt, streams] = [view, plan.receipts, []];
  const watch = { matchId, afterSeq: STARTED_SEQ - 1, withReceipt, presence: plan.ranked };
  const isStream = plan.call === "PlayMatch";
  const watchAs = (seat) => (isOpen) => {
    const [method, request] = isStream ? ["PlayMatch", { watch }] : ["WatchMatch", watch];
    streams[seat] = connections[seat].open(method, request, tokens[seat], (message) => {
      if (message.outcome?.reason) throw new Error(message.outcome.message);
      const { event, seq, view, receipt } = (isStream ? message.update : message) ?? {};
      if (!event) return;
      if (withReceipt && !receipt) throw new Error("an update has no receipt");
      const isOver = Boolean(event.ended);
      seen(seat, seq - STARTED_SEQ - isOver, isOver, view.legalMoves ?? []);
      isOpen();
    });
  };
  await Promise.all(SEATS.map((seat) => new Promise(watchAs(seat))));
  let expectedSeq = STARTED_SEQ;
  return {
    matchId,
    tokens,
    move(seat, choice) {
      const text = typeof choice === "string" ? choice : `drop ${choice + 1}`;
      const move = { move: text, expectedSeq, requestId: `${expectedSeq++}` };
      if (isStream) streams[seat].write({ move });
      else connections[seat].call("SubmitMove", { matchId, withReceipt, ...move }, tokens[seat]);
    },
    async close() {
      await Promise.all(streams.map((stream) => stream.ended));
      for (const connection of connections) connection.close();
    },
  };
}

// It speaks boardgame.io's socket messages directly, so that its client's own copy of the game
// takes no CPU from the server.
async function peerMatch({ servers: [{ address }] }, seen) {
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

export const openMatch = (plan, seen) =>
  (plan.transport === "peer" ? peerMatch : turnfoldMatch)(plan, seen);
