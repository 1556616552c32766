// Usage: node clients/web/build.js OUTPUT_FOLDER

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const NOTICE = "Generated from clients/web by `make web`. Do not edit.";
const LICENCES =
  "The table holds Preact, noble and uqr (MIT); Connect, htm and canonicalize (Apache-2.0); " +
  "and protobuf-es (Apache-2.0, BSD-3-Clause).";
const source = fileURLToPath(new URL("src", import.meta.url));

/** @returns {import("esbuild").Plugin} Each of these folders in src/games is a game's table. */
const withTables = (/** @type {string[]} */ games) => ({
  name: "tables",
  setup(builder) {
    builder.onResolve({ filter: /^discovered:tables$/ }, () => ({
      path: ".",
      namespace: "tables",
    }));
    builder.onLoad({ filter: /./, namespace: "tables" }, () => {
      const imports = games.map((game, n) => `import { table as t${n} } from "./games/${game}";`);
      const entries = games.map((game, n) => `["${game}", t${n}]`);
      const contents = `${imports.join("\n")}\nexport const tables = new Map([${entries}]);`;
      return { contents, resolveDir: source };
    });
  },
});
/** @type {import("esbuild").Plugin} The first page makes none of the operator's calls. */
const withoutOperatorCalls = {
  name: "no operator",
  setup(builder) {
    builder.onLoad({ filter: /operator_service_pb\.ts$/ }, () => ({
      contents:
        "export const OperatorService = { methods: [] }, file_turnfold_v1_operator_service = {};",
    }));
  },
};
const ourGames = readdirSync(join(source, "games"), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map((entry) => entry.name)
  .sort();

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("usage: node clients/web/build.js OUTPUT_FOLDER");
const output = resolve(folder);
mkdirSync(output, { recursive: true });

/** @type {import("esbuild").BuildOptions} */
const shared = {
  outdir: output,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome111", "firefox121", "safari16.4"],
  conditions: ["turnfold-source"],
  // The client loads it only in Node.
  external: ["ws"],
  banner: { js: `/* ${NOTICE} ${LICENCES} */`, css: `/* ${NOTICE} */` },
  legalComments: "none",
  logLevel: "warning",
};

await build({
  ...shared,
  entryPoints: { table: join(source, "main.tsx"), notifier: join(source, "player/notifier.ts") },
  // Whatever is imported by import() is a file of its own, and loaded only when it is needed.
  splitting: true,
  chunkNames: "[name]",
  plugins: [withTables(ourGames), withoutOperatorCalls],
});
// The page of `turnfold dev` is built apart, so that the first page shares no file with it.
await build({
  ...shared,
  entryPoints: { zones: join(source, "zones/zones.css"), dev: join(source, "dev/main.tsx") },
  plugins: [withTables([])],
});
// So is the console. It is one file, and its page runs no script but the one with this hash.
await build({
  ...shared,
  entryPoints: { console: join(source, "console/main.tsx") },
  plugins: [withTables(ourGames)],
});
const consoleHash = createHash("sha256").update(readFileSync(join(output, "console.js")));
const integrity = `sha256-${consoleHash.digest("base64")}`;

for (const name of ["index.html", "dev.html", "console.html", "icon.svg"]) {
  const text = readFileSync(join(source, name), "utf8").replaceAll("SCRIPT_HASH", integrity);
  writeFileSync(join(output, name), `<!-- ${NOTICE} -->\n${text}`);
}
