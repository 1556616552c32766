// A connection to Turnfold, over gRPC or the socket. Each seems to come from an address of its own.
// It has `call(method, request, token)`, `open(method, request, token, told)` and `close()`.
// `open` gives a stream with `write(request)`, and `ended`, a promise.
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import grpc from "@grpc/grpc-js";
import protobuf from "protobufjs";
import WebSocket from "ws";

const SERVICE = "turnfold.v1.MatchService";
const CLIENT_HEADER = "x-forwarded-for";
const protos = new protobuf.Root();
protos.resolvePath = (_, name) => fileURLToPath(new URL(`../../protos/${name}`, import.meta.url));
protos.loadSync(["turnfold/v1/match_service.proto", "turnfold/v1/socket.proto"]).resolveAll();
const { methods } = protos.lookupService(SERVICE);
const [ClientFrame, ServerFrame] = ["ClientFrame", "ServerFrame"].map((n) => protos.lookupType(n));

const encoder = (method) => (request) => methods[method].resolvedRequestType.encode(request).finish();
const decoder = (method) => (data) => methods[method].resolvedResponseType.decode(data);
const byte = () => Math.floor(256 * Math.random());
const anyAddress = () => `10.${byte()}.${byte()}.${byte()}`;

export async function overGrpc({ address }) {
  const ownConnection = { "grpc.use_local_subchannel_pool": 1 };
  const client = new grpc.Client(address, grpc.credentials.createInsecure(), ownConnection);
  const from = anyAddress();
  const route = (method) => [`/${SERVICE}/${method}`, encoder(method), decoder(method)];
  const headers = (token = "") =>
    grpc.Metadata.fromHttp2Headers({ authorization: `Bearer ${token}`, [CLIENT_HEADER]: from });
  return {
    call: (method, request, token) =>
      new Promise((resolve, reject) =>
        client.makeUnaryRequest(...route(method), request, headers(token), (error, response) =>
          error ? reject(error) : resolve(response),
        ),
      ),
    open(method, request, token, told) {
      const stream = methods[method].requestStream
        ? client.makeBidiStreamRequest(...route(method), headers(token))
        : client.makeServerStreamRequest(...route(method), request, headers(token));
      stream.write?.(request);
      stream.on("data", told);
      return { write: (next) => stream.write(next), ended: once(stream, "status") };
    },
    close: () => client.close(),
  };
}

const BINARY = {
  write: (frame, method) =>
    ClientFrame.encode({ ...frame, request: encoder(method)(frame.request) }).finish(),
  read: (data) => ServerFrame.decode(data),
  decoder,
};
const IN_JSON = {
  subprotocol: "turnfold.json",
  write: (frame) => JSON.stringify(frame),
  read: (data) => JSON.parse(data),
  decoder: () => (response) => response,
};

export async function overSocket({ http }, isJson) {
  const form = isJson ? IN_JSON : BINARY;
  const url = `${http.replace("http", "ws")}/turnfold.v1.Socket`;
  const socket = new WebSocket(url, form.subprotocol, { headers: { [CLIENT_HEADER]: anyAddress() } });
  const calls = new Map();
  let lastId = 0;
  socket.on("message", (data) => {
    const frame = form.read(data);
    if (frame.end?.code) throw new Error(frame.end.message);
    const { decode, told, end } = calls.get(frame.callId);
    if (frame.response) told(decode(frame.response));
    if (frame.end && calls.delete(frame.callId)) end();
  });
  await once(socket, "open");
  const open = (method, request, token, told) => {
    const [callId, decode] = [++lastId, form.decoder(method)];
    const ended = new Promise((end) => calls.set(callId, { decode, told, end }));
    const send = (frame) => socket.send(form.write({ callId, ...frame }, method));
    send({ method: `${SERVICE}/${method}`, token, request });
    return { write: (next) => send({ request: next }), ended };
  };
  return {
    call: (method, request, token) => new Promise((told) => open(method, request, token, told)),
    open,
    close: () => socket.close(),
  };
}
