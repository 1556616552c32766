export declare function unlessSilent<T>(open: (signal: AbortSignal) => AsyncIterable<T>, silenceMs: number, signal?: AbortSignal): AsyncGenerator<T>;
