/* A member of a group. Nothing is acknowledged before its handler has returned. */
import { setImmediate } from "node:timers/promises";
import { Backoff } from "./backoff.js";
import { hasReason, invalid, isTransient } from "./errors.js";
import { requireUpcast } from "./events.js";
import { ConsumeRequest, GroupsService, Reason } from "./stubs.js";
import type { ConsumeResponse, Erasure, Event, Join } from "./stubs.js";
import type { Exchange, Transport } from "./transport.js";

/** Called one at a time, and awaited. */
export interface Handlers {
  /**
   * Returning acknowledges the event. Throwing fails it, so that it comes again. `delivery` is 1,
   * or more if the event may have been handled before.
   */
  event(event: Event, context: { delivery: number }): unknown;
  /** Deletes what you hold of the subject. Throwing ends `consume`, and the erasure stays due. */
  erasure(erasure: Erasure): unknown;
}

/** Thrown by a handler for an event that no retry would help. */
export class ParkError extends Error {
  override name = "ParkError";
}

/** How long an answer waits for the rest of its response. Well within any `ackTimeoutMs`. */
const LINGER_MS = 20;

/** One call to Consume, from joining until it ends. */
class Membership {
  readonly #call: Exchange<ConsumeRequest, ConsumeResponse>;
  readonly #cancel = new AbortController();
  #answers = ConsumeRequest.create();
  #lingering: NodeJS.Timeout | undefined;
  #sent = 1n;
  #confirmed = 0n;
  #isHandling = false;
  #isLeaving = false;
  hasJoined = false;
  /** What made the member leave, other than being asked to. */
  fault: { error: unknown } | undefined;

  constructor(
    transport: Transport,
    join: Join,
    private readonly handlers: Handlers,
    private readonly onError: (error: unknown) => void,
  ) {
    const options = { signal: this.#cancel.signal, heartbeatMs: join.heartbeatMs };
    this.#call = transport.exchange(GroupsService.consume, options);
    this.#call.send({ ...ConsumeRequest.create(), join });
  }

  /** Whether the server may lack some of the answers. */
  get hasUnconfirmed(): boolean {
    return this.#sent > 1n && this.#sent > this.#confirmed;
  }

  async run(): Promise<void> {
    for await (const response of this.#call.responses) {
      this.hasJoined = true;
      this.#confirmed = response.confirmed;
      this.#isHandling = true;
      try {
        await this.#handle(response);
      } catch (error) {
        this.fault = { error };
        this.#isLeaving = true;
      }
      this.#isHandling = false;
      this.#flush();
      if (this.#isLeaving) this.#call.end();
    }
  }

  /** Lets the running handler finish. `run` then ends once the server has every answer. */
  readonly leave = (): void => {
    this.#isLeaving = true;
    if (!this.hasJoined) this.#cancel.abort();
    else if (!this.#isHandling) this.#call.end();
  };

  /** Once the call is over, what it delivered may be at another member. */
  #mustStop(): boolean {
    return this.#isLeaving || this.#call.isOver();
  }

  async #handle({ events, redeliveries, erasures }: ConsumeResponse): Promise<void> {
    const deliveries = new Map(redeliveries.map((each) => [each.position, each.delivery]));
    const failedStreams = new Set<string>();
    let pausedAt = performance.now();
    for (const event of events) {
      if (this.#mustStop()) return;
      if (failedStreams.has(event.stream)) continue;
      const answer = await this.#deliver(requireUpcast(event), deliveries.get(event.position) ?? 1);
      if (answer !== "acks") failedStreams.add(event.stream);
      this.#answer(answer, event.position);
      // Handlers that never wait would keep the answers from being sent.
      if (performance.now() - pausedAt > LINGER_MS) {
        await setImmediate();
        pausedAt = performance.now();
      }
    }
    for (const erasure of erasures) {
      if (this.#mustStop()) return;
      await this.handlers.erasure(erasure);
      this.#answer("erasureAcks", erasure.position);
    }
  }

  async #deliver(event: Event, delivery: number): Promise<"acks" | "fails" | "parks"> {
    try {
      await this.handlers.event(event, { delivery });
      return "acks";
    } catch (cause) {
      this.onError(new Error(`the handler failed at position ${event.position}`, { cause }));
      return cause instanceof ParkError ? "parks" : "fails";
    }
  }

  #answer(kind: Exclude<keyof ConsumeRequest, "join">, position: bigint): void {
    this.#answers[kind].push(position);
    this.#lingering ??= setTimeout(() => this.#flush(), LINGER_MS);
  }

  #flush(): void {
    if (!this.#lingering) return;
    clearTimeout(this.#lingering);
    this.#lingering = undefined;
    this.#call.send(this.#answers);
    this.#answers = ConsumeRequest.create();
    this.#sent++;
  }
}

/** Stays a member until `signal` aborts. */
export async function consume(
  transport: Transport,
  join: Join,
  handlers: Handlers,
  onError: (error: unknown) => void,
  signal: AbortSignal,
): Promise<void> {
  if (typeof handlers.event !== "function" || typeof handlers.erasure !== "function")
    throw invalid("handlers", "needs the functions event and erasure");
  const backoff = new Backoff();
  const isLeaving = () => signal.aborted;
  while (!isLeaving()) {
    const membership = new Membership(transport, join, handlers, onError);
    signal.addEventListener("abort", membership.leave);
    const lost = await membership.run().catch((error: unknown) => ({ error }));
    signal.removeEventListener("abort", membership.leave);

    if (membership.fault) throw membership.fault.error;
    if (isLeaving()) {
      if (lost && membership.hasUnconfirmed) throw lost.error;
      return;
    }
    if (membership.hasJoined) {
      backoff.reset();
      // A later join must not bring a deleted group back.
      join = { ...join, mustExist: true };
    }
    if (lost) {
      const { error } = lost;
      if (!isTransient(error) && !hasReason(error, Reason.GROUP_RESET)) throw error;
      if (backoff.isFresh) onError(new Error(`joining "${join.group}" again`, { cause: error }));
    }
    await backoff.pause(signal);
  }
}
