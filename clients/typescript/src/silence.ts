import { Code, ConnectError } from "@connectrpc/connect";

/**
 * Reads a stream, and breaks it if a message takes longer than `silenceMs`. Time that the reader
 * spends between messages does not count. However the reading ends, the connection is let go.
 */
export async function* unlessSilent<T>(
  open: (signal: AbortSignal) => AsyncIterable<T>,
  silenceMs: () => number,
  signal?: AbortSignal,
): AsyncGenerator<T> {
  signal?.throwIfAborted();
  const connection = new AbortController();
  const close = () => connection.abort();
  const giveUp = () => connection.abort(new ConnectError("it fell silent", Code.Unavailable));
  signal?.addEventListener("abort", close);
  let timer = setTimeout(giveUp, silenceMs());
  try {
    for await (const message of open(connection.signal)) {
      clearTimeout(timer);
      yield message;
      timer = setTimeout(giveUp, silenceMs());
    }
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", close);
    close();
  }
}
