import { type CallOptions, Code, createClient, type Client as Stub } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { TurnfoldError } from "./errors.js";
import type { Event } from "./gen/turnfold/v1/event_pb.js";
import type { GameInfo } from "./gen/turnfold/v1/game_pb.js";
import type { MatchStatus, MatchView } from "./gen/turnfold/v1/match_pb.js";
import * as pb from "./gen/turnfold/v1/match_service_pb.js";
import { Backoff, RetryBudget } from "./retries.js";
import { unlessSilent } from "./silence.js";

export interface ClientOptions {
  /** How long to retry a service that has never answered. */
  connectMs?: number;
  /** How long to retry once it has. Keep it under ten minutes. */
  retryMs?: number;
  /** A call, or a watch between heartbeats, that hears nothing for this long is tried again. */
  silenceMs?: number;
  /** Told when the service goes out of reach, and when it is back. */
  onConnection?: (isConnected: boolean) => void;
}

/** One event, and the match just after it. */
export interface Update {
  event: Event;
  view: MatchView;
}

/**
 * Calls one Turnfold service. While the service is away, or limits its rate, each call is retried
 * safely. Once the retry budget is spent, and for any other error, TurnfoldError is thrown.
 */
export class Client {
  readonly #stub: Stub<typeof pb.MatchService>;
  readonly #budget: RetryBudget;
  readonly #silenceMs: number;

  constructor(url = "http://127.0.0.1:8080", options: ClientOptions = {}) {
    if (!/^https?:\/\/[^/\s]/i.test(url)) {
      throw new TypeError(`expected the service's HTTP address, such as http://127.0.0.1:8080`);
    }
    const { connectMs = 3000, retryMs = 300_000, silenceMs = 35_000, onConnection } = options;
    const transport = createConnectTransport({ baseUrl: url, useBinaryFormat: true });
    this.#stub = createClient(pb.MatchService, transport);
    this.#budget = new RetryBudget(url, connectMs, retryMs, onConnection);
    this.#silenceMs = silenceMs;
  }

