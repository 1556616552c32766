declare module "*.css";

/** Written by build.js. */
declare module "discovered:tables" {
  export const tables: Map<string, import("./board/table").Table>;
}
