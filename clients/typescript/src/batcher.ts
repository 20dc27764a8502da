/* Sends appends in the order they came. One call is in flight at a time, as the server could take
 * two in either order; whatever is submitted meanwhile goes together in the next. An append keeps
 * its place in the queue until it is settled, so a retry is never overtaken. */
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import { status } from "@grpc/grpc-js";
import { DEFAULT_TIMEOUT_MS, REQUEST_LIMITS } from "./append.js";
import type { AppendOptions, EncodedAppend } from "./append.js";
import { Backoff } from "./backoff.js";
import { closed, fromFailure, hasReason, isTransient } from "./errors.js";
import { OutcomeUnknownError, QuipuError } from "./errors.js";
import { EventStoreService, Reason, type AppendResponse } from "./stubs.js";
import type { Transport } from "./transport.js";

interface Entry {
  append: EncodedAppend;
  /** Whether an attempt may have stored it. */
  isDoubtful: boolean;
  lastError?: QuipuError;
  resolve(response: AppendResponse): void;
  reject(error: unknown): void;
  release(): void;
}

type Outcome = { response: AppendResponse } | { error: unknown };

const FRAMING_BYTES = 5;
const BOOKKEEPING_BYTES = 1024;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const APPENDS_FIELD = 1;

const asBuffer = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
const APPEND = { ...EventStoreService.append, requestSerialize: asBuffer };
const APPEND_BATCH = {
  ...EventStoreService.appendBatch,
  requestSerialize(appends: Uint8Array[]) {
    const writer = new BinaryWriter();
    for (const append of appends) writer.tag(APPENDS_FIELD, WireType.LengthDelimited).bytes(append);
    return asBuffer(writer.finish());
  },
};

/** Whether the attempt that ended so may have stored the append. */
function leavesDoubt(error: unknown): boolean {
  if (!(error instanceof QuipuError)) return true;
  if (error.reason !== Reason.UNSPECIFIED) return error.reason === Reason.OUTCOME_UNKNOWN;
  // Only its wording tells that gRPC never sent the call. Should that change, we err towards doubt.
  return !/^UNAVAILABLE: (No connection est|Name resolution)/.test(error.message);
}

/** The key is looked up before these are decided, so they answer for earlier attempts too. */
function removesDoubt(error: unknown): boolean {
  const { VERSION_CONFLICT, CONDITION_FAILED, KEY_REUSED, INVALID } = Reason;
  return hasReason(error, VERSION_CONFLICT, CONDITION_FAILED, KEY_REUSED, INVALID);
}

export class Batcher {
  readonly #queue = new Set<Entry>();
  #queuedBytes = 0;
  #inFlight = new Set<Entry>();
  /** Aborted, and replaced, to cancel a call that nobody waits for any more. */
  #call = new AbortController();
  #sending: Promise<void> | undefined;

  constructor(
    private readonly transport: Transport,
    private readonly maxQueuedBytes = 256 << 20,
  ) {}

  submit(append: EncodedAppend, options: AppendOptions): Promise<AppendResponse> {
    const { signal, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
    signal?.throwIfAborted();
    if (this.#queuedBytes >= this.maxQueuedBytes) {
      const message = "too many appends are unanswered: await some before submitting more";
      throw new QuipuError({ reason: Reason.OVERLOADED, code: status.RESOURCE_EXHAUSTED, message });
    }
    return new Promise((resolve, reject) => {
      const abort = () => this.#abandon(entry, signal?.reason);
      const expire = () => this.#expire(entry, timeoutMs);
      const timer = setTimeout(expire, Math.min(timeoutMs, LONGEST_TIMER_MS));
      signal?.addEventListener("abort", abort);
      const release = () => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", abort);
      };
      const entry: Entry = { append, isDoubtful: false, resolve, reject, release };
      this.#queue.add(entry);
      this.#queuedBytes += append.bytes.length + BOOKKEEPING_BYTES;
      this.#sending ??= this.#sendAll();
    });
  }

  async drained(): Promise<void> {
    await this.#sending;
  }

  abandonAll(): void {
    for (const entry of this.#queue) this.#abandon(entry, closed());
  }

  async #sendAll(): Promise<void> {
    const backoff = new Backoff();
    for (;;) {
      // Lets the code that is running now, or was just answered, add its appends first.
      await new Promise((resolve) => process.nextTick(resolve));
      if (this.#queue.size === 0) break;
      const batch = this.#nextBatch();
      this.#inFlight = new Set(batch);
      const outcomes = await this.#send(batch.map((entry) => entry.append.bytes));
      this.#inFlight.clear();
      batch.forEach((entry, index) => this.#conclude(entry, outcomes(index)));
      if (batch.some((entry) => this.#queue.has(entry))) await backoff.pause();
      else backoff.reset();
    }
    this.#sending = undefined;
  }

  #nextBatch(): Entry[] {
    const batch: Entry[] = [];
    const room = { ...REQUEST_LIMITS };
    for (const entry of this.#queue) {
      room.appends -= 1;
      room.bytes -= entry.append.bytes.length + FRAMING_BYTES;
      room.streams -= entry.append.streams;
      room.events -= entry.append.events;
      const isFull = Math.min(room.appends, room.bytes, room.streams, room.events) < 0;
      if (isFull && batch.length > 0) break;
      batch.push(entry);
    }
    return batch;
  }

  /** Gives the outcome of each append, by its index. */
  async #send(appends: Uint8Array[]): Promise<(index: number) => Outcome> {
    const { signal } = this.#call;
    try {
      if (appends.length === 1 && appends[0]) {
        const response = await this.transport.unary(APPEND, appends[0], signal);
        return () => ({ response });
      }
      const { results } = await this.transport.unary(APPEND_BATCH, appends, signal);
      return (index) => {
        const { response, failure } = results[index] ?? {};
        if (response) return { response };
        return { error: failure ? fromFailure(failure) : new Error("the server gave no result") };
      };
    } catch (error) {
      return () => ({ error });
    }
  }

  #conclude(entry: Entry, outcome: Outcome): void {
    if ("response" in outcome) {
      this.#remove(entry);
      entry.resolve(outcome.response);
      return;
    }
    const { error } = outcome;
    entry.isDoubtful = leavesDoubt(error) || (entry.isDoubtful && !removesDoubt(error));
    if (isTransient(error)) entry.lastError = error;
    else this.#fail(entry, error);
  }

  #expire(entry: Entry, timeoutMs: number): void {
    const message = `the append got no answer in ${timeoutMs} ms`;
    const error = entry.lastError ?? new QuipuError({ code: status.DEADLINE_EXCEEDED, message });
    // gRPC would wait for good on a connection whose handshake never ends.
    if (this.#abandon(entry, error)) this.transport.reconnect();
  }

  /** True if that cancelled the call in flight. */
  #abandon(entry: Entry, reason: unknown): boolean {
    const wasInFlight = this.#inFlight.delete(entry);
    entry.isDoubtful ||= wasInFlight;
    this.#fail(entry, reason);
    if (!wasInFlight || this.#inFlight.size > 0) return false;
    this.#call.abort();
    this.#call = new AbortController();
    return true;
  }

  #fail(entry: Entry, error: unknown): void {
    this.#remove(entry);
    entry.reject(entry.isDoubtful ? new OutcomeUnknownError(entry.append.key, error) : error);
  }

  #remove(entry: Entry): void {
    if (!this.#queue.delete(entry)) return;
    this.#queuedBytes -= entry.append.bytes.length + BOOKKEEPING_BYTES;
    entry.release();
  }
}
