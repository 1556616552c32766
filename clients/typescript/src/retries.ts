/** When to try again. */

import { Code } from "@connectrpc/connect";
import { fromFailure } from "./errors.js";

const MAX_PAUSE_MS = 1000;

/** How long a call may keep failing: briefly at first, as the address may be wrong. */
export class RetryBudget {
  #isAway = false;

  constructor(
    readonly url: string,
    public limitMs: number,
    private readonly retryMs: number,
    private readonly onConnection?: (isConnected: boolean) => void,
  ) {}

  answered(): void {
    this.limitMs = this.retryMs;
  }

  setAway(isAway: boolean): void {
    if (isAway === this.#isAway) return;
    this.#isAway = isAway;
    this.onConnection?.(!isAway);
  }
}

/** The failures in a row of one call or watch. */
export class Backoff {
  #failingSince: number | undefined;

  constructor(private readonly budget: RetryBudget) {}

  succeeded(): void {
    this.#failingSince = undefined;
    this.budget.answered();
    this.budget.setAway(false);
  }

  /** Waits until the next try. Throws TurnfoldError if there is to be none. */
  async pauseAfter(failure: unknown): Promise<void> {
    const error = fromFailure(failure, this.budget.url);
    const isAway = error.code === Code.Unavailable;
    if (error.reason) this.budget.answered();
    this.budget.setAway(isAway);
    this.#failingSince ??= performance.now();
    const failingMs = performance.now() - this.#failingSince;
    const isRetryable = isAway || error.reason === "RATE_LIMITED";
    if (!isRetryable || failingMs >= this.budget.limitMs) throw error;
    const pauseMs = Math.min(50 + failingMs / 2, MAX_PAUSE_MS) * (0.5 + Math.random() / 2);
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
  }
}
