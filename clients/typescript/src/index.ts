/** A thin, typed client for Turnfold. See docs/reference/typescript-client.md. */

export { registry, unpack } from "./any.js";
export { Client, type ClientOptions, type Heartbeat, type Update } from "./client.js";
export { TurnfoldError } from "./errors.js";
export type { Effect, Event } from "./gen/turnfold/v1/event_pb.js";
export type { GameInfo } from "./gen/turnfold/v1/game_pb.js";
export { MatchStatus, type MatchView, OfferKind } from "./gen/turnfold/v1/match_pb.js";
export { EventKind } from "./gen/turnfold/v1/match_service_pb.js";
export { createSocketTransport } from "./socket/transport.js";
export type { Token } from "./tokens.js";
