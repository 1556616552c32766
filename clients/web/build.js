// Usage: node clients/web/build.js OUTPUT_FOLDER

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
  plugins: [withTables(ourGames)],
});
// The page of `turnfold dev` is built apart, so that the first page shares no file with it.
await build({
  ...shared,
  entryPoints: { zones: join(source, "zones/zones.css"), dev: join(source, "dev/main.tsx") },
  plugins: [withTables([])],
});

for (const name of ["index.html", "dev.html", "icon.svg"]) {
  writeFileSync(join(output, name), `<!-- ${NOTICE} -->\n${readFileSync(join(source, name))}`);
}
