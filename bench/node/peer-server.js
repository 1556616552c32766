// Usage: peer-server.js [FOLDER]. Runs boardgame.io in memory, or on FlatFile in the folder.
import { createRequire } from "node:module";
import { game } from "./connect-four.js";

const { FlatFile, Server } = createRequire(import.meta.url)("boardgame.io/server");
const [dir] = process.argv.slice(2);
const server = Server({ games: [game], db: dir ? new FlatFile({ dir }) : undefined, origins: [] });
// Its run() takes only a port, and would listen on every interface.
const listen = server.app.listen.bind(server.app);
server.app.listen = (port, done) => listen(port, "127.0.0.1", done);
const { appServer } = await server.run(0);
console.log(JSON.stringify({ address: `127.0.0.1:${appServer.address().port}` }));
