import type { Event } from "./gen/turnfold/v1/event_pb.js";
import type { GameInfo } from "./gen/turnfold/v1/game_pb.js";
import type { MatchStatus, MatchView } from "./gen/turnfold/v1/match_pb.js";
import * as pb from "./gen/turnfold/v1/match_service_pb.js";
export interface ClientOptions {
    connectMs?: number;
    retryMs?: number;
    silenceMs?: number;
    onConnection?: (isConnected: boolean) => void;
}
export interface Update {
    event: Event;
    view: MatchView;
}
export declare class Client {
    #private;
    constructor(url?: string, options?: ClientOptions);
    listGames(): Promise<GameInfo[]>;
    listMatches(filter?: {
        game?: string;
        status?: MatchStatus;
        pageSize?: number;
        pageToken?: string;
    }): Promise<pb.ListMatchesResponse>;
    createMatch(game: string, seats: readonly string[], { apiKey, ...settings }?: {
        options?: Record<string, string>;
        private?: boolean;
        hints?: boolean;
        clock?: {
            turnS: number;
            handToAi?: boolean;
        };
        apiKey?: string;
    }): Promise<pb.CreateMatchResponse & {
        view: MatchView;
    }>;
    joinMatch(matchId: string, { name, seat, token }?: {
        name?: string;
        seat?: number;
        token?: string;
    }): Promise<pb.JoinMatchResponse & {
        view: MatchView;
    }>;
    getMatch(matchId: string, { token, atSeq, asSeat }?: {
        token?: string;
        atSeq?: number;
        asSeat?: number;
    }): Promise<pb.GetMatchResponse & {
        view: MatchView;
    }>;
    submitMove(view: MatchView, move: string, token: string): Promise<MatchView>;
    undoMove(view: MatchView, token: string): Promise<MatchView>;
    watchMatch(matchId: string, options?: {
        token?: string;
        after?: MatchView;
        latestOnly?: boolean;
        asSeat?: number;
        signal?: AbortSignal;
        onHeartbeat?: (heartbeat: {
            noWorker: boolean;
            nowMs: number;
        }) => void;
    }): AsyncGenerator<Update, void>;
    resignMatch(matchId: string, token: string): Promise<MatchView>;
    cancelMatch(matchId: string, token: string): Promise<MatchView>;
    rematch(matchId: string, token: string): Promise<pb.RematchResponse & {
        view: MatchView;
    }>;
    analyze(matchId: string, token: string): Promise<pb.AnalyzeResponse>;
    exportMatch(matchId: string, { token }?: {
        token?: string;
    }): Promise<string>;
    auditMatch(matchId: string, { token }?: {
        token?: string;
    }): Promise<pb.AuditMatchResponse>;
}
