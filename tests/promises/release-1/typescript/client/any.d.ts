import { type DescMessage, type MessageShape } from "@bufbuild/protobuf";
import { type Any } from "@bufbuild/protobuf/wkt";
export declare const registry: import("@bufbuild/protobuf").Registry;
export declare function unpack<Schema extends DescMessage>(packed: Any | undefined, schema: Schema): MessageShape<Schema>;
