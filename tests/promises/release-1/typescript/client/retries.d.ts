export declare class Patience {
    #private;
    readonly url: string;
    limitMs: number;
    private readonly retryMs;
    private readonly onConnection?;
    constructor(url: string, limitMs: number, retryMs: number, onConnection?: ((isConnected: boolean) => void) | undefined);
    answered(): void;
    setAway(isAway: boolean): void;
}
export declare class Retries {
    #private;
    private readonly patience;
    constructor(patience: Patience);
    succeeded(): void;
    pauseAfter(failure: unknown): Promise<void>;
}
