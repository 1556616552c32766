import {
  type CallOptions,
  Code,
  ConnectError,
  createClient,
  type Client as Stub,
} from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { Connection } from "./connection.js";
import { TurnfoldError } from "./errors.js";
import type { Event } from "./gen/turnfold/v1/event_pb.js";
import type { GameInfo } from "./gen/turnfold/v1/game_pb.js";
import { MatchStatus, type MatchView } from "./gen/turnfold/v1/match_pb.js";
import * as pb from "./gen/turnfold/v1/match_service_pb.js";
import * as operatorPb from "./gen/turnfold/v1/operator_service_pb.js";
import { Receipts } from "./receipts.js";
import {
  type AskedClock,
  type AskedOffer,
  type AskedSeat,
  basedOn,
  newRequestId,
  offerKind,
  randomBytes,
  seatsOf,
} from "./requests.js";
import { RetryBudget } from "./retries.js";
import { SocketOrHttp } from "./socket/fallback.js";
import type { Token, TokenHeader } from "./tokens.js";

const FIND_TRIES = 5;
/** What JoinMatch says once a reserved seat, or its match, has gone. */
const RESERVATION_LAPSED = ["NO_OPEN_SEAT", "MATCH_OVER", "MATCH_NOT_FOUND"];

export interface ClientOptions {
  /** How long to retry a service that has never answered. */
  connectMs?: number;
  /** How long to retry once it has. Keep it under ten minutes. */
  retryMs?: number;
  /** A call, or a watch between heartbeats, that hears nothing for this long is tried again. */
  silenceMs?: number;
  /** Told when the service goes out of reach, and when it is back. */
  onConnection?: (isConnected: boolean) => void;
  /** For the calls that are given none. */
  token?: Token;
  /** "turnfold-token" is for a proxy that uses "authorization" itself. */
  tokenHeader?: TokenHeader;
  /** False keeps to HTTP. Otherwise calls go over one WebSocket, wherever that gets through. */
  socket?: boolean;
}

/** One event, and the match just after it. */
export interface Update {
  event: Event;
  view: MatchView;
}

/** What a watch tells between events. */
export interface Heartbeat {
  noWorker: boolean;
  nowMs: number;
  /** Add it to the last view's `deadlineMs`, `runningSinceMs` and `startByMs`. */
  givenBackMs: number;
  /** The service cannot take moves just now, so the clocks stand as they were at `nowMs`. */
  outage: boolean;
  /** The seats that have a watch open. It is empty until the service knows. */
  connected: number[];
  signal?: { seat: number; text: string };
  /** Somebody could be met in an older match. `findMatch` with `waitingIn` moves there. */
  findAgain: boolean;
}

/** Who reads a match. A private match's invitation may go beside a player's token. */
interface Reader {
  token?: Token;
  invitation?: string;
}

/**
 * With the entropy that was added to the deal, which the match's record must hold. That is left out
 * after a caller's own requestId, whose first use may have added another.
 */
type Joined = pb.JoinMatchResponse & { view: MatchView; entropy?: Uint8Array };

/** The match that a player would like. */
interface Wish {
  players?: number;
  public?: boolean;
  options?: Record<string, string>;
  clock?: AskedClock;
  offers?: readonly AskedOffer[];
  componentSet?: string;
  apiKey?: string;
  waitingIn?: string;
}

type Found = { view: MatchView; seat: number; entropy?: Uint8Array };

interface Repeatable {
  requestId?: string;
}

/** For the log of acts: who holds the operator's token, and why they use it. */
interface Note {
  name?: string;
  reason?: string;
}

interface Seating {
  name?: string;
  seat?: number;
  requestId?: string;
}

/**
 * Calls one Turnfold service. While the service is away, or limits its rate, each call is retried
 * safely. Once the retry budget is spent, and for any other error, TurnfoldError is thrown.
 */
export class Client {
  readonly #stub: Stub<typeof pb.MatchService>;
  readonly #operator: Stub<typeof operatorPb.OperatorService>;
  readonly #connection: Connection;
  readonly #receipts = new Receipts();
  readonly #socket: SocketOrHttp | undefined;