  async listGames(): Promise<GameInfo[]> {
    return (await this.#call(this.#stub.listGames, {})).games;
  }

  listMatches(
    filter: { game?: string; status?: MatchStatus; pageSize?: number; pageToken?: string } = {},
  ): Promise<pb.ListMatchesResponse> {
    return this.#call(this.#stub.listMatches, filter);
  }

  /** Each seat is "open", for a person to join, or an AI: a level or "bot:NAME". */
  async createMatch(
    game: string,
    seats: readonly string[],
    {
      apiKey,
      ...settings
    }: {
      options?: Record<string, string>;
      private?: boolean;
      hints?: boolean;
      clock?: { turnS: number; handToAi?: boolean };
      apiKey?: string;
    } = {},
  ): Promise<pb.CreateMatchResponse & { view: MatchView }> {
    if (!Array.isArray(seats)) throw new TypeError('seats is an array, such as ["open", "hard"]');
    // An empty ai would ask for a person's seat that nobody joins, so have it rejected.
    const asked = seats.map((seat) => (seat === "open" ? { open: true } : { ai: seat || "?" }));
    const request = { ...settings, game, seats: asked, requestId: newRequestId() };
    return withView(await this.#call(this.#stub.createMatch, request, apiKey));
  }

  /** Takes an open seat, adding entropy to the deal. A private match needs its invitation. */
  async joinMatch(
    matchId: string,
    { name, seat, token }: { name?: string; seat?: number; token?: string } = {},
  ): Promise<pb.JoinMatchResponse & { view: MatchView }> {
    const before = await this.getMatch(matchId, { token });
    const request = { matchId, name, seat, entropy: randomBytes(), requestId: newRequestId() };
    const joined = withView(await this.#call(this.#stub.joinMatch, request, token));
    // Entropy protects a deal only if the seed was fixed before the service received it.
    if (joined.view.commitment !== before.view.commitment) {
      const message =
        "the service changed its seed during the join, so it may have picked the deal";
      throw new TurnfoldError(message, Code.DataLoss, "HISTORY_LOST");
    }
    return joined;
  }

  async getMatch(
    matchId: string,
    { token, atSeq, asSeat }: { token?: string; atSeq?: number; asSeat?: number } = {},
  ): Promise<pb.GetMatchResponse & { view: MatchView }> {
    return withView(await this.#call(this.#stub.getMatch, { matchId, atSeq, asSeat }, token));
  }

  /** Plays a move that was chosen from `view`, and gives the view after it. */
  async submitMove(view: MatchView, move: string, token: string): Promise<MatchView> {
    const request = { ...basedOn(view), move };
    return withView(await this.#call(this.#stub.submitMove, request, token)).view;
  }

  async undoMove(view: MatchView, token: string): Promise<MatchView> {
    return withView(await this.#call(this.#stub.undoMove, basedOn(view), token)).view;
  }

  /** Each event after the view `after`, or from the first, until the end or until `signal`. */
  async *watchMatch(
    matchId: string,
    options: {
      token?: string;
      after?: MatchView;
      latestOnly?: boolean;
      asSeat?: number;
      signal?: AbortSignal;
      onHeartbeat?: (heartbeat: { noWorker: boolean; nowMs: number }) => void;
    } = {},
  ): AsyncGenerator<Update, void> {
    const { token, latestOnly, asSeat, signal, onHeartbeat } = options;
    const headers = bearer(token);
    const backoff = new Backoff(this.#budget);
    let last = options.after;
    const open = (signal: AbortSignal) => {
      const request = { matchId, latestOnly, asSeat, afterSeq: last?.seq, afterHash: last?.hash };
      return this.#stub.watchMatch(request, { headers, signal });
    };
    for (let isResuming = false; !signal?.aborted; isResuming = true) {
      try {
        if (isResuming) {
          // A quiet watch sends nothing, not even headers, so it cannot show that we are back.
          await this.#stub.getMatch({ matchId }, { headers, signal, timeoutMs: this.#silenceMs });
          this.#budget.setAway(false);
        }
        for await (const { event, view, ...beat } of unlessSilent(open, this.#silenceMs, signal)) {
          backoff.succeeded();
          if (event && view) {
            last = view;
            yield { event, view };
          } else {
            onHeartbeat?.({ noWorker: beat.noWorker, nowMs: Number(beat.nowMs) });
          }
        }
        return;
      } catch (failure) {
        if (!signal?.aborted) await backoff.pauseAfter(failure);
      }
    }
  }

  async resignMatch(matchId: string, token: string): Promise<MatchView> {
    return withView(await this.#call(this.#stub.resignMatch, { matchId }, token)).view;
  }

  async cancelMatch(matchId: string, token: string): Promise<MatchView> {
    return withView(await this.#call(this.#stub.cancelMatch, { matchId }, token)).view;
  }

  /** Gives the rematch, and your seat in it. Accept it with joinMatch and the same token. */
  async rematch(matchId: string, token: string): Promise<pb.RematchResponse & { view: MatchView }> {
    return withView(await this.#call(this.#stub.rematch, { matchId }, token));
  }

  /** The best moves for the seat, which must be to move in a match with hints. */
  analyze(matchId: string, token: string): Promise<pb.AnalyzeResponse> {
    return this.#call(this.#stub.analyze, { matchId }, token);
  }

  /** The record of a finished match, as JSON Lines. */
  exportMatch(matchId: string, { token }: { token?: string } = {}): Promise<string> {
    const readAll = async (request: { matchId: string }, options: CallOptions) => {
      let record = "";
      for await (const part of this.#stub.exportMatch(request, options)) record += part.text;
      return record;
    };
    return this.#call(readAll, { matchId }, token);
  }

  auditMatch(matchId: string, { token }: { token?: string } = {}): Promise<pb.AuditMatchResponse> {
    return this.#call(this.#stub.auditMatch, { matchId }, token);
  }

  /** The request is built once, so that every retry sends the same request_id. */
  async #call<Request, Response>(
    method: (request: Request, options: CallOptions) => Promise<Response>,
    request: NoInfer<Request>,
    token?: string,
  ): Promise<Response> {
    const options = { headers: bearer(token), timeoutMs: this.#silenceMs };
    const backoff = new Backoff(this.#budget);
    while (true) {
      try {
        const response = await method(request, options);
        backoff.succeeded();
        return response;
      } catch (failure) {
        await backoff.pauseAfter(failure);
      }
    }
  }
}

function bearer(token = ""): Record<string, string> {
  const trimmed = token.trim();
  if (/[^ -~]/.test(trimmed)) throw new TypeError("a token holds only printable ASCII characters");
  return trimmed ? { authorization: `Bearer ${trimmed}` } : {};
}

function randomBytes(): Uint8Array {
  return crypto.getRandomValues(new Uint8Array(16));
}

/** Not crypto.randomUUID, which a page served over plain HTTP to another machine lacks. */
function newRequestId(): string {
  return Array.from(randomBytes(), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function basedOn(view: MatchView) {
  return { matchId: view.matchId, expectedSeq: view.seq, requestId: newRequestId() };
}

function withView<T extends { view?: MatchView | undefined }>(reply: T): T & { view: MatchView } {
  if (!reply.view) throw new TurnfoldError("the reply has no view", Code.Internal, "");
  return reply as T & { view: MatchView };
}
