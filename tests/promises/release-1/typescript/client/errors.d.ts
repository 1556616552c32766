import { Code } from "@connectrpc/connect";
export declare class TurnfoldError extends Error {
    readonly code: Code;
    readonly reason: string;
    name: string;
    constructor(message: string, code: Code, reason: string, options?: ErrorOptions);
}
export declare function fromFailure(failure: unknown, url: string): TurnfoldError;