  constructor(url = "http://127.0.0.1:8080", options: ClientOptions = {}) {
    if (!/^https?:\/\/[^/\s]/i.test(url)) {
      throw new TypeError(`expected the service's HTTP address, such as http://127.0.0.1:8080`);
    }
    const { connectMs = 3000, retryMs = 300_000, silenceMs = 35_000, onConnection } = options;
    const { token = "", tokenHeader = "authorization", socket = true } = options;
    if (tokenHeader !== "authorization" && tokenHeader !== "turnfold-token") {
      throw new TypeError('tokenHeader is "authorization" or "turnfold-token"');
    }
    const http = createConnectTransport({ baseUrl: url, useBinaryFormat: true });
    this.#socket = socket ? new SocketOrHttp(url, http, silenceMs) : undefined;
    const transport = this.#socket ?? http;
    const budget = new RetryBudget(url, connectMs, retryMs, onConnection);
    this.#stub = createClient(pb.MatchService, transport);
    this.#operator = createClient(operatorPb.OperatorService, transport);
    this.#connection = new Connection(budget, silenceMs, token, tokenHeader);
  }

  /** Whether calls go over the socket just now. Over HTTP, each stream takes up a connection. */
  get isOnSocket(): boolean {
    return this.#socket?.isAnswering ?? false;
  }

