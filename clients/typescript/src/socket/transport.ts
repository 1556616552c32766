/** Connect's Transport, over the socket that socket.proto describes. */

import {
  create,
  type DescMessage,
  type DescMethod,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import { Code, ConnectError, type Transport } from "@connectrpc/connect";
import { tokenIn } from "../tokens.js";
import { Call } from "./call.js";
import { DEAD_AFTER_MS, Link } from "./link.js";

/**
 * Carries every call of generated Connect clients, PlayMatch too, over one WebSocket. That opens
 * when a call needs it, and closes once it is idle. It tries each call once, and never uses HTTP.
 */
export function createSocketTransport(options: {
  /** The service's HTTP address, such as "http://127.0.0.1:8080". */
  baseUrl: string;
}): Transport {
  const { baseUrl } = options;
  if (!/^(http|ws)s?:\/\/[^/\s][^?#]*$/i.test(baseUrl)) {
    throw new TypeError("expected the service's HTTP address, such as http://127.0.0.1:8080");
  }
  let link: Link | undefined;
  return transportOver(() => {
    if (!link || link.state === "closed") link = new Link(baseUrl, DEAD_AFTER_MS);
    return link;
  });
}

export function transportOver(link: () => Link): Transport {
  function start(method: DescMethod, header?: HeadersInit, signal?: AbortSignal, ms?: number) {
    const name = `${method.parent.typeName}/${method.name}`;
    try {
      const token = tokenIn(new Headers(header));
      return new Call(link(), name, token, signal, ms);
    } catch (failure) {
      throw ConnectError.from(failure);
    }
  }

  return {
    async unary(method, signal, timeoutMs, header, input) {
      const call = start(method, header, signal, timeoutMs);
      send(call, method.input, input);
      const response = await call.read();
      call.cancel();
      if (!response) throw new ConnectError("the call ended with no response", Code.Internal);
      const message = decode(method.output, response);
      return { ...noHeaders(), stream: false, service: method.parent, method, message };
    },

    async stream(method, signal, timeoutMs, header, input) {
      const call = start(method, header, signal, timeoutMs);
      void sendAll(call, method.input, input);
      const message = readAll(call, method.output);
      return { ...noHeaders(), stream: true, service: method.parent, method, message };
    },
  };
}

function send<Schema extends DescMessage>(
  call: Call,
  schema: Schema,
  request: MessageInitShape<Schema>,
): void {
  try {
    call.send(toBinary(schema, create(schema, request)));
  } catch (failure) {
    call.fail(failure);
  }
}

async function sendAll<Schema extends DescMessage>(
  call: Call,
  schema: Schema,
  requests: AsyncIterable<MessageInitShape<Schema>>,
): Promise<void> {
  try {
    let isEmpty = true;
    for await (const request of requests) {
      isEmpty = false;
      send(call, schema, request);
      await call.drained();
      if (call.hasEnded) return;
    }
    // The socket has no half-close, so the server would wait for ever.
    if (isEmpty) call.send(new Uint8Array());
  } catch (failure) {
    call.fail(failure);
  }
}

async function* readAll<Schema extends DescMessage>(call: Call, schema: Schema) {
  try {
    for (let next = await call.read(); next; next = await call.read()) yield decode(schema, next);
  } finally {
    call.cancel();
  }
}

function decode<Schema extends DescMessage>(
  schema: Schema,
  response: Uint8Array,
): MessageShape<Schema> {
  try {
    return fromBinary(schema, response);
  } catch (failure) {
    throw ConnectError.from(failure, Code.Internal);
  }
}

function noHeaders() {
  return { header: new Headers(), trailer: new Headers() };
}
