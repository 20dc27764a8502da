import { setTimeout } from "node:timers/promises";

/** Random pauses that grow, so that those who failed together do not return together. */
export class Backoff {
  #failures = 0;

  constructor(
    private readonly firstMs = 20,
    private readonly longestMs = 500,
  ) {}

  get isFresh(): boolean {
    return this.#failures === 0;
  }

  reset(): void {
    this.#failures = 0;
  }

  /** Ends early, without an error, if `signal` aborts. */
  async pause(signal?: AbortSignal): Promise<void> {
    const limitMs = Math.min(this.firstMs * 2 ** this.#failures++, this.longestMs);
    await setTimeout(Math.random() * limitMs, undefined, { signal }).catch(() => undefined);
  }
}
