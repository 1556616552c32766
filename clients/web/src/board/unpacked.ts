import type { DescMessage, MessageShape } from "@bufbuild/protobuf";
import type { Any } from "@bufbuild/protobuf/wkt";
import { unpack } from "turnfold-client";

const messages = new WeakMap<Any, unknown>();

/** As `unpack`, but once for each: many parts of the page read one state, at every render. */
export function unpacked<Schema extends DescMessage>(
  packed: Any | undefined,
  schema: Schema,
): MessageShape<Schema> {
  if (!packed) return unpack(packed, schema);
  if (!messages.has(packed)) messages.set(packed, unpack(packed, schema));
  return messages.get(packed) as MessageShape<Schema>;
}
