import { BinaryReader } from "@bufbuild/protobuf/wire";
import { Code, ConnectError } from "@connectrpc/connect";

/** A call that the server rejected, or a server that stayed out of reach. */
export class TurnfoldError extends Error {
  override name = "TurnfoldError";

  constructor(
    message: string,
    /** The gRPC status. */
    readonly code: Code,
    /** Such as "STALE_SEQ", as listed in the protos. Empty if the server sent no reply. */
    readonly reason: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function fromFailure(failure: unknown, url: string): TurnfoldError {
  const cause = ConnectError.from(failure);
  const reason = reasonOf(cause);
  // Only a reply has headers. Without any, Internal is a request that could not be encoded.
  const isSilence = cause.metadata.keys().next().done && cause.code !== Code.Internal;
  if (reason || (!isSilence && !GATEWAY_CODES.includes(cause.code))) {
    return new TurnfoldError(cause.rawMessage, cause.code, reason, { cause });
  }
  const message = `cannot reach a Turnfold service at ${url}: ${cause.rawMessage}`;
  return new TurnfoldError(message, Code.Unavailable, "", { cause });
}

/** What a proxy in front of an absent server, or a server that is shutting down, replies. */
const GATEWAY_CODES = [Code.Unavailable, Code.DeadlineExceeded, Code.Canceled];

const REASON_FIELD = 1;

/** Read by hand, since no npm package from its makers has the schema of google.rpc.ErrorInfo. */
function reasonOf(error: ConnectError): string {
  for (const detail of error.details) {
    if ("type" in detail && detail.type === "google.rpc.ErrorInfo") {
      const reader = new BinaryReader(detail.value);
      while (reader.pos < reader.len) {
        const [field, wireType] = reader.tag();
        if (field === REASON_FIELD) return reader.string();
        reader.skip(wireType);
      }
    }
  }
  return "";
}
