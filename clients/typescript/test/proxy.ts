/** A proxy on loopback, in front of the service under test, which can misbehave. */

import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import type { TestContext } from "node:test";

export async function startProxy(t: TestContext, target: string) {
  const { hostname, port } = new URL(target);
  const links = new Set<{ near: Socket; far: Socket }>();
  const proxy = {
    url: "",
    /** The next request with this text gets through, and its connection is then cut. */
    loseReplyTo: "",
    repliesLost: 0,
    /** What becomes of a request for a WebSocket. "hollow" upgrades, and then carries nothing. */
    upgrade: "pass" as "pass" | "refuse" | "swallow" | "hollow",
    /** While set, each new connection is cut. */
    isDown: false,
    turnedAway: 0,
    handshakes: [] as string[],
    /** The method of each call over HTTP. */
    posts: [] as string[],
    /** What clients sent over their sockets, unmasked. */
    messages: [] as Buffer[],
    /** Changes what the service replies. */
    rewrite: (reply: Buffer) => reply,
    cut() {
      for (const { near } of links) near.destroy();
    },
    /** The present connections stay open, and carry nothing. */
    silence() {
      for (const { far } of links) far.pause();
    },
    closings: () => [...links].map(({ near }) => new Promise((done) => near.on("close", done))),
  };
  const server = createServer((near) => {
    if (proxy.isDown) {
      proxy.turnedAway++;
      return void near.destroy();
    }
    const far = connect(Number(port), hostname);
    const link = { near, far };
    let losesReply = false;
    let unmask: ((data: Buffer) => Buffer[]) | undefined;
    near.on("data", (data) => {
      links.add(link);
      const text = data.toString("latin1");
      let asked: Buffer[] = [data];
      if (unmask) {
        if (proxy.upgrade === "hollow") return;
        asked = unmask(data);
        proxy.messages.push(...asked);
      } else if (/^upgrade: websocket/im.test(text)) {
        proxy.handshakes.push(text);
        if (proxy.upgrade === "refuse") return void near.end("HTTP/1.1 403 Forbidden\r\n\r\n");
        if (proxy.upgrade === "swallow") return;
        unmask = unmasker();
      } else if (text.startsWith("POST")) {
        proxy.posts.push(/(\w+) HTTP/.exec(text)?.[1] ?? "");
      }
      if (proxy.loseReplyTo && asked.some((part) => part.includes(proxy.loseReplyTo))) {
        proxy.loseReplyTo = "";
        proxy.repliesLost++;
        losesReply = true;
      }
      // Replies are asked for uncompressed, so that they can be rewritten.
      far.write(text.replace(/accept-encoding: .*\r\n/i, ""), "latin1");
    });
    far.on("data", (data) => (losesReply ? near.destroy() : near.write(proxy.rewrite(data))));
    for (const socket of [near, far]) {
      socket.unref();
      socket.on("error", () => {});
      socket.on("close", () => {
        links.delete(link);
        near.destroy();
        far.destroy();
      });
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  proxy.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const close = () => {
    server.close();
    proxy.cut();
  };
  t.after(close);
  return Object.assign(proxy, { close });
}

/** Reads a client's WebSocket frames, each under 64 kB, and gives the binary ones' payloads. */
function unmasker(): (data: Buffer) => Buffer[] {
  let unread = Buffer.alloc(0);
  return (data) => {
    const payloads = [];
    unread = Buffer.concat([unread, data]);
    while (unread.length >= 6) {
      const shortLength = unread.readUInt8(1) & 0x7f;
      const [start, length] = shortLength < 126 ? [6, shortLength] : [8, unread.readUInt16BE(2)];
      if (unread.length < start + length) break;
      const mask = unread.subarray(start - 4, start);
      const masked = unread.subarray(start, start + length);
      const payload = Buffer.from(masked.map((byte, at) => byte ^ mask.readUInt8(at % 4)));
      if (unread[0] === 0x82) payloads.push(payload);
      unread = unread.subarray(start + length);
    }
    return payloads;
  };
}