  async listGames(): Promise<GameInfo[]> {
    return (await this.#connection.call(this.#stub.listGames, {}, null)).games;
  }

  /** A new player, with no account. Keep the token: it is the only way to be that player. */
  createGuest(): Promise<pb.CreateGuestResponse> {
    return this.#connection.call(this.#stub.createGuest, {}, null);
  }

  /** A guest's new token. Every device that has the old one is signed out. */
  async replaceGuestToken(
    token: string,
    { requestId }: { requestId?: string } = {},
  ): Promise<string> {
    const request = { token, requestId: requestId || newRequestId() };
    return (await this.#connection.call(this.#stub.replaceGuestToken, request, null)).token;
  }

  /** One page of the public matches, or of one player's, newest first. */
  async listMatches(
    filter: {
      game?: string;
      status?: MatchStatus;
      pageSize?: number;
      pageToken?: string;
      playerId?: string;
      myTurn?: boolean;
      label?: string;
      sinceMs?: number | bigint;
      untilMs?: number | bigint;
      token?: Token;
    } = {},
  ): Promise<pb.ListMatchesResponse> {
    const { token, sinceMs = 0, untilMs = 0, ...rest } = filter;
    const request = { ...rest, sinceMs: BigInt(sinceMs), untilMs: BigInt(untilMs) };
    return this.#connection.call(this.#stub.listMatches, request, token);
  }

  /** Each seat is "open", an AI (a level or "bot:NAME"), or an object that may name a player. */
  async createMatch(
    game: string,
    seats: readonly AskedSeat[],
    {
      apiKey,
      token,
      requestId,
      ...settings
    }: {
      options?: Record<string, string>;
      private?: boolean;
      public?: boolean;
      hints?: boolean;
      clock?: AskedClock;
      offers?: readonly AskedOffer[];
      pauseS?: number;
      startByS?: number;
      labels?: Record<string, string>;
      componentSet?: string;
      componentFile?: string;
      rulesVersion?: number;
      apiKey?: string;
      token?: Token;
      requestId?: string;
    } = {},
  ): Promise<pb.CreateMatchResponse & { view: MatchView }> {
    const request = {
      ...settings,
      game,
      seats: seatsOf(seats),
      offers: settings.offers?.map(offerKind),
      apiKey: apiKey?.trim(),
      requestId: requestId || newRequestId(),
    };
    return withView(await this.#connection.call(this.#stub.createMatch, request, token));
  }

  /**
   * Seats a player in the oldest waiting match with these settings, or in a new one. With `wait`,
   * it resolves only once that has started, and moves to meet anybody who waits elsewhere.
   */
  async findMatch(
    game: string,
    {
      name,
      token,
      wait,
      ...settings
    }: Wish & { name?: string; token?: Token; wait?: boolean } = {},
  ): Promise<Found> {
    let found = await this.#find(game, settings, name, token);
    while (wait && found.view.status === MatchStatus.OPEN) {
      const view = await this.#startOf(found.view, token);
      const again = { ...settings, waitingIn: found.view.matchId };
      found = view ? { ...found, view } : await this.#find(game, again, name, token);
    }
    return found;
  }

  /** Takes an open seat, adding entropy to the deal. A private match needs its invitation. */
  async joinMatch(matchId: string, options: Reader & Seating = {}): Promise<Joined> {
    const { name, seat, token, invitation, requestId } = options;
    const before = await this.getMatch(matchId, { token, invitation });
    return this.#join(before.view, { name, seat, invitation, requestId }, token);
  }

  /** Frees one's seat before the start, or declines a reserved one. */
  async leaveMatch(matchId: string, token?: Token): Promise<MatchView> {
    return withView(await this.#connection.call(this.#stub.leaveMatch, { matchId }, token)).view;
  }

  async getMatch(
    matchId: string,
    { token, invitation, atSeq, asSeat }: Reader & { atSeq?: number; asSeat?: number } = {},
  ): Promise<pb.GetMatchResponse & { view: MatchView }> {
    const request = { matchId, invitation, atSeq, asSeat };
    return withView(await this.#connection.call(this.#stub.getMatch, request, token));
  }

  /** How a move from `view` would turn out, as far as that is certain. It plays nothing. */
  previewMove(view: MatchView, move: string, token?: Token): Promise<pb.PreviewMoveResponse> {
    const request = { matchId: view.matchId, seq: view.seq, move };
    return this.#connection.call(this.#stub.previewMove, request, token);
  }

  /** Plays a move that was chosen from `view`, and gives the view after it. */
  async submitMove(
    view: MatchView,
    move: string,
    token?: Token,
    { requestId }: { requestId?: string } = {},
  ): Promise<MatchView> {
    const request = { ...basedOn(view, requestId), move, withReceipt: true };
    const accepted = await this.#connection.call(this.#stub.submitMove, request, token);
    this.#receipts.keep(accepted.receipt);
    return withView(accepted).view;
  }

  async undoMove(
    view: MatchView,
    token?: Token,
    { requestId }: { requestId?: string } = {},
  ): Promise<MatchView> {
    const request = basedOn(view, requestId);
    return withView(await this.#connection.call(this.#stub.undoMove, request, token)).view;
  }

  /** Each event after the view `after`, or from the first, until the end or until `signal`. */
  async *watchMatch(
    matchId: string,
    options: Reader & {
      after?: MatchView;
      latestOnly?: boolean;
      asSeat?: number;
      signal?: AbortSignal;
      onHeartbeat?: (heartbeat: Heartbeat) => void;
    } = {},
  ): AsyncGenerator<Update, void> {
    const { token, invitation, latestOnly, asSeat, signal, onHeartbeat } = options;
    const asked = { matchId, invitation, latestOnly, asSeat };
    const request = { ...asked, withReceipt: true, clockHeartbeats: true, presence: !!onHeartbeat };
    let last = options.after;
    const open = (call: CallOptions) =>
      this.#stub.watchMatch({ ...request, afterSeq: last?.seq, afterHash: last?.hash }, call);
    const probe = (call: CallOptions) => this.#stub.getMatch({ matchId, invitation }, call);
    const turnS = () => Math.min(last?.clock?.turnS || Infinity, last?.clock?.bankS || Infinity);
    for await (const update of this.#connection.follow(open, { token, signal, probe, turnS })) {
      const { event, view } = update;
      if (event && view) {
        last = view;
        this.#receipts.keep(update.receipt);
        yield { event, view };
      } else {
        onHeartbeat?.(heartbeatOf(update, last));
      }
    }
  }

  /** The feed after `cursor`, or from its oldest event, until `signal`. */
  async *watchEvents(
    options: {
      token?: Token;
      cursor?: string;
      heartbeats?: boolean;
      kinds?: pb.EventKind[];
      part?: number;
      parts?: number;
      signal?: AbortSignal;
    } = {},
  ): AsyncGenerator<pb.WatchEventsResponse, void> {
    const { token, heartbeats, kinds, part, parts, signal } = options;
    let { cursor } = options;
    const open = (call: CallOptions) =>
      endless(this.#stub.watchEvents({ cursor, kinds, part, parts }, call));
    for await (const message of this.#connection.follow(open, { token, signal })) {
      cursor = message.cursor;
      if (heartbeats || message.summary) yield message;
    }
  }

  async resignMatch(matchId: string, token?: Token): Promise<MatchView> {
    return withView(await this.#connection.call(this.#stub.resignMatch, { matchId }, token)).view;
  }

  /** Offers a "draw", a "takeBack" or a "pause", if the match allows it. */
  async makeOffer(
    matchId: string,
    kind: AskedOffer,
    token?: Token,
    { requestId }: Repeatable = {},
  ): Promise<MatchView> {
    const request = { matchId, kind: offerKind(kind), requestId: requestId || newRequestId() };
    return withView(await this.#connection.call(this.#stub.makeOffer, request, token)).view;
  }

  /** Accepts or refuses the offer that `view` shows. Refusing one's own withdraws it. */
  async answerOffer(
    { matchId, offer }: MatchView,
    accept: boolean,
    token?: Token,
    { requestId }: Repeatable = {},
  ): Promise<MatchView> {
    if (!offer) throw new TypeError("the view shows no offer; answer from one that does");
    const request = {
      matchId,
      accept,
      offerSeq: offer.seq,
      requestId: requestId || newRequestId(),
    };
    return withView(await this.#connection.call(this.#stub.answerOffer, request, token)).view;
  }

  /** Ends a pause. */
  async resumeMatch(
    matchId: string,
    token?: Token,
    { requestId }: Repeatable = {},
  ): Promise<MatchView> {
    const request = { matchId, requestId: requestId || newRequestId() };
    return withView(await this.#connection.call(this.#stub.resumeMatch, request, token)).view;
  }

  /** Takes one's seat back from the AI that took it over after a timeout. */
  async reclaimSeat(
    matchId: string,
    token?: Token,
    { requestId }: Repeatable = {},
  ): Promise<MatchView> {
    const request = { matchId, requestId: requestId || newRequestId() };
    return withView(await this.#connection.call(this.#stub.reclaimSeat, request, token)).view;
  }

  /** Sends a short text to the match's open watches. It is never stored. */
  async sendSignal(matchId: string, text: string, token?: Token): Promise<void> {
    await this.#connection.call(this.#stub.sendSignal, { matchId, text }, token);
  }

  /** For the backend or the operator: rules forfeits, a draw, or with neither no result. */
  async endMatch(
    matchId: string,
    {
      token,
      ...ruling
    }: { reason: string; forfeits?: number[]; draw?: boolean; note?: Note; token?: Token },
  ): Promise<MatchView> {
    const request = { ...ruling, matchId };
    return withView(await this.#connection.call(this.#stub.endMatch, request, token)).view;
  }

  /** For the backend or the operator: adds time to a seat's clock. */
  async adjustClock(
    matchId: string,
    seat: number,
    addS: number,
    { token, requestId, ...why }: Repeatable & { reason?: string; note?: Note; token?: Token } = {},
  ): Promise<MatchView> {
    const request = { ...why, matchId, seat, addS, requestId: requestId || newRequestId() };
    return withView(await this.#connection.call(this.#stub.adjustClock, request, token)).view;
  }

  async cancelMatch(matchId: string, token?: Token): Promise<MatchView> {
    return withView(await this.#connection.call(this.#stub.cancelMatch, { matchId }, token)).view;
  }

  /** Gives the rematch, and your seat in it. Accept it with joinMatch and the same token. */
  async rematch(matchId: string, token?: Token): Promise<pb.RematchResponse & { view: MatchView }> {
    return withView(await this.#connection.call(this.#stub.rematch, { matchId }, token));
  }

  /** The best moves for the seat, which must be to move in a match with hints. */
  analyze(matchId: string, token?: Token): Promise<pb.AnalyzeResponse> {
    return this.#connection.call(this.#stub.analyze, { matchId }, token);
  }

  /** Each of the seat's decisions in a finished match, in order, as the workers rate it. */
  async *reviewMatch(
    matchId: string,
    { token, asSeat, signal }: { token?: Token; asSeat?: number; signal?: AbortSignal } = {},
  ): AsyncGenerator<pb.ReviewMatchResponse, void> {
    const open = (call: CallOptions) => this.#stub.reviewMatch({ matchId, asSeat }, call);
    let lastSeq = 0;
    for await (const decision of this.#connection.follow(open, { token, signal })) {
      // A stream that is opened again begins from the first.
      if (decision.seq <= lastSeq) continue;
      lastSeq = decision.seq;
      yield decision;
    }
  }

  /** The record of a finished match, as JSON Lines. */
  exportMatch(matchId: string, { token, invitation }: Reader = {}): Promise<string> {
    const readAll = async (
      request: { matchId: string; invitation?: string },
      call: CallOptions,
    ) => {
      let record = "";
      for await (const part of this.#stub.exportMatch(request, call)) record += part.text;
      return record;
    };
    return this.#connection.call(readAll, { matchId, invitation }, token);
  }

  auditMatch(matchId: string, { token, invitation }: Reader = {}): Promise<pb.AuditMatchResponse> {
    return this.#connection.call(this.#stub.auditMatch, { matchId, invitation }, token);
  }

  /** The public keys that sign records and receipts, the current one first. */
  async listKeys(): Promise<pb.SigningKey[]> {
    return (await this.#connection.call(this.#stub.listKeys, {}, null)).keys;
  }

  /** The newest that a join, a move or a watch has brought, as `audit --receipt` reads it. */
  latestReceipt(matchId: string): string | undefined {
    return this.#receipts.asText(matchId);
  }

  /** For the operator: the workers and their jobs, over all servers. */
  getStatus(token?: Token): Promise<operatorPb.GetStatusResponse> {
    return this.#connection.call(this.#operator.getStatus, {}, token);
  }

  /** For the operator: ends a match with no winner. */
  async abortMatch(matchId: string, token?: Token, note?: Note): Promise<MatchView> {
    return withView(
      await this.#connection.call(this.#operator.abortMatch, { matchId, note }, token),
    ).view;
  }

  /** For the operator: a new token for a person's seat. The old one is void. */
  async reissueToken(matchId: string, seat: number, token?: Token, note?: Note): Promise<string> {
    const request = { matchId, seat, note };
    return (await this.#connection.call(this.#operator.reissueToken, request, token)).seatToken;
  }

  /** For the operator. */
  async deleteMatch(matchId: string, token?: Token, note?: Note): Promise<void> {
    await this.#connection.call(this.#operator.deleteMatch, { matchId, note }, token);
  }

  /** For the operator: removes a player's ID and names, and rejects their tokens for good. */
  erasePlayer(
    playerId: string,
    token?: Token,
    note?: Note,
  ): Promise<operatorPb.ErasePlayerResponse> {
    return this.#connection.call(this.#operator.erasePlayer, { playerId, note }, token);
  }

  /** For the operator: a player's own part in each of their matches. */
  async exportPlayer(playerId: string, token?: Token): Promise<operatorPb.ExportPlayerResponse[]> {
    const open = (call: CallOptions) => this.#operator.exportPlayer({ playerId }, call);
    const parts = new Map<string, operatorPb.ExportPlayerResponse>();
    // A stream that is opened again begins from the first.
    for await (const part of this.#connection.follow(open, { token }))
      parts.set(part.matchId, part);
    return [...parts.values()];
  }

  /** For the operator: chooses the rules of a game's new matches. */
  async setDefaultRules(
    game: string,
    rulesVersion: number,
    token?: Token,
    note?: Note,
  ): Promise<void> {
    await this.#connection.call(
      this.#operator.setDefaultRules,
      { game, rulesVersion, note },
      token,
    );
  }

  /** For the operator and support: one page of the log of acts, newest first. */
  listActs(token?: Token, pageToken?: string): Promise<operatorPb.ListActsResponse> {
    return this.#connection.call(this.#operator.listActs, { pageToken }, token);
  }

  async #find(game: string, wish: Wish, name?: string, token?: Token): Promise<Found> {
    const request = {
      ...wish,
      game,
      offers: wish.offers?.map(offerKind),
      apiKey: wish.apiKey?.trim(),
    };
    for (let tries = 1; ; tries++) {
      const found = await this.#connection.call(this.#stub.findMatch, request, token);
      const { view, seat } = withView(found);
      if (!view.seats[seat]?.open) return { view, seat };
      try {
        const joined = await this.#join(view, { name, seat }, token);
        return { view: joined.view, seat, entropy: joined.entropy };
      } catch (error) {
        const reason = error instanceof TurnfoldError ? error.reason : "";
        // The player's other device joined first. Finding again might begin a second match.
        if (reason === "ALREADY_SEATED") {
          const now = (await this.getMatch(view.matchId, { token })).view;
          return { view: now, seat: now.mySeat ?? seat };
        }
        if (!RESERVATION_LAPSED.includes(reason) || tries === FIND_TRIES) throw error;
      }
    }
  }

  /** The view once the match has started or ended, or nothing if it is time to move. */
  async #startOf(after: MatchView, token?: Token): Promise<MatchView | undefined> {
    const moving = new AbortController();
    const onHeartbeat = ({ findAgain }: Heartbeat) => findAgain && moving.abort();
    const options = { token, after, signal: moving.signal, onHeartbeat };
    for await (const { view } of this.watchMatch(after.matchId, options)) {
      if (view.status !== MatchStatus.OPEN) return view;
    }
  }

  async #join(
    before: MatchView,
    seating: Seating & { invitation?: string },
    token?: Token,
  ): Promise<Joined> {
    const request = {
      ...seating,
      matchId: before.matchId,
      entropy: randomBytes(),
      withReceipt: true,
      requestId: seating.requestId || newRequestId(),
    };
    const joined = withView(await this.#connection.call(this.#stub.joinMatch, request, token));
    // Entropy protects a deal only if the seed was fixed before the service received it.
    if (joined.view.commitment !== before.commitment) {
      const message =
        "the service changed its seed during the join, so it may have picked the deal";
      throw new TurnfoldError(message, Code.DataLoss, "HISTORY_LOST");
    }
    this.#receipts.keep(joined.receipt);
    return seating.requestId ? joined : { ...joined, entropy: request.entropy };
  }
}

function heartbeatOf(update: pb.WatchMatchResponse, last?: MatchView): Heartbeat {
  const { noWorker, nowMs, deadlineMs, outage, connected, signal, findAgain } = update;
  // The server may not be the one that gave the view, so its own givenBackMs is less sure.
  const shownMs = last?.deadlineMs || last?.startByMs;
  const givenBackMs = Number(deadlineMs && shownMs ? deadlineMs - shownMs : update.givenBackMs);
  return { noWorker, nowMs: Number(nowMs), givenBackMs, outage, connected, signal, findAgain };
}

/** For a stream that the service never ends, so that an end is a break like any other. */
async function* endless<T>(stream: AsyncIterable<T>): AsyncGenerator<T> {
  yield* stream;
  throw new ConnectError("the stream was cut", Code.Unavailable);
}

function withView<T extends { view?: MatchView | undefined }>(reply: T): T & { view: MatchView } {
  if (!reply.view) throw new TurnfoldError("the reply has no view", Code.Internal, "");
  return reply as T & { view: MatchView };
}
