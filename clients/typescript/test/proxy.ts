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
    const far = connect(Number(port), hostname);
    const link = { near, far };
    let losesReply = false;
    near.on("data", (data) => {
      links.add(link);
      if (proxy.loseReplyTo && data.includes(proxy.loseReplyTo)) {
        proxy.loseReplyTo = "";
        proxy.repliesLost++;
        losesReply = true;
      }
      // Replies are asked for uncompressed, so that they can be rewritten.
      far.write(data.toString("latin1").replace(/accept-encoding: .*\r\n/i, ""), "latin1");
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
