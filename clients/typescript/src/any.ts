/** Opens the `Any` fields in which each game sends its own messages. */

import { createRegistry, type DescMessage, type MessageShape } from "@bufbuild/protobuf";
import { type Any, anyUnpack, StructSchema } from "@bufbuild/protobuf/wkt";
import { files } from "./gen/files.js";

/** Every type that an `Any` from the service holds. `toJson` and `fromJson` need it. */
export const registry = /* @__PURE__ */ createRegistry(StructSchema, ...files);

/** A view's `state`, a game's `components` or an effect's `detail`, as the game's own message. */
export function unpack<Schema extends DescMessage>(
  packed: Any | undefined,
  schema: Schema,
): MessageShape<Schema> {
  const message = packed && anyUnpack(packed, schema);
  if (!message) {
    throw new TypeError(`expected ${schema.typeName}, found ${packed?.typeUrl ?? "nothing"}`);
  }
  return message;
}
